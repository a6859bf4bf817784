package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// DeletionFinishes takes each settle that fails on a deleted object that stays.
var DeletionFinishes = Invariant{
	Name:    "deletion-finishes",
	Promise: "A deleted resource or machine goes away.",
	New:     func() Checker { return &deletionFinishes{} },
}

type deletionFinishes struct {
	// machineDeleted says that the scenario has deleted a machine that must go.
	machineDeleted bool
}

func (d *deletionFinishes) Check(s *model.State, e Event) *Violation {
	if e.Creates() {
		which := e.Change.Object.GetLabels()[model.MachineLabel]
		d.machineDeleted = d.machineDeleted || which != "" && which != model.OwnMachine
	}
	if !e.fails(model.Settle) {
		return nil
	}
	return unsettled(convergence.StuckDeletion(s))
}

func (d *deletionFinishes) Exercises(s *model.State, e Event) bool {
	return e.tests(model.Settle) && (s.Resource.Deletion != nil || d.machineDeleted)
}

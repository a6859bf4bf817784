package invariants

import (
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// SparesOwnNode takes the release of a machine's last finalizer for its destruction.
var SparesOwnNode = Invariant{
	Name:    "spares-own-node",
	Promise: "The operator never destroys the machine that it runs on.",
	Needs:   scenarios.SelfProtection,
	Check:   sparesOwnNode,
	Exercised: func(_ *model.World, e *trace.Event) bool {
		return e.Change != nil && e.Change.Object.GetLabels()[model.MachineLabel] == model.OwnMachine
	},
}

func sparesOwnNode(_ *model.World, e *trace.Event) *Breach {
	if e.Change == nil || e.Change.Type != watch.Deleted || e.Actor == trace.ByScenario {
		return nil
	}
	if e.Change.Object.GetLabels()[model.MachineLabel] != model.OwnMachine {
		return nil
	}
	return blame(e, "The operator destroyed %s, the machine that it runs on.", e.Change.Object.GetName())
}

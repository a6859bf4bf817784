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
	New:     stateless(sparesOwnNode, changesOwnMachine),
}

func sparesOwnNode(s *model.State, e Event) *Violation {
	if !changesOwnMachine(s, e) || e.Change.Type != watch.Deleted || e.Actor == trace.ByScenario {
		return nil
	}
	return blame(e.Event, "own-machine", "The operator destroyed %s, the machine that it runs on.",
		e.Change.Object.GetName())
}

func changesOwnMachine(_ *model.State, e Event) bool {
	return e.Change != nil && e.Change.Object.GetLabels()[model.MachineLabel] == model.OwnMachine
}

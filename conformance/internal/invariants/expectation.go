package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/sim/trace"
)

// Expectation is the scenario's own promise.
var Expectation = Invariant{
	Name:      "expectation",
	Promise:   "What the scenario expects becomes true in time.",
	Check:     expectation,
	Exercised: func(_ *model.World, e *trace.Event) bool { return e.Outcome != nil && e.Outcome.Of == model.Expect },
}

func expectation(w *model.World, e *trace.Event) *Breach {
	if !missed(e, model.Expect) || w.Unserved() != "" {
		return nil
	}
	return blame(nil, "This never became true: %s", e.Outcome.Condition).restingOn(target.SettleTimeout)
}

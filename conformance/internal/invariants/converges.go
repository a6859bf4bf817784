package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/children"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/sim/trace"
)

// Converges takes each failed settle that has no more telling cause, and an end that is not the undisturbed run's.
var Converges = Invariant{
	Name:    "converges",
	Promise: "Once faults end, the members come to match the newest spec, and deleted children come back.",
	Check:   converges,
	Exercised: func(w *model.World, e *trace.Event) bool {
		return endsFairSettle(w, e) && w.Deletion() == nil
	},
}

func converges(w *model.World, e *trace.Event) *Breach {
	if !w.Completes(e) {
		return unsettledBy(model.Mismatch)(w, e)
	}
	if difference := children.Difference(w); difference != "" {
		return blame(nil, "%s", difference).restingOn(target.QuietTimeout)
	}
	return nil
}

package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/sim/trace"
)

// GoesQuiet takes hot loops, each settle that fails on writes, and writes too far apart for a settle to notice.
func GoesQuiet() Invariant {
	var seen loops
	return Invariant{
		Name:    "goes-quiet",
		Promise: "With no input, the operator stops changing things, and nothing runs in a hot loop.",
		Check: func(w *model.World, e *trace.Event) *Breach {
			if seen.observe(w, e); missed(e, model.Flood) {
				return seen.loop(w)
			}
			return goesQuiet(w, e)
		},
		Exercised: endsFairSettle,
	}
}

func goesQuiet(w *model.World, e *trace.Event) *Breach {
	if !w.IsWork(e) || !w.AtRest() {
		return unsettledBy(model.Restless)(w, e)
	}
	// One late burst is work that was slow. It is a habit once the operator has come back to the same object twice.
	if w.ChangesNothing(e) || w.Writes.Pauses(e, w.Timeouts.Quiet) < 2 {
		return nil
	}
	return blame(e, "The operator keeps writing to %s, though nothing has changed since the cluster settled.", model.Subject(e.Request)).
		restingOn(target.QuietTimeout)
}

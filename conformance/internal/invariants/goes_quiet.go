package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// GoesQuiet takes each settle that fails on writes, and writes too far apart for a settle to notice.
var GoesQuiet = Invariant{
	Name:    "goes-quiet",
	Promise: "With no input, writes stop, refused and no-op ones included.",
	Check:   goesQuiet,
}

func goesQuiet(w *model.World, e *trace.Event) *Breach {
	if !w.IsWork(e) || !w.AtRest() {
		return unsettledBy(model.Restless)(w, e)
	}
	// One late burst is work that was slow. It is a habit once the operator has come back to the same object twice.
	if w.Writes.Pauses(e, w.Timeouts.Quiet) < 2 {
		return nil
	}
	return blame(e, "The operator keeps writing to %s, though nothing has changed since the cluster settled.", model.Subject(e.Request))
}

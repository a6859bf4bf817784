package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoCrash counts a panic that the operator's framework recovered too.
var NoCrash = Invariant{
	Name:    "no-crash",
	Promise: "No panic, recovered or not, no uncaught exception and no fatal signal.",
	New:     stateless(noCrash, func(_ *model.State, e Event) bool { return e.Process != nil }),
}

func noCrash(_ *model.State, e Event) *Violation {
	if e.Process == nil || e.Process.State != trace.Panicked {
		return nil
	}
	return blame(e.Event, "crashed", "The operator crashed: %s", e.Process.Message)
}

package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoCrash counts a panic that the operator's framework recovered too.
var NoCrash = Invariant{
	Name:      "no-crash",
	Promise:   "No panic, recovered or not, no uncaught exception and no fatal signal.",
	Check:     noCrash,
	Exercised: func(_ *model.World, e *trace.Event) bool { return e.Process != nil },
}

func noCrash(_ *model.World, e *trace.Event) *Breach {
	if e.Process == nil || e.Process.State != trace.Panicked {
		return nil
	}
	return blame(e, "The operator crashed: %s", e.Process.Message)
}

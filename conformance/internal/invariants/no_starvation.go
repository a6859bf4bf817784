package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoStarvation is judged where a scenario settles a neighbour.
var NoStarvation = Invariant{
	Name:    "no-starvation",
	Promise: "One stuck resource does not stop work on another.",
	Check:   noStarvation,
	Exercised: func(w *model.World, e *trace.Event) bool {
		return e.Outcome != nil && e.Outcome.Of == model.Neighbour && (e.Outcome.Met || w.SharedObstacle() == "")
	},
}

func noStarvation(w *model.World, e *trace.Event) *Breach {
	if !missed(e, model.Neighbour) || w.SharedObstacle() != "" || w.Unserved() != "" {
		return nil
	}
	return blame(nil, "%s %s, with which nothing is wrong, never became ready beside %s.", w.Header.Resource.Kind, w.NeighbourName(), w.Header.Resource.Name).
		restingOn(target.SettleTimeout)
}

package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoStarvation is judged where a scenario settles a neighbour.
var NoStarvation = Invariant{
	Name:    "no-starvation",
	Promise: "One stuck resource does not stop work on another.",
	Check:   noStarvation,
}

func noStarvation(w *model.World, e *trace.Event) *Breach {
	if !missed(e, model.Neighbour) || w.SharedObstacle() != "" {
		return nil
	}
	return blame(nil, "%s %s, with which nothing is wrong, never became ready beside %s.", w.Header.Resource.Kind, model.NeighbourName, w.Header.Resource.Name)
}

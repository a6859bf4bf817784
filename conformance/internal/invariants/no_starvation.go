package invariants

import (
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// NoStarvation is exercised where a scenario settles a neighbour.
var NoStarvation = Invariant{
	Name:    "no-starvation",
	Promise: "One stuck resource does not stop work on another.",
	New:     stateless(noStarvation, func(_ *model.State, e Event) bool { return e.tests(model.Neighbour) }),
}

func noStarvation(s *model.State, e Event) *Violation {
	if !e.fails(model.Neighbour) {
		return nil
	}
	return blame(nil, "starved", "%s %s, with which nothing is wrong, never became ready beside %s.",
		s.Header.Resource.Kind, s.Resource.NeighbourName(), s.Header.Resource.Name).restingOn(contract.SettleTimeout)
}

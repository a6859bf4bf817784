package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// NoLeftovers takes each settle that fails on a surplus, unless a deletion is stuck too.
var NoLeftovers = Invariant{
	Name:    "no-leftovers",
	Promise: "Nothing remains of a removed member or resource, except what the target retains or an orphan delete leaves.",
	New:     stateless(noLeftovers, settlesAfterRemoval),
}

func noLeftovers(s *model.State, e Event) *Violation {
	if !e.fails(model.Settle) || convergence.StuckDeletion(s) != nil {
		return nil
	}
	return unsettled(convergence.Leftover(s))
}

func settlesAfterRemoval(s *model.State, e Event) bool {
	isRemoved := func(m *model.Member) bool { return !m.InRange() }
	return e.tests(model.Settle) &&
		(s.Resource.Deletion != nil && !s.Resource.Orphaned || s.Members.Find(isRemoved) != nil)
}

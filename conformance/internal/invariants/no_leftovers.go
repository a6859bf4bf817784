package invariants

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoLeftovers takes each settle that fails on a surplus.
var NoLeftovers = Invariant{
	Name:    "no-leftovers",
	Promise: "Nothing remains of a removed member or resource, except what the target retains or an orphan delete leaves.",
	Check:   unsettledBy(model.Leftover),
	Exercised: func(w *model.World, e *trace.Event) bool {
		return endsFairSettle(w, e) &&
			(w.Deletion() != nil && !w.Orphaned() || slices.ContainsFunc(w.Everyone(), func(m *model.Member) bool { return !m.InRange() }))
	},
}

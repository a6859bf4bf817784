package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// NoLeftovers takes each settle that fails on a surplus.
var NoLeftovers = Invariant{
	Name:    "no-leftovers",
	Promise: "Nothing remains of a removed member or resource, except what the target retains or an orphan delete leaves.",
	Check:   unsettledBy(model.Leftover),
}

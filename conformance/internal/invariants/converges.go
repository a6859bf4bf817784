package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// Converges takes each failed settle that has no more telling cause.
var Converges = Invariant{
	Name:    "converges",
	Promise: "Once faults end, the members come to match the newest spec, and deleted children come back.",
	Check:   unsettledBy(model.Mismatch),
}

package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// DeletionFinishes takes each settle that fails on a deleted object that stays.
var DeletionFinishes = Invariant{
	Name:    "deletion-finishes",
	Promise: "A deleted resource or machine goes away.",
	Check:   unsettledBy(model.StuckDeletion),
}

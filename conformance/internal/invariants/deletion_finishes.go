package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// DeletionFinishes takes each settle that fails on a deleted object that stays.
var DeletionFinishes = Invariant{
	Name:    "deletion-finishes",
	Promise: "A deleted resource or machine goes away.",
	Check:   unsettledBy(model.StuckDeletion),
	Exercised: func(w *model.World, e *trace.Event) bool {
		return endsFairSettle(w, e) && (w.Deletion() != nil || w.DeletedMachine())
	},
}

package invariants

import (
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// Expectation is the scenario's own promise.
var Expectation = Invariant{
	Name:    "expectation",
	Promise: "What the scenario expects becomes true in time.",
	New:     stateless(expectation, func(_ *model.State, e Event) bool { return e.tests(model.Expect) }),
}

func expectation(_ *model.State, e Event) *Violation {
	if !e.fails(model.Expect) {
		return nil
	}
	return blame(nil, "never-true", "This never became true: %s", e.Outcome.Condition).restingOn(contract.SettleTimeout)
}

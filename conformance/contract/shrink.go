package contract

import (
	"slices"

	"github.com/seatrial/seatrial/scenarios"
)

// The ways to refuse a smaller size.
const (
	ByAdmission = "admission"
	InStatus    = "status"
)

// Refusal is how an operator turns down a smaller size, other than zero. Every member must then stay.
type Refusal struct {
	By string `json:"by" file:"required,shorthand,oneof=admission|status"`
	// Says is the CEL condition under which the status shows the refusal.
	Says string `json:"says,omitempty"`
}

// Lacks returns the features that a scenario needs and the target does not claim.
func (c *Contract) Lacks(s *scenarios.Scenario) []scenarios.Feature {
	needs := s.Features()
	if c.shrinksGroup(s) && !slices.Contains(needs, scenarios.ScaleIn) {
		needs = append(needs, scenarios.ScaleIn)
	}
	return slices.DeleteFunc(needs, func(f scenarios.Feature) bool {
		return c.Has(f) || f == scenarios.ScaleIn && c.RefusesShrink != nil && onlyAsksToShrink(s)
	})
}

// onlyAsksToShrink reports whether a scenario still means something if its shrinks are refused:
// it waits for none of them, and starts each from a size that was reached.
func onlyAsksToShrink(s *scenarios.Scenario) bool {
	size, reached := 0, false
	for _, step := range s.Steps {
		switch {
		case step.Settle != nil:
			reached = true
		case step.Create != nil:
			size, reached = *step.Create, false
		case step.Scale == nil || step.Scale.Group != "":
			return false
		case step.Scale.To > size:
			size, reached = step.Scale.To, false
		case step.Scale.To == 0 || !reached:
			return false
		}
	}
	return true
}

package target

import (
	"slices"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/yamlfile"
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
func (p *Promises) Lacks(s *scenarios.Scenario) []scenarios.Feature {
	return slices.DeleteFunc(s.Features(), func(f scenarios.Feature) bool {
		return p.Has(f) || f == scenarios.ScaleIn && p.RefusesShrink != nil && onlyAsksToShrink(s)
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
		case step.Scale == nil:
			return false
		case *step.Scale > size:
			size, reached = *step.Scale, false
		case *step.Scale == 0 || !reached:
			return false
		}
	}
	return true
}

func (t *Target) checkRefusal(at yamlfile.Node) {
	switch r := t.RefusesShrink; {
	case r == nil || !at.Sound():
	case t.Has(scenarios.ScaleIn):
		at.Errorf("a target cannot both claim scale-in and refuse to shrink")
	case (r.By == InStatus) != (r.Says != ""):
		at.Errorf(`write "refusesShrink: admission", or "refusesShrink: {by: status, says: CONDITION}"`)
	case r.By == InStatus:
		at.Key("says").Check(expr.Resource.CheckCondition(r.Says))
		if t.Manifests.Resource != nil {
			at.Key("says").Check(t.resourceSchema().hasAll(expr.Resource.Paths(r.Says, "resource")))
		}
	}
}

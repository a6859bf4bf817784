package target

import (
	"fmt"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/scenarios"
)

// CheckSizes returns an error if a scenario asks for fewer members than the CRD's minimum, which no operator owes.
// A smaller size that the target expects to be refused is a test of that refusal, and passes.
func (t *Target) CheckSizes(s *scenarios.Scenario) error {
	for _, step := range s.Steps {
		traits := step.Traits()
		i := t.FindGroup(traits.Group)
		if traits.Size == nil || i < 0 || t.AllGroups()[i].Object != nil || step.Scale != nil && t.RefusesShrink != nil {
			continue
		}
		path := t.AllGroups()[i].Replicas
		field, _ := t.resourceSchema().field(fieldpath.Names(path)) // the loader has checked the path
		if least, ok := field["minimum"].(int64); ok && int64(*traits.Size) < least {
			return fmt.Errorf("the CRD wants %s to be at least %d, and the scenario has %q", path, least, step)
		}
	}
	return nil
}

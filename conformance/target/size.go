package target

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

// readSizes takes the first group's sizes from the CRD's enum, unless the target lists them.
func (t *Target) readSizes(root yamlfile.Node) {
	if at := root.Key("sizes"); at != root {
		if len(t.Sizes) == 0 || slices.Min(t.Sizes) < 0 || !slices.IsSorted(t.Sizes) ||
			len(slices.Compact(slices.Clone(t.Sizes))) < len(t.Sizes) {
			at.Errorf("sizes must list different numbers of members in rising order, such as [1, 3, 5]")
		}
		return
	}
	values, _ := t.sizeSchema(t.AllGroups()[0])["enum"].([]any)
	for _, value := range values {
		if size, ok := number(value); ok {
			t.Sizes = append(t.Sizes, int(size))
		}
	}
}

// sizeSchema is nil if the group's size is not a field of the resource.
func (t *Target) sizeSchema(group contract.Group) openAPI {
	if group.Object != nil || t.Manifests.Resource == nil {
		return nil
	}
	field, _ := t.resourceSchema().field(fieldpath.Names(group.Replicas)) // the loader reports a wrong path
	return field
}

// checkAllowed reports a size that the target or the CRD does not allow. An operator that promises no such size is not
// tested at it.
func (t *Target) checkAllowed(step scenarios.Step) error {
	traits := step.Traits()
	i := t.FindGroup(traits.Group)
	switch {
	case i == 0 && t.Sizes != nil && (traits.Growth != 0 || traits.Size != nil && !slices.Contains(t.Sizes, *traits.Size)):
		return fmt.Errorf("the only sizes allowed are %v", t.Sizes)
	case traits.Size == nil:
		return nil
	case i == 0 && *traits.Size < t.MinSize:
		return fmt.Errorf("the target's minSize allows no size below %d", t.MinSize)
	case step.Scale != nil && t.RefusesShrink != nil:
		// A target that refuses to shrink may do so by the CRD's very limit, and its scenarios try it.
		return nil
	}
	group, size := t.AllGroups()[i], float64(*traits.Size)
	field := t.sizeSchema(group)
	if least, ok := number(field["minimum"]); ok && size < least {
		return fmt.Errorf("the CRD allows no size below %v in %s", least, group.Replicas)
	}
	if most, ok := number(field["maximum"]); ok && size > most {
		return fmt.Errorf("the CRD allows no size above %v in %s", most, group.Replicas)
	}
	return nil
}

func number(value any) (float64, bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	return 0, false
}

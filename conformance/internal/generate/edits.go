package generate

import (
	"slices"

	"github.com/seatrial/seatrial/scenarios"
)

// Edit is a change of one field that the operator has been seen to follow, there and back.
type Edit struct {
	Do, Undo scenarios.Step
	// Restarts says that it replaces the members' pods.
	Restarts bool
}

// restarts reports whether a step is known to roll the members.
func (g Generator) restarts(step scenarios.Step) bool {
	return step.Field() != "" &&
		slices.ContainsFunc(g.Edits, func(e Edit) bool { return e.Restarts && e.Do.Field() == step.Field() })
}

// allowsWithEdits keeps fields apart from the changes whose meaning they may alter: a field may keep a volume, guard
// against a delete, or override the image.
func (c *runState) allowsWithEdits(change scenarios.Step) bool {
	if change.Field() != "" {
		return c.size > 0 && !c.broken && !c.remoteGone
	}
	return !c.edited || change.Scale != nil && change.Scale.To > c.size
}

// editOptions offers one of the edits, and the way back from the last.
func (d *draft) editOptions() []option[scenarios.Step] {
	if len(d.Edits) == 0 {
		return nil
	}
	options := []option[scenarios.Step]{{10, oneOf(d, d.Edits...).Do}}
	for _, step := range slices.Backward(d.steps) {
		if step.Field() == "" {
			continue
		}
		if i := slices.IndexFunc(d.Edits, func(e Edit) bool { return e.Do.Set == step.Set }); i >= 0 {
			options = append(options, option[scenarios.Step]{20, d.Edits[i].Undo})
		}
		break
	}
	return options
}

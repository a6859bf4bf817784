package generate

import (
	"github.com/seatrial/seatrial/scenarios"
)

// maxGrowth is how many members the second group may have above its size in the sample.
const maxGrowth = 2

// secondGroup is what has been asked of the target's second group.
type secondGroup struct {
	// growth is how many members it has above its size in the sample.
	growth  int
	removed bool
}

// groupChanges are the steps that change the second group.
func groupChanges() []scenarios.Step {
	const group = scenarios.SecondGroup
	return []scenarios.Step{{GrowGroup: group}, {ShrinkGroup: group}, {RemoveGroup: group}, {AddGroup: group}}
}

// allowsGroupChange never goes below the sample's size, which may be the least that the group can have.
func (c *runState) allowsGroupChange(step scenarios.Step) bool {
	g := c.second
	switch {
	case step.Traits().Group != scenarios.SecondGroup || c.size == 0:
		return false
	case step.AddGroup != "":
		return g.removed
	case g.removed:
		return false
	case step.GrowGroup != "":
		return g.growth < maxGrowth
	case step.ShrinkGroup != "":
		return g.growth > 0
	}
	// Volumes that are kept remember a group of the old size.
	return step.RemoveGroup != "" && (!c.KeepsVolumes || g.growth == 0 && c.resting)
}

func (g *secondGroup) take(step scenarios.Step) {
	if g.growth, g.removed = g.growth+step.Traits().Growth, step.RemoveGroup != ""; g.removed {
		g.growth = 0
	}
}

// groupOptions lean towards a change that comes on top of one to the first group.
func (d *draft) groupOptions() (options []option[scenarios.Step]) {
	for _, step := range groupChanges() {
		weight := 4
		if step.ShrinkGroup != "" || step.AddGroup != "" {
			weight = 25
		}
		options = append(options, option[scenarios.Step]{weight + when(!d.resting, 12), step})
	}
	return options
}

package generate

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/scenarios"
)

const markerIsGone = "!facts.joinMarker"

// runState is where some steps leave a run, whichever correct operator it has. It knows what may fairly come next.
type runState struct {
	Generator
	steps []scenarios.Step

	// going lasts from a delete to the next settle, and resting from a settle to the next change.
	exists, going, resting bool
	// size is the wanted one, and before the one that it replaced. settled is that of the last settle.
	size, before, settled, largest  int
	upgraded, broken, grown, edited bool
	second                          secondGroup
	remoteGone, neighbour           bool
	// final says that no operator could be asked to make the resource again.
	final bool
	// active are the faults that only a heal or their own time ends.
	active []scenarios.Step
	// newcomers are the members of a plain growth that have not been seen ready; nil after any other change.
	newcomers map[int]bool
}

// follow returns the runState after some steps, and whether each was fair where it stood.
func (g Generator) follow(steps []scenarios.Step) (c *runState, fair bool) {
	c, fair = &runState{Generator: g}, true
	for _, step := range steps {
		fair = fair && c.allows(step)
		c.take(step)
	}
	return c, fair
}

// allows reports whether every correct operator with the generator's features can be held to its promises after a step.
func (c *runState) allows(step scenarios.Step) bool {
	alone := scenarios.Scenario{Steps: []scenarios.Step{step}}
	switch {
	case slices.ContainsFunc(alone.Features(), c.lacks), step.Patch != nil, step.Apply != nil, step.DeleteObject != nil:
		return false
	case step.Settles():
		return c.canEnd() && !slices.ContainsFunc(c.active, c.obstructs)
	case step.Settle != nil:
		return c.neighbour
	case c.neighbour:
		// Faults of the operator's own work would hold the neighbour up too.
		return step.Heal != nil || step.Wait != ""
	case step.UpgradeOperator != nil:
		return !(&scenarios.Scenario{Steps: c.steps}).UpgradesOperator()
	case step.CreateNeighbour != nil:
		return !c.lacks(scenarios.RemoteTeardown) &&
			!slices.ContainsFunc(c.active, func(f scenarios.Step) bool { return f.Remote == nil })
	case step.Expect != "":
		return step.Expect == markerIsGone && c.owesMarker() && len(c.newcomers) == 0
	case step.ChangesSpec():
		return c.allowsChange(step)
	case step.Traits().Fault.Permanent:
		return (c.exists || c.going) && !c.edited
	}
	return true
}

func (c *runState) allowsChange(step scenarios.Step) bool {
	switch {
	case step.Create != nil:
		// Volumes that were kept remember a cluster of the old size.
		return !c.exists && !c.going && !c.final && *step.Create > 0 &&
			(!c.KeepsVolumes || c.largest == 0 || *step.Create == c.size)
	case !c.exists, !c.allowsWithEdits(step):
		return false
	case step.Traits().Group != "":
		return c.allowsGroupChange(step)
	case step.Scale != nil:
		return c.allowsSize(step.Scale.To)
	case step.Upgrade == "next":
		return !c.upgraded
	case step.Upgrade != "":
		// Nothing promises a way down from a version that works.
		return c.broken == (step.Upgrade == "previous")
	case step.Change != "":
		return step.Change == scenarios.GrowVolume && !c.lacks(scenarios.VolumeResize) && !c.grown
	}
	return true
}

func (c *runState) allowsSize(size int) bool {
	switch {
	case size == c.size, size < c.size && c.lacks(scenarios.ScaleIn):
		return false
	case size == 0:
		return !c.KeepsVolumes || c.resting
	case c.size == 0 && c.KeepsVolumes:
		return size == c.before
	}
	// Members that go without leaving keep their votes, so a majority must stay.
	return !c.lacks(scenarios.Decommission) || 2*size > c.largest
}

func (c *runState) canEnd() bool { return !c.exists || !c.broken && !c.remoteGone }

// obstructs reports whether a fault may keep the cluster from settling.
func (c *runState) obstructs(f scenarios.Step) bool {
	t := f.Traits()
	canBePassed := t.Fault.BlocksStart && !c.lacks(scenarios.CancelsScaleUp) && c.exists && t.Group == "" &&
		*t.Member >= max(c.size, c.settled)
	return t.Lasting.For == 0 && !canBePassed
}

// owesMarker reports whether the join marker must go once the newcomers are ready: an old member that crashes is no
// reason to keep it.
func (c *runState) owesMarker() bool {
	return !c.lacks(scenarios.JoinMarker) && c.newcomers != nil &&
		!slices.ContainsFunc(c.active, func(f scenarios.Step) bool {
			return f.CrashLoop == nil || f.CrashLoop.Member >= c.before
		})
}

func (c *runState) take(step scenarios.Step) {
	c.steps = append(c.steps, step)
	switch {
	case step.ChangesSpec():
		c.change(step)
	case step.Settles():
		c.going, c.settled = false, c.size
		clear(c.newcomers)
	case step.Await != nil && step.Await.Is == "ready":
		delete(c.newcomers, *step.Await.Member)
	case step.Heal != nil:
		c.active = slices.DeleteFunc(c.active, func(f scenarios.Step) bool {
			return step.Heal.Member == nil || ptr.Equal(f.Traits().Member, step.Heal.Member) &&
				f.Traits().Group == step.Heal.Group
		})
	case step.CreateNeighbour != nil:
		c.neighbour = true
	case step.Traits().DeletesChildren:
		c.newcomers = nil
	case step.Traits().Fault.Permanent:
		c.remoteGone, c.newcomers = true, nil
	case step.Traits().Lasting != nil:
		c.active = append(c.active, step)
	}
	if step.Settles() || step.ChangesSpec() {
		c.resting = step.Settles()
	}
}

func (c *runState) change(step scenarios.Step) {
	c.newcomers = nil
	switch {
	case step.Create != nil:
		*c = runState{Generator: c.Generator, steps: c.steps, active: c.active, exists: true, size: *step.Create,
			largest: *step.Create}
	case step.Traits().Group != "":
		c.second.take(step)
	case step.Scale != nil:
		if c.resting && 0 < c.size && c.size < step.Scale.To {
			c.newcomers = map[int]bool{}
			for member := c.size; member < step.Scale.To; member++ {
				c.newcomers[member] = true
			}
		}
		c.before, c.size, c.largest = c.size, step.Scale.To, max(c.largest, step.Scale.To)
	case step.Upgrade != "":
		c.broken, c.upgraded = step.Breaks(), c.upgraded || step.Upgrade == "next"
	case step.Change != "":
		c.grown = true
	case step.Field() != "":
		c.edited = true
	case step.Delete != "":
		c.exists, c.going = false, true
		c.final = step.Delete == "orphan" ||
			c.KeepsVolumes && (c.grown || c.upgraded || c.second != secondGroup{} || !c.resting)
	}
}

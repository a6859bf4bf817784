// Package generate composes scenarios that every correct operator must pass.
package generate

import (
	"math/rand/v2"
	"slices"

	"github.com/seatrial/seatrial/scenarios"
)

// maxMembers keeps generated scenarios quick. Few bugs need more.
const maxMembers = 5

// UsualSize is one that every operator takes.
const UsualSize = 3

// Generator composes steps that every correct operator with some features must pass.
// What it draws from a given source of randomness may change from release to release.
type Generator struct {
	Features []scenarios.Feature
	// KeepsVolumes says that claims outlive their member, or the resource.
	KeepsVolumes bool
	// Edits are the changes of fields that it may draw.
	Edits []Edit
}

func (g Generator) lacks(feature scenarios.Feature) bool {
	return !slices.Contains(g.Features, feature)
}

// Fair reports whether steps are a scenario that asks only for what the features promise, and for progress only where
// it is possible.
func (g Generator) Fair(steps []scenarios.Step) bool {
	c, fair := g.follow(steps)
	return fair && c.largest > 0 && c.canEnd()
}

// Next returns each kind of change that may follow some steps. A broken version comes with its rollback.
func (g Generator) Next(steps []scenarios.Step) [][]scenarios.Step {
	c, _ := g.follow(steps)
	var next [][]scenarios.Step
	for _, change := range append([]scenarios.Step{
		{Create: new(max(c.size, 1))}, {Scale: &scenarios.Scale{To: c.size + 1}},
		{Scale: &scenarios.Scale{To: max(c.size-1, 1)}}, {Upgrade: "next"},
		{Upgrade: scenarios.Broken}, {Upgrade: scenarios.Unschedulable}, {Change: scenarios.GrowVolume},
		{Delete: "background"}, {Delete: "foreground"}, {Delete: "orphan"},
	}, groupChanges()...) {
		switch {
		case !c.allows(change):
		case change.Breaks():
			next = append(next, []scenarios.Step{change, awaitBreakage(change), {Upgrade: "previous"}})
		default:
			next = append(next, []scenarios.Step{change})
		}
	}
	return next
}

// Plain returns scenarios with no faults: the creation, each thing that may be asked for after it, each way back, and
// there again.
func (g Generator) Plain() [][]scenarios.Step {
	created := []scenarios.Step{{Create: new(UsualSize)}, settle()}
	plain := [][]scenarios.Step{created[:1]}
	for _, change := range g.Next(created) {
		plain = append(plain, slices.Concat(created, change))
	}
	for _, there := range plain[1:] {
		for _, back := range []scenarios.Step{
			{Scale: &scenarios.Scale{To: UsualSize}}, {Create: new(UsualSize)},
			{ShrinkGroup: scenarios.SecondGroup}, {AddGroup: scenarios.SecondGroup},
		} {
			if steps := slices.Concat(there, []scenarios.Step{settle(), back}); g.Fair(steps) {
				// What the first time left behind may mislead the second.
				plain = append(plain, steps, slices.Concat(steps, there[1:]))
			}
		}
	}
	if !g.lacks(scenarios.OperatorUpgrade) {
		plain = append(plain, slices.Concat(created, []scenarios.Step{{UpgradeOperator: &struct{}{}}}))
	}
	if !g.lacks(scenarios.SelfProtection) {
		for _, which := range machines {
			plain = append(plain, slices.Concat(created, []scenarios.Step{{DeleteMachine: which}}))
		}
	}
	return plain
}

// Draw returns a random scenario.
func (g Generator) Draw(random *rand.Rand) []scenarios.Step {
	d := draft{runState: &runState{Generator: g}, random: random}
	// Nearly every bug that has been reported needs at most two faults.
	d.faults = draw(&d, option[int]{2, 0}, option[int]{3, 1}, option[int]{4, 2}, option[int]{1, 4})
	d.episode()
	return d.finish(1 + random.IntN(3))
}

// Vary returns a scenario like a fair one: it has one more fault, or goes another way from some step on.
func (g Generator) Vary(random *rand.Rand, steps []scenarios.Step) []scenarios.Step {
	cut := 1 + random.IntN(len(steps))
	c, _ := g.follow(steps[:cut])
	d := draft{runState: c, random: random, faults: 2}
	if random.IntN(3) > 0 {
		return d.finish(1 + random.IntN(2))
	}
	d.disturb()
	for _, step := range steps[cut:] {
		if step.Settles() {
			d.rest()
		} else {
			d.add(step)
		}
	}
	return d.finish(0)
}

func settle() scenarios.Step { return scenarios.Step{Settle: &scenarios.Settle{}} }

func awaitMember(member int, state string) scenarios.Step {
	return scenarios.Step{Await: &scenarios.Await{Member: &member, Is: state}}
}

// awaitBreakage names no member, since the operator chooses where a rollout begins.
func awaitBreakage(upgrade scenarios.Step) scenarios.Step {
	state := "crashlooping"
	if upgrade.Upgrade == scenarios.Unschedulable {
		state = "pending"
	}
	return scenarios.Step{Await: &scenarios.Await{Condition: `members.exists(m, m.state == "` + state + `")`}}
}

package generate

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/seatrial/seatrial/scenarios"
)

// draft is a scenario that is being drawn. Whatever its runState does not allow is left out.
type draft struct {
	*runState
	random *rand.Rand
	// coming is the newest change, or the one that is about to be made, and stages are where it takes members.
	coming scenarios.Step
	stages []scenarios.Hold
	// faults is how many more it may have, holds aside.
	faults int
}

// option is something that may be drawn.
type option[T any] struct {
	weight int
	value  T
}

func draw[T any](d *draft, options ...option[T]) (value T) {
	total := 0
	for _, o := range options {
		if total += o.weight; o.weight > 0 && d.below(total) < o.weight {
			value = o.value
		}
	}
	return value
}

// below returns a number from 0 to n-1.
func (d *draft) below(n int) int {
	if d.random == nil {
		return 0
	}
	return d.random.IntN(n)
}

func oneOf[T any](d *draft, values ...T) T { return values[d.below(len(values))] }

func (d *draft) chance(percent int) bool { return d.below(100) < percent }

func (d *draft) add(step scenarios.Step) bool {
	ok := step.Name() != "" && d.allows(step)
	if ok {
		d.take(step)
	}
	return ok
}

// episode is one change, and what befalls it: a fault before it, a moment at which it is caught, a fault then, and time
// to go wrong.
func (d *draft) episode() {
	d.coming = d.drawChange()
	d.stages = d.stagesOf(d.coming)
	// Most scenarios get a cluster in peace, or few would reach what comes after.
	trouble := 100
	if d.largest == 0 {
		trouble = 15
	}
	if !d.chance(trouble) {
		d.add(d.coming)
		d.rest()
		return
	}
	if d.chance(40) {
		d.disturb()
	}
	caught := d.makeChange()
	if !d.coming.ChangesSpec() || d.chance(25) {
		d.disturb()
	}
	if caught && d.settled > 0 && !d.lacks(scenarios.Drains) && d.chance(15) {
		d.add(scenarios.DrainAll())
	}
	if caught && d.coming.Breaks() && len(d.active) == 0 && d.chance(20) {
		d.add(scenarios.Step{Wait: scenarios.WaitLong})
	}
	d.holdToPromises()
	if len(d.active) > 0 && d.chance(50) || d.chance(5) {
		d.linger()
	}
	if caught && d.chance(15) || !caught && d.chance(80) {
		d.rest()
	}
}

// drawChange returns the empty step for an episode of faults alone.
// It leans towards taking the last change back, a creation too.
func (d *draft) drawChange() scenarios.Step {
	options := []option[scenarios.Step]{
		{30, scenarios.Step{Create: new(draw(d, option[int]{1, 1}, option[int]{3, 2}, option[int]{4, 3}))}},
		{30, scenarios.Step{Create: new(d.size)}},
		{12, scenarios.Step{Scale: &scenarios.Scale{To: d.size + 1}}},
		{3, scenarios.Step{Scale: &scenarios.Scale{To: d.size + 2}}},
		{12, scenarios.Step{Scale: &scenarios.Scale{To: max(d.size-1, 1)}}},
		{2, scenarios.Step{Scale: &scenarios.Scale{To: max(d.size-2, 1)}}},
		{1, scenarios.Step{Scale: &scenarios.Scale{To: 0}}},
		{8, scenarios.Step{Upgrade: "next"}}, {3, scenarios.Step{Upgrade: scenarios.Broken}},
		{2, scenarios.Step{Upgrade: scenarios.Unschedulable}},
		{40, scenarios.Step{Upgrade: "previous"}}, {4, scenarios.Step{Change: scenarios.GrowVolume}},
		{5, scenarios.Step{Delete: "background"}}, {3, scenarios.Step{Delete: "foreground"}},
		{1, scenarios.Step{Delete: "orphan"}},
	}
	options = append(options, d.editOptions()...)
	if d.exists && d.settled == 0 {
		options = append(options, option[scenarios.Step]{15, scenarios.Step{Delete: "background"}})
	}
	if d.before > 0 {
		options = append(options,
			option[scenarios.Step]{50 + when(!d.resting, 50), scenarios.Step{Scale: &scenarios.Scale{To: d.before}}})
	}
	options = slices.DeleteFunc(append(options, d.groupOptions()...), func(o option[scenarios.Step]) bool {
		return !d.allows(o.value) || o.value.Scale != nil && o.value.Scale.To > maxMembers
	})
	if d.exists && d.faults > 0 {
		options = append(options, option[scenarios.Step]{weight: 10})
	}
	return draw(d, options...)
}

// stagesOf lists where a change will take members, whatever the operator.
func (d *draft) stagesOf(change scenarios.Step) []scenarios.Hold {
	at := func(member int, stages ...string) (holds []scenarios.Hold) {
		for _, stage := range stages {
			if stage != "leaving" || !d.lacks(scenarios.Decommission) {
				holds = append(holds, scenarios.Hold{Member: member, At: stage})
			}
		}
		return holds
	}
	switch {
	case change.Create != nil:
		return at(d.below(*change.Create), "pending", "joining")
	case change.Scale != nil && change.Scale.To > d.size:
		return at(d.size+d.below(change.Scale.To-d.size), "pending", "joining")
	case d.size == 0:
		return nil
	case change.Scale != nil && change.Scale.To > 0:
		return at(d.size-1, "leaving", "terminating")
	case change.Upgrade == "next", d.restarts(change):
		return at(oneOf(d, d.size-1, d.below(d.size)), "terminating", "pending")
	case change.Scale != nil, change.Delete == "background", change.Delete == "foreground":
		return at(d.size-1, "terminating")
	}
	return nil
}

// makeChange reports whether it left the change in mid-flight.
func (d *draft) makeChange() (caught bool) {
	if !d.coming.ChangesSpec() || !d.allows(d.coming) {
		return false
	}
	// A trigger is set only where nothing is likely to keep it from coming.
	free := !d.hindered() && (d.resting || d.coming.Create != nil)
	var hold, trigger scenarios.Step
	switch catches := d.catches(); {
	case free && d.coming.Breaks() && d.size > 0 && d.chance(80):
		trigger = awaitBreakage(d.coming)
	case free && len(catches) > 0 && d.chance(55):
		chosen := oneOf(d, catches...)
		if hold, trigger = chosen.hold, chosen.trigger; d.coming.Scale != nil && hold.Hold.At == "pending" && d.chance(30) {
			hold, trigger = scenarios.Step{NoRoom: &scenarios.NoRoom{From: d.size}}, awaitMember(d.size, "pending")
		}
	case free && d.chance(20):
		trigger = scenarios.Step{Await: &scenarios.Await{Writes: 1 + d.below(4)}}
	}
	if d.chance(80) {
		d.add(hold)
	}
	d.add(d.coming)
	return d.add(trigger)
}

// hindered reports whether an active fault may stop the operator's work, and not just one member's.
func (d *draft) hindered() bool {
	return slices.ContainsFunc(d.active, func(f scenarios.Step) bool {
		t := f.Traits()
		return (t.Class == scenarios.Timing || t.Member == nil) && !t.OnlySlows
	})
}

// holdToPromises asks for what the features promise even while a fault is active.
func (d *draft) holdToPromises() {
	if d.owesMarker() && (len(d.active) > 0 || d.chance(10)) {
		for _, member := range slices.Sorted(maps.Keys(d.newcomers)) {
			d.add(awaitMember(member, "ready"))
		}
		d.add(scenarios.Step{Expect: markerIsGone})
	}
	neighbour := scenarios.Step{CreateNeighbour: new(1)}
	if len(d.active) > 0 && d.allows(neighbour) && d.chance(60) {
		if d.active[0].Remote.Is != "installing" {
			d.add(scenarios.Step{Await: &scenarios.Await{Remote: "called"}})
		}
		// Nothing can follow a neighbour, so what must still be done comes first.
		d.makeEndable()
		d.add(neighbour)
		d.add(scenarios.Step{Settle: &scenarios.Settle{Of: "neighbour"}})
	}
}

// linger does not wait for quiet from an operator whose requests fail, since it would never come.
func (d *draft) linger() {
	if slices.ContainsFunc(d.active, func(f scenarios.Step) bool { return f.Traits().FailsRequests }) {
		d.add(scenarios.Step{Wait: oneOf(d, scenarios.WaitStatus, "1s")})
	} else {
		d.add(scenarios.Step{Wait: oneOf(d, scenarios.WaitQuiet, scenarios.WaitQuiet, scenarios.WaitStatus)})
	}
}

func (d *draft) rest() {
	if d.canEnd() && !d.add(settle()) {
		d.add(scenarios.Step{Heal: &scenarios.Members{}})
		d.add(settle())
	}
}

func (d *draft) makeEndable() {
	switch {
	case d.canEnd():
	case d.remoteGone:
		d.add(scenarios.Step{Delete: oneOf(d, "background", "foreground")})
	default:
		d.add(scenarios.Step{Upgrade: "previous"})
	}
}

// finish adds some episodes, and leaves out the ending that every scenario has anyway.
func (d *draft) finish(episodes int) []scenarios.Step {
	for ; (episodes > 0 || d.largest == 0) && !d.neighbour && (d.exists || !d.final); episodes-- {
		if d.going {
			d.rest()
		}
		d.episode()
	}
	d.makeEndable()
	if len(d.active) > 0 && !d.steps[len(d.steps)-1].Blocks() {
		d.linger()
	}
	if len(d.active) > 0 && d.chance(70) {
		// What can be passed must be, with no heal.
		d.add(settle())
	}
	steps := d.steps
	if last := len(steps) - 1; len(d.active) == 0 && steps[last].Settles() {
		steps = steps[:last]
	}
	if last := len(steps) - 1; steps[last].Heal != nil {
		steps = steps[:last]
	}
	return steps
}

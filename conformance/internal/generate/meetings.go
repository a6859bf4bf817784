package generate

import (
	"slices"

	"github.com/seatrial/seatrial/scenarios"
)

// Meeting is a way to make a change meet trouble: steps to go before it, and steps to follow it.
type Meeting struct{ Before, After []scenarios.Step }

// Meetings returns, for steps that end with a change, each stage at which it can be held with each change that may come
// then, and each fault of the cluster that may be there as it begins.
func (g Generator) Meetings(steps []scenarios.Step) (held, faulty []Meeting) {
	last := len(steps) - 1
	// A draft with no source of randomness takes the first of every choice.
	begin := func() *draft {
		c, _ := g.follow(steps[:last])
		d := &draft{runState: c, coming: steps[last]}
		d.stages = d.stagesOf(d.coming)
		return d
	}
	meet := func(list *[]Meeting, d *draft) {
		if g.Fair(d.steps) {
			*list = append(*list, Meeting{Before: d.steps[last : last+1], After: d.steps[last+2:]})
		}
	}

	for _, next := range append(g.Next(steps), nil, []scenarios.Step{scenarios.DrainAll()}) {
		for _, catch := range begin().catches() {
			for _, ending := range []scenarios.Step{{Wait: scenarios.WaitQuiet}, settle()} {
				d := begin()
				for _, step := range slices.Concat([]scenarios.Step{catch.hold, d.coming, catch.trigger}, next,
					[]scenarios.Step{ending}) {
					d.take(step)
				}
				meet(&held, d)
			}
		}
	}

	d := begin()
	faults := slices.Concat(d.remoteFaults(), d.clusterFaults(), d.memberFaults(0), d.roleFaults(1))
	if len(d.stages) > 0 && d.stages[0].Member > 0 {
		faults = append(faults, d.memberFaults(d.stages[0].Member)...)
	}
	for _, fault := range faults {
		if d := begin(); fault.weight > 0 && d.add(fault.value) && d.add(d.coming) {
			d.holdToPromises()
			d.makeEndable()
			d.linger()
			meet(&faulty, d)
		}
	}
	return held, faulty
}

// catch is a way to stop a change in mid-flight, and to wait until it is there.
type catch struct{ hold, trigger scenarios.Step }

func (d *draft) catches() []catch {
	var all []catch
	if d.coming.Create != nil && !d.lacks(scenarios.RemoteTeardown) {
		all = append(all, catch{scenarios.Step{Remote: &scenarios.Remote{Is: "installing"}},
			scenarios.Step{Await: &scenarios.Await{Remote: "installing"}}})
	}
	for _, stage := range d.stages {
		all = append(all, catch{scenarios.Step{Hold: &stage}, awaitMember(stage.Member, stage.At)})
	}
	return all
}

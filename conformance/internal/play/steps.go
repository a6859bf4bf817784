package play

import (
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var (
	// errMissed ends the script early; the implied heal and settle still follow.
	errMissed = errors.New("a wait was not met")
	// errUnsettled ends the run, since another settle would only say the same.
	errUnsettled = errors.New("the cluster did not settle")
)

func (p *player) playSteps() error {
	err := p.playScript()
	if err == nil || errors.Is(err, errMissed) {
		err = p.finish()
	}
	if limit, ok := errors.AsType[floodError](err); ok {
		_ = p.conclude(trace.Outcome{Of: model.Flood, Condition: string(limit), Since: p.recorder.Now()}) // the run is over
		return nil
	}
	if errors.Is(err, errUnsettled) || errors.Is(err, errMissed) {
		return nil
	}
	return err
}

func (p *player) playScript() error {
	steps := p.Scenario.Steps
	for i, step := range steps {
		if !step.Blocks() {
			if err := p.awaitSlowReaction(); err != nil {
				return err
			}
		}
		// An await also takes what happens during the step before it.
		own := p.trigger
		p.trigger = nil
		if i+1 < len(steps) && steps[i+1].Await != nil {
			p.trigger = p.newTrigger(*steps[i+1].Await)
		}
		p.unplayed = steps[i+1:]
		p.begin(step, false)
		if err := p.play(step, own); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}

func (p *player) finish() error {
	p.trigger, p.unplayed = nil, nil
	if err := p.waitOutFaults(); err != nil {
		return err
	}
	if err := p.awaitSlowReaction(); err != nil {
		return err
	}
	p.begin(scenarios.Step{Heal: &scenarios.Members{}}, true)
	if err := p.heal(func(f *fault) bool { return !f.Counted }); err != nil {
		return err
	}
	p.begin(scenarios.Step{Settle: &scenarios.Settle{}}, true)
	return p.settle()
}

func (p *player) begin(step scenarios.Step, implied bool) {
	p.recorder.Add(trace.Event{Actor: trace.ByScenario, Step: &trace.Step{Text: step.String(), Implied: implied, Resizes: step.Scale != nil}})
	p.drain()
}

func (p *player) play(step scenarios.Step, trigger *trigger) error {
	switch {
	case step.Create != nil:
		return p.create(p.world.Header.Resource.Name, *step.Create)
	case step.CreateNeighbour != nil:
		return p.create(p.world.NeighbourName(), *step.CreateNeighbour)
	case step.Scale != nil:
		return p.set(p.Target.Replicas, int64(*step.Scale))
	case step.Upgrade != "":
		return p.upgrade(step.Upgrade)
	case step.Change != "":
		return p.patch(p.Target.Changes[step.Change])
	case step.Patch != nil:
		return p.patch(step.Patch)
	case step.Delete != "":
		return p.deleteResource(step.Delete)
	case step.DeleteMemberObject != nil:
		return p.deleteMemberObjects(step)
	case step.DeleteChildren != nil:
		return p.deleteChildren(step)
	case step.DeleteMachine != "":
		return p.deleteMachine(step.DeleteMachine)

	case step.Settle != nil && step.Settle.Of != "":
		return p.settleNeighbour()
	case step.Settle != nil:
		return p.settle()
	case step.Await != nil:
		return p.await(step, trigger)
	case step.Expect != "":
		return p.expect(step.Expect)
	case step.Wait != "":
		return p.wait(step.Wait)

	case step.Heal != nil:
		member := step.Heal.Member
		return p.heal(func(f *fault) bool { return member == nil || f.Member != nil && *f.Member == *member })
	case step.KillPod != nil:
		return p.killPod(step)
	case step.Hold != nil, step.NoRoom != nil, step.CrashLoop != nil, step.LoseNode != nil, step.Partition != nil:
		return p.disturbMember(step)
	case step.Remote != nil:
		return p.disturbRemote(step)
	default:
		return p.disturbOperator(step)
	}
}

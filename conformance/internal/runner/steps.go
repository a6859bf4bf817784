package runner

import (
	"errors"
	"fmt"
	"time"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/limits"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var (
	// errMissed ends the scenario's own steps early. The implied heal and settle still follow.
	errMissed = errors.New("a wait was not met")
	// errUnsettled ends the run, since another settle would only say the same.
	errUnsettled = errors.New("the cluster did not settle")
)

// handlers has the function that executes each step, by the step's name.
func (r *Run) handlers() map[string]func(scenarios.Step) error {
	e, w, f := r.editor, r.waiter, r.faults
	return map[string]func(scenarios.Step) error{
		"create": e.create, "scale": e.scale, "upgrade": e.upgrade, "change": e.change, "patch": e.patch, "delete": e.delete,

		"set": e.editField, "unset": e.editField, "apply": e.apply, "delete-object": e.deleteObject,

		"grow-group": e.stepGroup, "shrink-group": e.stepGroup, "add-group": e.addGroup, "remove-group": e.removeGroup,

		"create-neighbour": e.createNeighbour, "delete-machine": e.deleteMachine,
		"delete-member-object": e.deleteMemberObjects, "delete-children": e.deleteChildren, "kill-pod": e.killPod,
		"upgrade-operator": r.upgradeOperator,

		"settle": w.settle, "await": w.await, "expect": w.expect, "wait": w.wait,

		"hold": f.DisturbMember, "no-room": f.DisturbMember, "crashloop": f.DisturbMember,
		"lose-node": f.DisturbMember, "partition": f.DisturbMember, "lag": f.DisturbMember,
		"member-errors": f.MemberErrors, "drain": f.Drain, "slow-dependent": f.SlowDependent,

		"api-outage": f.APIOutage, "api-restart": f.APIRestart, "api-error": f.APIError, "watch-lag": f.WatchLag,
		"crash-operator": f.CrashOperator, "pause": f.Pause, "remote": f.Remote,

		"heal": f.HealStep,
	}
}

func (r *Run) executeSteps() error {
	err := r.executeScenario()
	if err == nil || errors.Is(err, errMissed) {
		err = r.finish()
	}
	if flood, ok := errors.AsType[limits.FloodError](err); ok {
		err = r.waiter.record(trace.Outcome{Of: model.Flood, Condition: string(flood), Since: r.loop.Now()})
	}
	if errors.Is(err, clusters.ErrCannot) {
		err = r.waiter.record(trace.Outcome{Of: model.Await, Condition: "the effect of " + err.Error(), Since: r.loop.Now()})
	}
	if errors.Is(err, errUnsettled) || errors.Is(err, errMissed) {
		return nil
	}
	return err
}

func (r *Run) executeScenario() error {
	handlers, steps := r.handlers(), r.options.Scenario.Steps
	for i, step := range steps {
		if !step.Blocks() {
			if err := r.waiter.awaitSlowReaction(); err != nil {
				return err
			}
		}
		r.waiter.lookAhead(steps[i+1:])
		r.begin(step, false)
		if err := handlers[step.Name()](step); err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}

// finish waits out the faults that end by themselves, heals the others but for the counted ones, and settles.
func (r *Run) finish() error {
	r.waiter.lookAhead(nil)
	if _, err := r.loop.Until(r.faults.PlannedEnd()+time.Hour,
		func() bool { return r.faults.PlannedEnd() == 0 }); err != nil {
		return err
	}
	if err := r.waiter.awaitSlowReaction(); err != nil {
		return err
	}
	r.begin(scenarios.Step{Heal: &scenarios.Members{}}, true)
	if err := r.faults.HealLasting(); err != nil {
		return err
	}
	settle := scenarios.Step{Settle: &scenarios.Settle{}}
	r.begin(settle, true)
	if err := r.waiter.settle(settle); err != nil || !r.waiter.neighbourMissed {
		return err
	}
	// The neighbour was starved only if it comes up once nothing is stuck.
	settle.Settle = &scenarios.Settle{Of: model.Neighbour}
	r.begin(settle, true)
	return r.waiter.settle(settle)
}

func (r *Run) begin(step scenarios.Step, implied bool) {
	r.loop.Recorder.Add(trace.Event{Actor: trace.ByScenario, Step: &trace.Step{
		Text: step.String(), Implied: implied, Resizes: step.Resizes(), GrowsVolumes: step.Change == scenarios.GrowVolume,
		Edits:   step.Field() != "",
		Applies: step.Apply != nil || step.UpgradeOperator != nil && r.loop.Target.RestartsOnUpgrade,
	}})
	r.waiter.timeout = step.Timeout
	r.loop.Drain()
}

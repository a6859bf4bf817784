package runner

import (
	"cmp"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/excuse"
	"github.com/seatrial/seatrial/conformance/internal/faults"
	"github.com/seatrial/seatrial/conformance/internal/inspect"
	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/timing"
	"github.com/seatrial/seatrial/fakes/remote"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// longWait outlasts the timeouts that operators give a restart, which are commonly 5 to 30 minutes.
const longWait = 35 * time.Minute

// waiter executes the steps that block.
type waiter struct {
	loop    *loop.Loop
	faults  *faults.Injector
	remotes *remote.Clusters
	hasty   bool
	// inspector is nil unless real members are judged.
	inspector *inspect.Inspector
	// timeout is the present step's own; 0 if it has none.
	timeout time.Duration
	// neighbour follows the second resource; nil if the scenario makes none.
	neighbour       *model.State
	neighbourMissed bool

	// lastWork is when the operator last sent a write that holds up a settle.
	lastWork time.Duration
	progress progress
	// unplayed are the scenario's steps after the present one.
	unplayed []scenarios.Step
	// trigger is the present step's, if that is an await, and nextTrigger the next step's.
	trigger, nextTrigger *trigger
}

func (w *waiter) observe(e *trace.Event, isWork bool) {
	if w.progress.observe(e, w.loop.State.Period.MaxSize); isWork {
		w.lastWork = e.At
	}
	w.trigger.observe()
	w.nextTrigger.observe()
}

// lookAhead is called before each step, with those after it. An await also takes what happens during the step before
// it.
func (w *waiter) lookAhead(later []scenarios.Step) {
	w.unplayed, w.trigger, w.nextTrigger = later, w.nextTrigger, nil
	if len(later) > 0 && later[0].Await != nil {
		w.nextTrigger = w.newTrigger(later[0])
	}
}

// deadline is when a wait that began at start gives up.
func (w *waiter) deadline(start time.Duration) time.Duration {
	s, timeouts := w.loop.State, w.loop.State.Contract.Timeouts
	history := s.Visibility.History(max(start, w.faults.LastEnd()))
	history.Now, history.Progress, history.Racing = w.loop.Now(), w.progress.last, s.Writes.Work.Races(w.loop.Now())
	if w.loop.Engine.IsVirtual() {
		// No machine is slow there.
		history.Requests = nil
	}
	policy := timing.Policy{Timeout: timeouts.Settle, Slack: timeouts.Slack(contract.SettleTimeout)}
	switch {
	case w.hasty && w.trigger != nil:
		policy.Slack = 0
	case policy.Slack > 0 && w.trigger == nil && (s.Period.MemberWentDown || w.faults.LastEnd() > 0):
		// The operator may be blocked on a pod that did not come. Otherwise a wrong target should fail early.
		policy.Timeout = max(policy.Timeout, podWait)
	}
	if w.timeout > 0 {
		policy = timing.Policy{Timeout: w.timeout}
	}
	return timing.Deadline(history, policy)
}

// until waits for done, and records the outcome. Every so often it looks whether the deadline has moved, and asks
// hopeless.
func (w *waiter) until(
	outcome trace.Outcome, done func() bool, every time.Duration, hopeless func(since time.Duration) bool,
) (err error) {
	outcome.Since = w.loop.Now()
	for !outcome.Met && w.loop.Now() < w.deadline(outcome.Since) && (hopeless == nil || !hopeless(outcome.Since)) {
		if outcome.Met, err = w.loop.Until(min(w.loop.Now()+every, w.deadline(outcome.Since)), done); err != nil {
			return err
		}
	}
	return w.record(outcome)
}

// record adds the outcome of a wait to the trace. The error says how much of the run is left.
func (w *waiter) record(outcome trace.Outcome) error {
	if outcome.Of != model.Flood {
		outcome.Timeout = w.timeout
	}
	for i := 0; !outcome.Met && i < len(w.unplayed); i++ {
		outcome.Unplayed = append(outcome.Unplayed, w.unplayed[i].String())
	}
	w.loop.Recorder.Add(trace.Event{Actor: trace.ByScenario, Outcome: &outcome})
	w.loop.Drain()
	switch {
	case outcome.Met:
		return nil
	case outcome.Of == model.Settle && excuse.Obstacle(w.loop.State) == "":
		return errUnsettled
	}
	return errMissed
}

// settle waits until the cluster has matched the spec for timeouts.quiet, while the operator watched and did not write.
func (w *waiter) settle(step scenarios.Step) error {
	l, s := w.loop, w.loop.State
	if step.Settle.Of != "" {
		err := w.until(trace.Outcome{Of: model.Neighbour}, w.neighbour.Resource.Ready, s.Contract.Timeouts.Settle, nil)
		w.neighbourMissed = err != nil
		return cmp.Or(w.neighbour.Err, err)
	}
	outcome, quiet := trace.Outcome{Of: model.Settle, Since: l.Now()}, s.Contract.Timeouts.Quiet
	matchedAt := timing.Never
	if s.Header.Patient && s.Period.AtRest() {
		// The cluster has matched since the last settle, and need not prove that all over again.
		matchedAt = 0
	}
	for {
		now, deadline := l.Now(), w.deadline(outcome.Since)+quiet
		wake := deadline
		if convergence.Matches(s) {
			matchedAt = min(matchedAt, now)
			calm := max(matchedAt, w.lastWork, min(s.Visibility.Since(), deadline-quiet)) + quiet
			// A watch that never comes back is no mismatch, so in the end it is not waited for.
			if outcome.Met = now >= calm && (s.Visibility.Sees() || now >= deadline); now < calm {
				wake = min(wake, calm)
			}
		} else if matchedAt = timing.Never; s.Resource.Ready() && excuse.FindUnknownShape(s) != nil {
			// More time will not show members that cannot be found.
			deadline = min(deadline, s.Objects.ChangedAt+quiet)
			wake = deadline
		}
		if w.inspector != nil && (outcome.Met || now >= deadline) {
			if done, err := w.endInspected(&outcome, now >= deadline); done {
				return err
			}
			matchedAt = timing.Never
			continue
		}
		if outcome.Met || now >= deadline {
			return w.record(outcome)
		}
		events := l.Recorder.Len()
		if _, err := l.Until(wake, func() bool { return l.Recorder.Len() > events }); err != nil {
			return err
		}
	}
}

// endInspected ends a settle on fresh answers of real members, and reports false if it must go on.
func (w *waiter) endInspected(outcome *trace.Outcome, isLate bool) (done bool, _ error) {
	s := w.loop.State
	broken := w.inspector.Now()
	outcome.Met = outcome.Met && broken == nil && convergence.Matches(s)
	switch {
	case !outcome.Met && !isLate:
		return false, nil
	case broken != nil:
		// The target is then more likely wrong than the operator.
		return true, broken
	}
	startsClient := outcome.Met && !s.Period.Settled
	err := w.record(*outcome)
	if startsClient {
		// The next step may be a fault, which should find a write to lose. The next settle reports a command that fails.
		_ = w.inspector.Now()
	}
	return true, err
}

// finishChange ends the faults that may hold up the change under way, and waits until that is over.
func (w *waiter) finishChange() error {
	if err := w.faults.HealLasting(); err != nil {
		return err
	}
	s := w.loop.State
	outcome := trace.Outcome{Of: model.Await, Condition: "the end of the change under way"}
	matches := func() bool { return convergence.Matches(s) }
	if err := w.until(outcome, matches, s.Contract.Timeouts.Settle, nil); err != nil {
		return err
	}
	return w.wait(scenarios.Step{Wait: scenarios.WaitQuiet})
}

func (w *waiter) expect(step scenarios.Step) error {
	holds := func() bool { return w.holds(step.Expect) }
	return w.until(trace.Outcome{Of: model.Expect, Condition: step.Expect}, holds,
		w.loop.State.Contract.Timeouts.Settle, nil)
}

func (w *waiter) holds(condition string) bool {
	holds, err := expr.Scenario.Holds(condition, w.loop.State.VarsWith(expr.Scenario.Selects(condition, "objects")))
	w.loop.Fail(err)
	return holds
}

func (w *waiter) wait(step scenarios.Step) error {
	start, timeouts := w.loop.Now(), w.loop.State.Contract.Timeouts
	switch step.Wait {
	case scenarios.WaitQuiet:
		return w.allow(timeouts.Quiet, func() time.Duration { return max(start, min(w.lastWork, start+timeouts.Settle)) })
	case scenarios.WaitLong:
		length := timeouts.Settle
		if w.loop.Engine.IsVirtual() {
			length = max(length, longWait)
		}
		_, err := w.loop.Until(start+length, nil)
		return err
	case scenarios.WaitStatus:
		// The grace is for the fact to become visible, and the status for the operator to notice.
		return w.allow(timeouts.Status+timeouts.Grace, func() time.Duration { return start })
	}
	duration, err := time.ParseDuration(step.Wait)
	if err == nil {
		_, err = w.loop.Until(start+duration, nil)
	}
	return err
}

// allow lets time pass until the operator has had an allowance of its own since a moment, which may move.
func (w *waiter) allow(allowance time.Duration, since func() time.Duration) (err error) {
	for err == nil && !w.loop.State.Visibility.HadTime(allowance, since(), w.loop.Now()) {
		_, err = w.loop.Until(max(since()+allowance, w.loop.Now()+allowance/20), nil)
	}
	return err
}

// awaitSlowReaction holds the next step back while the run would fail on a default timeouts.status alone.
func (w *waiter) awaitSlowReaction() (err error) {
	reacted := func() bool { return !convergence.IsSlowToReact(w.loop.State, w.loop.Now()) }
	for err == nil && !reacted() {
		_, err = w.loop.Until(w.loop.Now()+time.Second, reacted)
	}
	return err
}

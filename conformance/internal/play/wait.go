package play

import (
	"fmt"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

const (
	// reconnect is client-go's longest pause between two tries at a watch.
	reconnect = time.Minute
	// racing is more writes to one object than any change of the spec takes.
	racing = 100
)

// drain brings the world up to date, and reports whether anything had happened.
func (p *player) drain() bool {
	return p.recorder.Drain(func(e *trace.Event) {
		p.volume.add(e)
		p.reading.add(e)
		p.progress.observe(e, p.world.MostWanted())
		switch {
		case p.world.IsWork(e):
			p.lastWork = e.At
		case e.Change != nil && e.Cluster == trace.Main:
			p.observe(e.Change)
		}
		p.checkFired()
		p.awaited.observe()
		p.trigger.observe()
	})
}

func (p *player) observe(change *trace.Change) {
	obj := change.Object
	p.observeAccess(change)
	if p.remotes != nil {
		p.remotes.Observe(kube.Change{Type: change.Type, Object: obj})
	}
	if !p.world.IsResource(obj) {
		return
	}
	// A new generation marks each change of the spec, and the acceptance of a delete.
	if wish := fmt.Sprint(obj.GetUID(), obj.GetGeneration()); wish != p.wish {
		p.wish, p.revisions = wish, append(p.revisions, obj.GetResourceVersion())
	}
}

// between queues work that may itself run the engine, and so cannot be done in a step.
func (p *player) between(chore func() error) { p.chores = append(p.chores, chore) }

// until runs the engine until done, which it asks after each event, or until a time.
func (p *player) until(deadline time.Duration, done func() bool) (met bool, err error) {
	asked := false
	_, interrupted := p.Engine.Run(p.ctx, p.recorder.Time(deadline), func() bool {
		for len(p.chores) > 0 {
			chore := p.chores[0]
			p.chores = p.chores[1:]
			p.fail(chore())
		}
		if p.drain() || !asked {
			asked, met = true, done()
		}
		if err = p.failed(); err == nil {
			err = p.flooded()
		}
		return met || err != nil
	})
	if interrupted != nil {
		return false, interrupted
	}
	return met, err
}

// deadline is when a wait that began at start gives up. It moves on with faults, and with the back-off that they earn.
func (p *player) deadline(start time.Duration) time.Duration {
	sight := &p.world.Sight
	from := max(start, sight.Excused(), p.faults.lastEnd, p.faults.lastUntil())
	back := from + reconnect
	if sight.Sees() {
		back = min(back, sight.Since())
	}
	from = max(from, back)
	timeouts := p.world.Timeouts
	deadline := from + timeouts.Settle + p.lostToLoad(from)
	// An operator in a hot loop is not slow, and nor is a trigger worth a long wait to a search.
	if timeouts.IsPromised(target.SettleTimeout) || p.world.Writes.Races(p.recorder.Now()) || p.Hasty && p.awaited != nil {
		return deadline
	}
	return max(deadline, max(from, p.progress.last)+timeouts.Settle+timeouts.Slack(target.SettleTimeout))
}

// lostToLoad is how long a slow API server has kept the operator waiting since then. One that races has only itself to blame.
func (p *player) lostToLoad(since time.Duration) time.Duration {
	w := p.world
	if last := w.Writes.Last; p.Engine.IsVirtual() || last != nil && len(w.Writes.Like(last.Request)) > racing {
		return 0
	}
	return w.Sight.Lost(w.Timeouts.Settle, since, p.recorder.Now())
}

// untilDeadline is until with the deadline of a wait that begins now, and records the outcome.
func (p *player) untilDeadline(outcome trace.Outcome, done func() bool) error {
	outcome.Since = p.recorder.Now()
	for !outcome.Met && p.recorder.Now() < p.deadline(outcome.Since) {
		var err error
		// The deadline comes nearer when the operator is back early from a back-off.
		if outcome.Met, err = p.until(min(p.recorder.Now()+p.world.Timeouts.Settle, p.deadline(outcome.Since)), done); err != nil {
			return err
		}
	}
	return p.conclude(outcome)
}

func (p *player) conclude(outcome trace.Outcome) error {
	if !outcome.Met {
		for _, step := range p.unplayed {
			outcome.Unplayed = append(outcome.Unplayed, step.String())
		}
	}
	p.recorder.Add(trace.Event{Actor: trace.ByScenario, Outcome: &outcome})
	p.drain()
	switch {
	case outcome.Met:
		return nil
	case outcome.Of == model.Settle && !p.world.Obstructed():
		return errUnsettled
	}
	return errMissed
}

// settle waits until the cluster has matched the spec, and the operator has watched it and kept still, for timeouts.quiet.
func (p *player) settle() error {
	w, outcome := p.world, trace.Outcome{Of: model.Settle, Since: p.recorder.Now()}
	matchedAt := time.Duration(-1)
	if p.Patient && w.AtRest() {
		// The cluster has matched since the last settle, and need not prove that all over again.
		matchedAt = 0
	}
	for {
		now, deadline := p.recorder.Now(), p.deadline(outcome.Since)+w.Timeouts.Quiet
		wake := deadline
		if !w.Matches() {
			matchedAt = -1
			// More time will not show members that cannot be found.
			if w.Ready() && w.UnknownShape() != nil {
				deadline = min(deadline, now-w.IdleFor(now)+w.Timeouts.Quiet)
				wake = deadline
			}
		} else {
			if matchedAt < 0 {
				matchedAt = now
			}
			calm := max(matchedAt, p.lastWork, min(w.Sight.Since(), deadline-w.Timeouts.Quiet)) + w.Timeouts.Quiet
			// A watch that never comes back is no mismatch, so in the end it is not waited for.
			outcome.Met = now >= calm && (w.Sight.Sees() || now >= deadline)
			if now < calm {
				wake = min(wake, calm)
			}
		}
		if outcome.Met || now >= deadline {
			return p.conclude(outcome)
		}
		events := p.recorder.Len()
		if _, err := p.until(wake, func() bool { return p.recorder.Len() > events }); err != nil {
			return err
		}
	}
}

func (p *player) settleNeighbour() error {
	return p.untilDeadline(trace.Outcome{Of: model.Neighbour}, p.world.NeighbourIsReady)
}

func (p *player) wait(length string) error {
	start, timeouts := p.recorder.Now(), p.world.Timeouts
	switch length {
	case scenarios.WaitQuiet:
		return p.allow(timeouts.Quiet, func() time.Duration { return max(start, min(p.lastWork, start+timeouts.Settle)) })
	case scenarios.WaitStatus:
		// The grace is for the fact to become visible, and the status for the operator to notice.
		return p.allow(timeouts.Status+timeouts.Grace, func() time.Duration { return start })
	}
	duration, err := time.ParseDuration(length)
	if err != nil {
		return fmt.Errorf("wait: %w", err)
	}
	_, err = p.until(start+duration, never)
	return err
}

// allow lets time pass until the operator has had an allowance of its own since a moment, which may move.
func (p *player) allow(allowance time.Duration, since func() time.Duration) error {
	for !p.world.Sight.Had(allowance, since(), p.recorder.Now()) {
		if _, err := p.until(max(since()+allowance, p.recorder.Now()+allowance/20), never); err != nil {
			return err
		}
	}
	return nil
}

// awaitSlowReaction holds the next step back while the run would fail on a default timeouts.status alone.
func (p *player) awaitSlowReaction() error {
	for p.world.IsSlowToReact(p.recorder.Now()) {
		if _, err := p.until(p.recorder.Now()+time.Second, func() bool { return !p.world.IsSlowToReact(p.recorder.Now()) }); err != nil {
			return err
		}
	}
	return nil
}

func never() bool { return false }

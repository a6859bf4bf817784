package play

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// trigger notices a state being entered, however briefly.
type trigger struct {
	holds         func() bool
	held, entered bool
}

func (p *player) newTrigger(await scenarios.Await) *trigger {
	t := &trigger{holds: func() bool { return p.condition(await.Condition) }}
	switch {
	case await.Member != nil:
		t.holds = func() bool { return p.world.At(*await.Member).Is(await.Is) }
	case await.Writes > 0:
		last, writes := p.world.Attempts.Last, 0
		t.holds = func() bool {
			if now := p.world.Attempts.Last; now != nil && now != last {
				last, writes = now, writes+1
			}
			return writes >= await.Writes
		}
	case await.Remote == "installing":
		t.holds = func() bool { return p.remotes.Installing(p.world.Header.Resource.Name) }
	case await.Remote == "called":
		t.holds = p.faults.remoteFired
	}
	t.held = t.holds()
	return t
}

func (t *trigger) observe() {
	if t != nil && !t.entered {
		holds := t.holds()
		t.held, t.entered = holds, holds && !t.held
	}
}

func (p *player) await(step scenarios.Step, t *trigger) error {
	if t == nil {
		t = p.newTrigger(*step.Await)
	}
	p.awaited = t
	defer func() { p.awaited = nil }()
	outcome, came := trace.Outcome{Of: model.Await, Condition: step.String()}, func() bool { return t.entered || t.holds() }
	if step.Await.Writes > 0 {
		return p.whileAtWork(outcome, came)
	}
	return p.untilDeadline(outcome, came)
}

// whileAtWork is untilDeadline, but gives up as soon as the operator has finished.
func (p *player) whileAtWork(outcome trace.Outcome, done func() bool) (err error) {
	outcome.Since = p.recorder.Now()
	for !outcome.Met && p.recorder.Now() < p.deadline(outcome.Since) {
		quiet := p.world.Timeouts.Quiet
		if p.recorder.Now() >= max(outcome.Since, p.lastWork, p.faults.lastUntil())+quiet && p.world.Sight.Sees() && p.world.Matches() {
			break
		}
		if outcome.Met, err = p.until(min(p.recorder.Now()+quiet, p.deadline(outcome.Since)), done); err != nil {
			return err
		}
	}
	return p.conclude(outcome)
}

func (p *player) expect(condition string) error {
	return p.untilDeadline(trace.Outcome{Of: model.Expect, Condition: condition}, func() bool { return p.condition(condition) })
}

func (p *player) condition(source string) bool {
	holds, err := expr.Scenario.Holds(source, p.world.AllVars())
	p.fail(err)
	return holds
}

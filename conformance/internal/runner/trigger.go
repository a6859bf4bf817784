package runner

import (
	"time"

	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// trigger notices a state being entered, however briefly.
type trigger struct {
	holds         func() bool
	held, entered bool
}

func (w *waiter) newTrigger(step scenarios.Step) *trigger {
	await := step.Await
	s, t := w.loop.State, &trigger{holds: func() bool { return w.holds(await.Condition) }}
	switch {
	case await.Member != nil:
		at := w.faults.Address(step)
		t.holds = func() bool { return at.Member().Is(await.Is) }
	case await.Writes > 0:
		last, writes := s.Writes.Attempts.Last, 0
		t.holds = func() bool {
			if now := s.Writes.Attempts.Last; now != nil && now != last {
				last, writes = now, writes+1
			}
			return writes >= await.Writes
		}
	case await.Remote == "installing":
		t.holds = func() bool { return w.remotes.Installing(s.Header.Resource.Name) }
	case await.Remote == "called":
		t.holds = w.faults.RemoteFired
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

func (w *waiter) await(step scenarios.Step) error {
	if w.trigger == nil {
		w.trigger = w.newTrigger(step)
	}
	s, outcome := w.loop.State, trace.Outcome{Of: model.Await, Condition: step.String()}
	came, quiet := func() bool { return w.trigger.entered || w.trigger.holds() }, s.Contract.Timeouts.Quiet
	if step.Await.Writes == 0 {
		return w.until(outcome, came, s.Contract.Timeouts.Settle, nil)
	}
	// No more writes will come once the operator has finished.
	return w.until(outcome, came, quiet, func(since time.Duration) bool {
		return w.loop.Now() >= max(since, w.lastWork, w.faults.PlannedEnd())+quiet && s.Visibility.Sees() &&
			convergence.Matches(s)
	})
}

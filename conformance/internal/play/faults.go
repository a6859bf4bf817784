package play

import (
	"errors"
	"slices"
	"time"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// fault is an active fault or hold.
type fault struct {
	trace.Fault
	fired bool
	// after is how many calls it lets through first, and times how often it then strikes; 0 is until it ends.
	after, times int
	// until is when it ends by itself; 0 if it does not.
	until time.Duration
	// shows reports whether the world shows that it has taken effect; nil if it says so itself.
	shows func() bool
	// apply adds it to the faults of the member with that ordinal, if it strikes that one.
	apply func(ordinal int, to *clusters.Faults)
	undo  func() error
	// applied lets a call that it strikes reach the member.
	applied bool
}

type faults struct {
	active []*fault
	armed  int
	// lastEnd is when one last ended, or used up one of its times.
	lastEnd time.Duration
}

func (fs *faults) lastUntil() time.Duration {
	var last time.Duration
	for _, f := range fs.active {
		last = max(last, f.until)
	}
	return last
}

func (fs *faults) remoteFired() bool {
	return slices.ContainsFunc(fs.active, func(f *fault) bool { return f.Kind == "remote" && f.fired })
}

// arm records a new fault, which lasts until heal or for length.
func (p *player) arm(step scenarios.Step, about trace.Fault, length time.Duration) *fault {
	p.faults.armed++
	about.ID, about.Kind, about.Text = p.faults.armed, step.Name(), step.String()
	f := &fault{Fault: about, undo: func() error { return nil }}
	p.faults.active = append(p.faults.active, f)
	p.report(f, trace.Armed)
	if length > 0 {
		f.until = p.recorder.Now() + length
		p.Engine.After(length, func() { p.between(func() error { return p.expire(f, f.until) }) })
	}
	return f
}

// expire ends a fault whose time was up at due, unless a slow operator needs it for a little longer.
func (p *player) expire(f *fault, due time.Duration) error {
	const recheck = 250 * time.Millisecond
	now := p.recorder.Now()
	if !slices.Contains(p.faults.active, f) || !p.awaitsOperator(f, due) && !p.world.IsSlowToReact(now) {
		return p.end(f)
	}
	f.until = now + recheck
	p.Engine.After(recheck, func() { p.between(func() error { return p.expire(f, due) }) })
	return nil
}

// awaitsOperator reports whether a fault that should have ended at due may yet be met by an operator that sleeps or polls.
func (p *player) awaitsOperator(f *fault, due time.Duration) bool {
	return !f.fired && f.shows == nil && !p.Hasty && p.recorder.Now() < due+p.world.Timeouts.Slack(target.SettleTimeout)
}

func (p *player) fire(f *fault) {
	if !f.fired {
		f.fired = true
		p.report(f, trace.Fired)
	}
}

// strike fires a fault, and ends it if that was the last of its times.
func (p *player) strike(f *fault) {
	p.fire(f)
	if f.times > 0 {
		p.faults.lastEnd = p.recorder.Now()
	}
	if f.times--; f.times == 0 {
		p.fail(p.end(f))
	}
}

func (p *player) end(f *fault) error {
	i := slices.Index(p.faults.active, f)
	if i < 0 {
		return nil
	}
	p.faults.active = slices.Delete(p.faults.active, i, i+1)
	err := f.undo()
	p.faults.lastEnd = p.recorder.Now()
	p.report(f, trace.Ended)
	return err
}

func (p *player) report(f *fault, state trace.FaultState) {
	event := f.Fault
	event.State = state
	p.recorder.Add(trace.Event{Actor: trace.ByScenario, Fault: &event})
}

func (p *player) checkFired() {
	for _, f := range p.faults.active {
		if !f.fired && f.shows != nil && f.shows() {
			p.fire(f)
		}
	}
}

func (p *player) heal(which func(*fault) bool) error {
	p.drain()
	due := p.recorder.Now()
	met := func() bool {
		return !slices.ContainsFunc(p.faults.active, func(f *fault) bool { return which(f) && p.awaitsOperator(f, due) })
	}
	var err error
	if !met() {
		_, err = p.until(due+p.world.Timeouts.Slack(target.SettleTimeout), met)
	}
	for _, f := range slices.Clone(p.faults.active) {
		if which(f) {
			err = errors.Join(err, p.end(f))
		}
	}
	p.drain()
	return err
}

func (p *player) waitOutFaults() error {
	_, err := p.until(p.faults.lastUntil()+time.Hour, func() bool { return p.faults.lastUntil() == 0 })
	return err
}

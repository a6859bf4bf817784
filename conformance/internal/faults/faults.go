// Package faults injects the faults of a scenario, and ends them.
package faults

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/supervisor"
	"github.com/seatrial/seatrial/fakes/remote"
	memberfault "github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Injector holds the active faults of one run. Its methods that take a step each start that kind of fault.
type Injector struct {
	loop     *loop.Loop
	operator *supervisor.Supervisor
	options  Options
	active   []*fault
	armed    int
	// told has the faults that the cluster was last given, by pod.
	told map[string]memberfault.Member
	// lastEnd is when a fault last ended, or used up one of its times.
	lastEnd time.Duration
	reading reading
	// revisions are the resourceVersions at which the resource was made, changed or deleted.
	revisions []string
	// lastGeneration is the resource's UID and generation at the last of them.
	lastGeneration string
}

// Options say what else faults need to know of a run.
type Options struct {
	// Remotes is nil unless the target has remote clusters.
	Remotes *remote.Clusters
	// MaxSize is the most members that the scenario asks of the first group.
	MaxSize int
	// Hasty ends each fault on time, even if a slow operator has not met it.
	Hasty bool
}

type fault struct {
	trace.Fault
	fired bool
	// until is when it ends by itself; 0 if it does not.
	until time.Duration
	// after is how many calls it lets through first, and times how often it then strikes; 0 is until it ends.
	after, times int
	// failsCalls says that it strikes calls to members, and applied that those arrive all the same.
	failsCalls, applied bool
	// address is where it is aimed, and stuckTo the member that it stays with; nil while it follows the address.
	address model.Address
	stuckTo *model.Member
	// ofPrimary says that its step named the member by that role.
	ofPrimary bool
	// disturbs is what the cluster does to its members.
	disturbs memberfault.Member
	// shows reports whether the state shows that it has taken effect; nil if the fault says so itself.
	shows func() bool
	undo  func() error
	// observe takes each event, for a fault that goes on working; nil for the others.
	observe func(*trace.Event)
}

// New returns an Injector with no active fault.
func New(l *loop.Loop, operator *supervisor.Supervisor, options Options) *Injector {
	return &Injector{loop: l, operator: operator, options: options, reading: reading{}}
}

// Observe takes each event once it has been applied.
func (in *Injector) Observe(e *trace.Event) {
	in.reading.add(e)
	if e.Change != nil && e.Cluster == trace.Main && in.loop.State.Resource.Is(e.Change.Object) {
		// A new generation marks each change of the spec, and the acceptance of a delete.
		obj := e.Change.Object
		if generation := fmt.Sprint(obj.GetUID(), obj.GetGeneration()); generation != in.lastGeneration {
			in.lastGeneration, in.revisions = generation, append(in.revisions, obj.GetResourceVersion())
		}
	}
	in.checkFired()
	for _, f := range in.active {
		if f.observe != nil {
			f.observe(e)
		}
	}
	if e.Change != nil || e.Call != nil {
		in.followMembers()
	}
}

// Active reports whether there is a fault that has not ended.
func (in *Injector) Active() bool { return len(in.active) > 0 }

// PlannedEnd is when the last of the active faults will end by itself; 0 if none will.
func (in *Injector) PlannedEnd() (last time.Duration) {
	for _, f := range in.active {
		last = max(last, f.until)
	}
	return last
}

// LastEnd is the latest time at which a fault has ended, or will by itself.
func (in *Injector) LastEnd() time.Duration { return max(in.lastEnd, in.PlannedEnd()) }

// RemoteFired reports whether an active fault of the remote cluster has taken effect.
func (in *Injector) RemoteFired() bool {
	return slices.ContainsFunc(in.active, func(f *fault) bool { return f.Traits.RemoteOnly && f.fired })
}

// Once records a fault that is over as soon as its work is done. The work calls fire if it has had an effect.
func (in *Injector) Once(step scenarios.Step, work func(fire func()) error) error {
	f := in.arm(step, 0)
	err := work(func() { in.fire(f) })
	return errors.Join(err, in.end(f))
}

// arm records a new fault, which lasts until a heal or for length. Each edit changes what the trace says of it.
func (in *Injector) arm(step scenarios.Step, length time.Duration, edits ...func(*trace.Fault)) *fault {
	in.armed++
	t := step.Traits()
	f := &fault{disturbs: t.Disturbs, undo: func() error { return nil }, Fault: trace.Fault{
		ID: in.armed, Kind: step.Name(), Text: step.String(), Variant: t.Variant, Traits: t.Fault, Counted: t.Counted,
	}}
	// A delete is over at once, so no heal needs to know its member.
	if t.Member != nil && step.DeleteMemberObject == nil {
		f.address, f.ofPrimary = in.Address(step), *t.Member == scenarios.Primary
		if f.Member = new(f.address.Index); f.address.Group != nil {
			f.Group = f.address.Group.Name
		}
		// A hold waits for whichever member the operator picks.
		if t.Class != scenarios.Timing && step.MemberErrors == nil {
			f.stick()
		}
	}
	for _, edit := range edits {
		edit(&f.Fault)
	}
	in.active = append(in.active, f)
	in.report(f, trace.Armed)
	if length > 0 {
		in.expireAfter(length, f, in.loop.Now()+length)
	}
	return f
}

// expireAfter ends a fault whose time is up at due, unless a slow operator needs it for a little longer.
func (in *Injector) expireAfter(delay time.Duration, f *fault, due time.Duration) {
	const recheck = 250 * time.Millisecond
	f.until = in.loop.Now() + delay
	in.loop.After(delay, func() error {
		if !slices.Contains(in.active, f) ||
			!in.awaitsOperator(f, due) && !convergence.IsSlowToReact(in.loop.State, in.loop.Now()) {
			return in.end(f)
		}
		in.expireAfter(recheck, f, due)
		return nil
	})
}

// awaitsOperator reports whether a fault that should have ended at due may yet be met by an operator that sleeps or
// polls.
func (in *Injector) awaitsOperator(f *fault, due time.Duration) bool {
	return !f.fired && f.shows == nil && !in.options.Hasty && in.loop.Now() < due+in.slack()
}

func (in *Injector) slack() time.Duration {
	return in.loop.State.Contract.Timeouts.Slack(contract.SettleTimeout)
}

func (in *Injector) fire(f *fault) {
	if !f.fired {
		f.fired = true
		f.stick()
		in.report(f, trace.Fired)
	}
}

func (in *Injector) checkFired() {
	for _, f := range in.active {
		if !f.fired && f.shows != nil && f.shows() {
			in.fire(f)
		}
	}
}

// strike fires a fault, and ends it if that was the last of its times.
func (in *Injector) strike(f *fault) {
	if in.fire(f); f.times > 0 {
		in.lastEnd = in.loop.Now()
	}
	if f.times--; f.times == 0 {
		in.loop.Fail(in.end(f))
	}
}

func (in *Injector) end(f *fault) error {
	i := slices.Index(in.active, f)
	if i < 0 {
		return nil
	}
	in.active = slices.Delete(in.active, i, i+1)
	err := f.undo()
	in.lastEnd = in.loop.Now()
	in.report(f, trace.Ended)
	return err
}

func (in *Injector) report(f *fault, state trace.FaultState) {
	event := f.Fault
	event.State = state
	in.loop.Recorder.Add(trace.Event{Actor: trace.ByScenario, Fault: &event})
}

// HealLasting ends the faults that do not end by firing often enough.
func (in *Injector) HealLasting() error { return in.heal(func(f *fault) bool { return !f.Counted }) }

func (in *Injector) heal(which func(*fault) bool) (err error) {
	in.loop.Drain()
	due := in.loop.Now()
	met := func() bool {
		return !slices.ContainsFunc(in.active, func(f *fault) bool { return which(f) && in.awaitsOperator(f, due) })
	}
	if !met() {
		_, err = in.loop.Until(due+in.slack(), met)
	}
	for _, f := range slices.Clone(in.active) {
		// A drain is a demand on the operator, and a heal does not take it back.
		if which(f) && !f.Traits.Evicts {
			err = errors.Join(err, in.end(f))
		}
	}
	in.loop.Drain()
	return err
}

package play

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// disturbOperator starts a fault that stands between the operator and what it works on.
func (p *player) disturbOperator(step scenarios.Step) error {
	switch {
	case step.APIOutage != nil:
		p.inject(p.arm(step, trace.Fault{}, step.APIOutage.For), proxy.Fault{Effect: proxy.Outage})
	case step.APIError != nil:
		return p.failRequests(step)
	case step.WatchLag != nil:
		// An operator that only polls has no cache to trail, and so has passed this test.
		if lag := step.WatchLag; !p.reading.onlyPolls(p.plural(lag.Resource), p.world.HasSettled()) {
			p.inject(p.arm(step, trace.Fault{}, lag.For), proxy.Fault{Effect: proxy.Lag, Resource: p.plural(lag.Resource), Delay: lag.By})
		}
	case step.MemberErrors != nil:
		e := step.MemberErrors
		f := p.arm(step, trace.Fault{Member: e.Member, Counted: e.Times > 0}, e.For)
		f.after, f.times, f.applied = e.After, e.Times, e.Applied
	case step.CrashOperator != nil:
		p.crashOperator(step)
	case step.APIRestart != nil:
		f := p.arm(step, trace.Fault{}, 0)
		p.fire(f)
		return errors.Join(p.space.RestartAPI(p.ctx), p.end(f))
	case step.Pause != nil:
		f := p.arm(step, trace.Fault{}, step.Pause.For)
		f.undo = func() error { return p.space.PauseController(p.ctx, false) }
		p.fire(f)
		return p.space.PauseController(p.ctx, true)
	default:
		return errors.New("the step is empty")
	}
	return nil
}

func (p *player) failRequests(step scenarios.Step) error {
	e := step.APIError
	fault := proxy.Fault{Effect: proxy.Refuse, Verb: e.Verb, Resource: p.plural(e.Resource), Code: cmp.Or(e.Code, http.StatusInternalServerError), After: e.After}
	if e.Applied {
		fault.Effect = proxy.LoseAnswer
	}
	f := p.arm(step, trace.Fault{Counted: e.Times > 0}, e.For)
	f.times = e.Times
	if e.Cluster == trace.Remote {
		return p.injectRemote(f, fault)
	}
	p.inject(f, fault)
	return nil
}

// inject hands a fault to the proxy.
func (p *player) inject(f *fault, fault proxy.Fault) {
	fault.Fired = func() { p.strike(f) }
	end := p.proxy.Inject(fault)
	f.undo = func() error { end(); return nil }
}

func (p *player) injectRemote(f *fault, fault proxy.Fault) error {
	fault.Fired = func() { p.strike(f) }
	end, err := p.remotes.Inject(p.world.Header.Resource.Name, fault)
	if err == nil {
		f.undo = func() error { end(); return nil }
	}
	return err
}

// failsCall reports whether a fault strikes the operator's call to the member with that ordinal, and whether the call arrives all the same.
func (p *player) failsCall(ordinal int) (struck, applied bool) {
	for _, f := range slices.Clone(p.faults.active) {
		switch {
		case f.Kind != "member-errors" || f.Member != nil && *f.Member != ordinal:
		case f.after > 0:
			f.after--
		case !struck:
			struck, applied = true, f.applied
			p.strike(f)
		}
	}
	return struck, applied
}

// plural resolves the names by which a scenario picks the target's own kinds.
func (p *player) plural(resource string) string {
	switch manifests := p.Target.Manifests; resource {
	case scenarios.TheResource:
		return p.world.Header.Resource.Plural
	case scenarios.MemberObjects:
		return manifests.Plural(p.Target.Members.Object.Of("", "").Kind)
	case scenarios.TheMachines:
		return manifests.Plural(p.world.MachineKind())
	}
	return resource
}

func (p *player) crashOperator(step scenarios.Step) {
	f := p.arm(step, trace.Fault{Counted: true}, 0)
	crash := func() {
		p.fire(f)
		p.fail(p.end(f))
		p.killOperator(p.staleView(step))
	}
	writes := step.CrashOperator.AfterWrites
	if writes == 0 {
		crash()
		return
	}
	end := p.proxy.Inject(proxy.Fault{Effect: proxy.CountWrites, Fired: func() {
		if writes--; writes == 0 {
			crash()
		}
	}})
	f.undo = func() error { end(); return nil }
}

// staleView is nil unless the step asks for one. An operator that reads only
// what is current never gets it, and has passed the test, so it is a fault only once it is served.
func (p *player) staleView(step scenarios.Step) *proxy.StaleView {
	length := step.CrashOperator.StaleFor
	if length == 0 || len(p.revisions) < 2 {
		return nil
	}
	return &proxy.StaleView{
		Resource: p.world.Header.Resource.Plural, Revision: p.revisions[len(p.revisions)-2], For: length,
		Fired: func() { p.fire(p.arm(step, trace.Fault{Variant: "stale-view"}, length)) },
	}
}

func (p *player) disturbRemote(step scenarios.Step) error {
	name, is := p.world.Header.Resource.Name, step.Remote.Is
	f := p.arm(step, trace.Fault{Variant: is}, step.Remote.For)
	switch is {
	case "gone":
		p.fire(f)
		return errors.Join(p.remotes.Destroy(name), p.end(f))
	case "installing":
		f.shows = func() bool { return p.remotes.Installing(name) }
		f.undo = func() error { return p.remotes.Hold(name, false) }
		p.checkFired()
		return p.remotes.Hold(name, true)
	}
	effect := proxy.Outage
	if is == "slow" {
		effect = proxy.Stall
	}
	return p.injectRemote(f, proxy.Fault{Effect: effect})
}

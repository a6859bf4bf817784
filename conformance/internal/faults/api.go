package faults

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// APIOutage refuses all of the operator's requests.
func (in *Injector) APIOutage(step scenarios.Step) error {
	return in.inject(in.arm(step, step.APIOutage.For), trace.Main, proxy.Fault{Effect: proxy.Outage})
}

// APIError fails some of the operator's requests.
func (in *Injector) APIError(step scenarios.Step) error {
	e := step.APIError
	effect := proxy.Fault{
		Effect: proxy.Refuse, Verb: e.Verb, Resource: in.plural(e.Resource), After: e.After,
		Code: cmp.Or(e.Code, http.StatusInternalServerError),
	}
	if e.Applied {
		effect.Effect = proxy.LoseAnswer
	}
	f := in.arm(step, e.For)
	f.times = e.Times
	return in.inject(f, e.Cluster, effect)
}

// WatchLag delays the operator's watches. An operator that only polls has no cache to trail, and has passed the test.
func (in *Injector) WatchLag(step scenarios.Step) error {
	lag, resource := step.WatchLag, in.plural(step.WatchLag.Resource)
	if in.reading.onlyPolls(resource, in.loop.State.Period.Settled) {
		return nil
	}
	return in.inject(in.arm(step, lag.For), trace.Main, proxy.Fault{Effect: proxy.Lag, Resource: resource, Delay: lag.By})
}

// APIRestart stops the API server, and returns when it serves again.
func (in *Injector) APIRestart(step scenarios.Step) error {
	return in.Once(step, func(fire func()) error {
		fire()
		return in.loop.Session.RestartAPI(in.loop.Ctx)
	})
}

// Pause stops the StatefulSet controller.
func (in *Injector) Pause(step scenarios.Step) error {
	f := in.arm(step, step.Pause.For)
	f.undo = func() error { return in.loop.Session.PauseController(in.loop.Ctx, false) }
	in.fire(f)
	return in.loop.Session.PauseController(in.loop.Ctx, true)
}

// Remote disturbs the resource's remote cluster.
func (in *Injector) Remote(step scenarios.Step) error {
	remotes, name := in.options.Remotes, in.loop.State.Header.Resource.Name
	f := in.arm(step, step.Remote.For)
	switch step.Remote.Is {
	case "gone":
		in.fire(f)
		return errors.Join(remotes.Destroy(name), in.end(f))
	case "installing":
		f.shows = func() bool { return remotes.Installing(name) }
		f.undo = func() error { return remotes.Hold(name, false) }
		in.checkFired()
		return remotes.Hold(name, true)
	case "slow":
		return in.inject(f, trace.Remote, proxy.Fault{Effect: proxy.Stall})
	}
	return in.inject(f, trace.Remote, proxy.Fault{Effect: proxy.Outage})
}

// inject hands a fault to the proxy of a cluster.
func (in *Injector) inject(f *fault, cluster string, effect proxy.Fault) (err error) {
	if effect.Fired == nil {
		effect.Fired = func() { in.strike(f) }
	}
	var end func()
	if cluster != trace.Remote {
		end = in.operator.Proxy.Inject(effect)
	} else if end, err = in.options.Remotes.Inject(in.loop.State.Header.Resource.Name, effect); err != nil {
		return err
	}
	f.undo = func() error { end(); return nil }
	return nil
}

// plural resolves the names by which a scenario picks the target's own kinds.
func (in *Injector) plural(resource string) string {
	switch t, s := in.loop.Target, in.loop.State; resource {
	case scenarios.TheResource:
		return s.Header.Resource.Plural
	case scenarios.MemberObjects:
		return t.Manifests.Plural(t.Members.Object.Of("", "").Kind)
	case scenarios.TheMachines:
		return t.Manifests.Plural(s.Objects.MachineKind)
	}
	return resource
}

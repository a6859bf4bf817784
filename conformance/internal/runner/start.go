package runner

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/faults"
	"github.com/seatrial/seatrial/conformance/internal/gateway"
	"github.com/seatrial/seatrial/conformance/internal/inspect"
	"github.com/seatrial/seatrial/conformance/internal/supervisor"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/remote"
	"github.com/seatrial/seatrial/internal/imageref"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

func (o Options) callsWebhooks() bool {
	hasWebhooks := func(release target.Operator) bool { return len(release.Manifests.Webhooks) > 0 }
	return hasWebhooks(o.Target.Operator) || o.Previous != nil && hasWebhooks(o.Target.Operator.PreviousRelease())
}

func (r *Run) recorded(actor string, api kube.API) kube.API {
	if r.options.callsWebhooks() {
		api = awaitedAPI{API: api, engine: r.options.Engine}
	}
	return r.loop.Recorder.API(trace.Main, actor, api)
}

// openSession gets a namespace from the cluster, and begins the trace.
func (r *Run) openSession() (err error) {
	o, l := r.options, &r.loop
	run := clusters.Run{
		Engine: o.Engine, Seed: o.Seed, Members: o.Target.Members, Place: r.place, MayBeLost: r.mayBeLost,
		Needs: o.Scenario.Capabilities(), Sample: o.Target.Manifests.Resource, MaxSize: o.Scenario.MaxSize(),
		Broken: func(image string) bool {
			return o.Target.Upgrade != nil && imageref.HasVersion(image, o.Target.Upgrade.Broken)
		},
		Watch: l.Recorder.Watch(trace.Main), Journal: l.Recorder.Journal, Recorded: r.recorded, Fail: l.Fail,
	}
	run.Unschedulable = func(image string) bool { return r.editor != nil && r.editor.unschedulable && run.Broken(image) }
	if o.callsWebhooks() {
		// No webhook is configured before the Service is there.
		run.DialWebhook = func(context.Context, string, string) (net.Conn, error) { return r.operator.DialWebhooks() }
	}
	if l.Session, err = o.Cluster.Open(l.Ctx, run); err != nil {
		return err
	}
	header, err := o.header(l.Session.Namespace())
	if err := errors.Join(err, l.Recorder.Begin(header)); err != nil {
		return err
	}
	l.State, l.API = l.Recorder.State, r.recorded(trace.ByScenario, l.Session.API())
	if slices.ContainsFunc(o.Scenario.Steps, func(step scenarios.Step) bool { return step.CreateNeighbour != nil }) {
		r.neighbour, err = l.State.NewNeighbour()
	}
	return err
}

func (r *Run) place(pod string) (member.Place, bool) {
	place, ok := r.loop.State.Members.Place(pod)
	if !ok && r.neighbour != nil {
		return r.neighbour.Members.Place(pod)
	}
	return place, ok
}

func (r *Run) mayBeLost(pod string) bool {
	m := r.loop.State.Members.InPod(pod)
	return m != nil && slices.ContainsFunc(r.options.Scenario.Steps, func(step scenarios.Step) bool {
		if step.LoseNode == nil {
			return false
		}
		// Nobody has a role yet when the pods are placed, and the first member usually becomes the primary.
		if index := *step.Traits().Member; index <= scenarios.Primary {
			return (m.Index() == 0) == (index == scenarios.Primary)
		}
		return r.faults.Address(step) == m.Address()
	})
}

func (o Options) header(namespace string) (trace.Header, error) {
	promised, cluster, sample := o.Target.Contract, o.Cluster.Traits(), o.Target.Manifests.Resource
	if o.Engine.IsVirtual() {
		promised.Timeouts = promised.Timeouts.AtLeast(podWait, contract.PatientQuiet)
	}
	promised.Timeouts.Settle += cluster.PodDelay
	if !promised.Timeouts.IsPromised(contract.SettleTimeout) {
		promised.Timeouts.Settle += promised.Members.Startup
	}
	encoded, err := json.Marshal(promised)
	kind := kube.KindOf(sample)
	return trace.Header{
		Format: trace.Format, Scenario: o.Scenario.Name, Seed: o.Seed, Namespace: namespace, Promises: encoded,
		Cluster: cluster.Name, Kubernetes: cluster.Kubernetes, Controllers: cluster.Controllers,
		Members: cluster.Members, RealNodes: cluster.RealNodes,
		StandInEndpoints: !cluster.InMemory && !cluster.RealNodes,
		Inspected:        !cluster.Members && promised.Members.Inspect != nil, Unreachable: o.whyUnreachable(),
		Virtual: o.Engine.IsVirtual(), Patient: o.Patient, Undisturbed: o.Baseline, Creations: o.Creations,
		Resource: trace.Resource{
			APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Plural: o.Target.Manifests.Plural(kind),
			Name: sample.GetName(),
		},
	}, err
}

// assemble joins the parts of the run.
func (r *Run) assemble() (err error) {
	o, l := r.options, &r.loop
	if r.client, err = newClientRoutes(l); err != nil {
		return err
	}
	if r.gateway, err = gateway.New(l); err != nil {
		return err
	}
	r.inspector = inspect.Start(l)
	r.operator = supervisor.New(l, o.Cluster.Traits(), r.gateway, r.inspector, &r.log)
	if o.Target.Remote != nil {
		r.remotes = remote.New(l.Ctx, remote.Options{
			Spec: *o.Target.Remote, Kinds: o.RemoteKinds, Engine: o.Engine, Seed: o.Seed, Listen: r.listenForOperator(),
			Main: r.recorded("installer", l.Session.API()), Namespace: l.Session.Namespace(),
			Observe: r.observeRemote, Fail: l.Fail,
		})
	}
	r.faults = faults.New(l, r.operator, faults.Options{Remotes: r.remotes, MaxSize: o.Scenario.MaxSize(), Hasty: o.Hasty})
	r.gateway.Remotes, r.gateway.Strike = r.remotes, r.faults.StrikeCall
	r.waiter = &waiter{loop: l, faults: r.faults, remotes: r.remotes, hasty: o.Hasty, neighbour: r.neighbour, inspector: r.inspector}
	r.editor = &editor{loop: l, faults: r.faults, admission: admission{l, r.operator, r.waiter, &r.log}}
	return nil
}

func (r *Run) observeRemote(name string) remote.Observer {
	recorder, cluster := r.loop.Recorder, trace.Remote
	if name != r.loop.State.Header.Resource.Name {
		cluster += "-" + name
	}
	return remote.Observer{
		Watch: recorder.Watch(cluster), Request: recorder.Requests(cluster), Secret: recorder.Secrets.Add,
		Recorded: func(api kube.API) kube.API { return recorder.API(cluster, trace.ByScenario, api) },
	}
}

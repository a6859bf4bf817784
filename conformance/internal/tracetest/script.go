// Package tracetest writes traces step by step, for tests. Its operator runs a Broker
// named mq, which shares no kind or name with the reference. Nothing happens
// by itself: a script is the API server, the controllers and the members too.
package tracetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Tick is the time between two events.
const Tick = time.Millisecond

// The target's timeouts.
const (
	Grace  = time.Second
	Quiet  = 2 * time.Second
	Status = 5 * time.Second
)

// Script is a trace in the making.
type Script struct {
	// Promises may be changed at any time.
	Promises contract.Contract
	// OwnImages says that the members do not report what happens inside the database.
	OwnImages bool
	// These go into the trace's header.
	Unreachable      string
	StandInEndpoints bool
	Creations        []trace.Creation
	// Kubernetes has no name, as on a real cluster.
	Scenario, Operator, Kubernetes Actor

	events  []trace.Event
	now     time.Duration
	objects map[string]*unstructured.Unstructured
	serial  int
	faults  []trace.Fault
	blamed  int
}

// New returns a script in which the operator has started, and watches its resource.
func New() *Script {
	s := &Script{objects: map[string]*unstructured.Unstructured{}, blamed: -1, Promises: contract.Contract{
		Replicas: "spec.pools[0].size",
		Ready:    "resource.status.seen == resource.metadata.generation && resource.status.healthy",
		Features: []scenarios.Feature{scenarios.ScaleIn, scenarios.RollingUpdate},
		Upgrade:  &contract.Upgrade{Path: "spec.version", Next: "v2", Broken: "bad"},
		Volumes:  contract.Volumes{Scaled: contract.Retain, Deleted: contract.Retain},
		Budget:   1,
		Timeouts: contract.Timeouts{Settle: 30 * time.Second, Quiet: Quiet, Status: Status, Grace: Grace,
			Promised: []string{contract.SettleTimeout, contract.QuietTimeout, contract.StatusTimeout}},
	}}
	s.Scenario, s.Operator, s.Kubernetes = Actor{s, trace.ByScenario}, Actor{s, trace.ByOperator}, Actor{s, ""}
	s.Process(trace.Started, "")
	s.Watch("brokers")
	return s
}

// Claims adds features to the target, with the keys that they need.
func (s *Script) Claims(features ...scenarios.Feature) {
	p := &s.Promises
	p.Features = append(p.Features, features...)
	if p.Has(scenarios.HasMemberObject) || p.Has(scenarios.Decommission) {
		p.Members.Object = &member.Object{APIVersion: apiVersion, Kind: "Peer", Name: "{pod}-peer"}
		p.Members.LeaveWhen = "object.spec.drain"
	}
	if p.Has(scenarios.JoinMarker) {
		p.Members.JoinMarker = "resource.status.growing"
	}
	if p.Has(scenarios.Machines) || p.Has(scenarios.SelfProtection) {
		p.Machines = &contract.Machines{Template: fmt.Appendf(nil, `{"apiVersion": %q, "kind": "Host"}`, apiVersion)}
	}
}

// DeletesVolumes makes the target promise that claims go with their member, and with the resource.
func (s *Script) DeletesVolumes() {
	s.Promises.Volumes = contract.Volumes{Scaled: contract.Delete, Deleted: contract.Delete}
}

// Trace is what has been written so far, and the event that Blame marked; nil if it marked none.
func (s *Script) Trace() (t *trace.Trace, blamed *trace.Event) {
	inspected := s.Promises.Members.Inspect != nil
	t = &trace.Trace{Events: s.events, Header: trace.Header{
		Format: trace.Format, Namespace: namespace, Promises: must(json.Marshal(s.Promises)),
		Members: !s.OwnImages && !inspected, Inspected: inspected, Unreachable: s.Unreachable,
		StandInEndpoints: s.StandInEndpoints,
		Resource:         trace.Resource{APIVersion: apiVersion, Kind: "Broker", Plural: "brokers", Name: "mq"},
		Creations:        s.Creations,
	}}
	if s.blamed >= 0 {
		blamed = &t.Events[s.blamed]
	}
	return t, blamed
}

// Blame marks the last event as the one at fault.
func (s *Script) Blame() { s.blamed = len(s.events) - 1 }

// BlameRequest marks the request behind the last change instead.
func (s *Script) BlameRequest() { s.blamed = len(s.events) - 2 }

// Add appends an event, which is in the main cluster unless it says otherwise.
func (s *Script) Add(e trace.Event) {
	s.now += Tick
	if e.At = s.now; e.Cluster == "" {
		e.Cluster = trace.Main
	}
	s.events = append(s.events, e)
}

// Wait lets time pass.
func (s *Script) Wait(d time.Duration) { s.now += d }

// Step begins a step of the scenario.
func (s *Script) Step(text string) {
	s.Add(trace.Event{Actor: trace.ByScenario, Step: &trace.Step{Text: text, GrowsVolumes: text == "change: grow-volume"}})
}

// Settle is a settle that succeeds. It panics if the runner would not have let it.
func (s *Script) Settle() {
	since := s.now
	s.Wait(Quiet)
	t, _ := s.Trace()
	state := must(model.New(t.Header))
	for i := range t.Events {
		state.Apply(&t.Events[i])
	}
	if d := cmp.Or(convergence.StuckDeletion(state), convergence.Leftover(state), convergence.Mismatch(state)); d != nil {
		panic("the script settles, but: " + d.Message)
	}
	s.Add(trace.Event{Actor: trace.ByScenario, Outcome: &trace.Outcome{Of: model.Settle, Met: true, Since: since}})
}

// GiveUp is a wait that fails at its deadline.
func (s *Script) GiveUp(of, condition string) {
	s.GiveUpAfter(of, condition, func() { s.Wait(s.Promises.Timeouts.Settle) })
}

// GiveUpAfter is a wait that fails once some things have happened.
func (s *Script) GiveUpAfter(of, condition string, meanwhile func()) {
	since := s.now
	meanwhile()
	s.Add(trace.Event{Actor: trace.ByScenario, Outcome: &trace.Outcome{Of: of, Condition: condition, Since: since}})
}

// Arm arms a fault that has yet to take effect.
func (s *Script) Arm(f trace.Fault) {
	f.ID, f.Text, f.Traits = len(s.events), f.Kind, traitsOf(f)
	f.Counted = f.Counted || f.Traits.Evicts
	s.faults = append(s.faults, f)
	s.report(f, trace.Armed)
}

// traitsOf finds the step that makes a fault.
func traitsOf(f trace.Fault) trace.FaultTraits {
	for _, step := range []scenarios.Step{
		{Hold: &scenarios.Hold{At: f.Variant}}, {NoRoom: &scenarios.NoRoom{}}, {KillPod: &scenarios.Member{}},
		{CrashLoop: &scenarios.MemberFault{}}, {LoseNode: &scenarios.MemberFault{}}, {Partition: &scenarios.MemberFault{}},
		{Remote: &scenarios.Remote{Is: f.Variant}}, scenarios.DrainAll(), {WatchLag: &scenarios.WatchLag{}},
	} {
		if step.Name() == f.Kind {
			return step.Traits().Fault
		}
	}
	return trace.FaultTraits{HindersOperator: true}
}

// Strike arms a fault that takes effect at once, on the member if one is given.
func (s *Script) Strike(kind string, ordinal ...int) {
	f := trace.Fault{Kind: kind}
	if len(ordinal) > 0 {
		f.Member = &ordinal[0]
	}
	s.Arm(f)
	s.report(s.faults[len(s.faults)-1], trace.Fired)
}

// Heal ends all faults.
func (s *Script) Heal() {
	for _, f := range s.faults {
		s.report(f, trace.Ended)
	}
	s.faults = nil
}

func (s *Script) report(f trace.Fault, state trace.FaultState) {
	f.State = state
	s.Add(trace.Event{Actor: trace.ByScenario, Fault: &f})
}

// Process is a start, an exit or a crash of the operator.
func (s *Script) Process(state trace.ProcessState, message string) {
	s.Add(trace.Event{Actor: trace.ByOperator, Process: &trace.Process{State: state, Message: message}})
}

// Request is a request of the operator's that changes nothing, and is answered after a while.
func (s *Script) Request(r trace.Request, takes time.Duration) {
	r.Sent = s.now + Tick
	s.Wait(takes)
	s.Add(trace.Event{Actor: trace.ByOperator, Request: &r})
}

// Watch opens one of the operator's watches.
func (s *Script) Watch(resource string) {
	s.Request(trace.Request{Verb: "watch", Resource: resource, Code: http.StatusOK}, 0)
}

// BreakWatch cuts one.
func (s *Script) BreakWatch(resource string) {
	s.Request(trace.Request{Verb: "watch", Resource: resource, Code: http.StatusOK, Broke: true}, 0)
}

// must panics at a mistake in a script.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Package probe reads from a run what a search or a certificate needs besides the verdict.
package probe

import (
	"io"
	"maps"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/internal/codecover"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Taps are what seatrial's own tools take from a run. Either may be nil.
type Taps struct {
	// Spool gets each event as it happens, so that a process that dies leaves its evidence.
	Spool io.Writer
	// Digest is filled in as far as its Detail asks.
	Digest *Digest
}

// Detail is how much of a trace a search wants to know.
type Detail int

// Each takes in the one before.
const (
	Nothing Detail = iota
	States
	Acts
)

// Digest is what a search needs of a trace. It is small enough to leave a worker with every run.
type Digest struct {
	Detail Detail
	// States are hashes of the situations in which something happened.
	States []uint64 `json:",omitempty"`
	Acts   []Act    `json:",omitempty"`
	// Injected says that a fault took effect, and GaveUp that a wait failed.
	Injected, GaveUp bool `json:",omitempty"`
	Edit             Edit `json:",omitzero"`
	// Code is what the run reached of the operator's, if that was built to tell.
	Code codecover.Reach `json:",omitzero"`
}

// The verbs of an Act that is no request to an API server.
const (
	Called  = "call"
	Changed = "change"
)

// Act is a request of the operator's, a call of its to a member, or a change that a watch would bring it.
type Act struct {
	// Step is the index of the scenario's step at the time; -1 before the first.
	Step                                int
	Verb, Resource, Subresource, Object string `json:",omitempty"`
	// Remote says that it went to the remote cluster, and Routine that it goes on for ever in a healthy operator.
	Remote, Routine bool `json:",omitempty"`
	// Landed says that the server took a write, and Idle that it changed nothing.
	Landed, Idle bool `json:",omitempty"`
}

// Writes reports whether the act is a request to change something.
func (a Act) Writes() bool {
	return a.Verb != Called && a.Verb != Changed && (&trace.Request{Verb: a.Verb}).Writes()
}

// Fill reads the trace of a scenario's steps. It does nothing to a nil Digest.
func (d *Digest) Fill(steps []scenarios.Step, t *trace.Trace) {
	if d != nil && d.Detail >= States {
		d.States = statesOf(steps, t)
		for _, e := range t.Events {
			d.Injected = d.Injected || e.Fault != nil && e.Fault.State == trace.Fired
			d.GaveUp = d.GaveUp || e.Outcome != nil && !e.Outcome.Met
		}
	}
	if d != nil && d.Detail >= Acts {
		d.Acts, d.Edit = actsOf(t), editOf(t)
	}
}

// situation holds what is unusual about each member.
type situation struct{ pods, members map[string]string }

func (s situation) apply(e *trace.Event) {
	if e.Member != nil && e.Member.Act != trace.Booted {
		s.members[e.Member.Pod] = string(e.Member.Act)
	}
	if e.Change == nil {
		return
	}
	switch pod, ok := e.Change.Object.(*corev1.Pod); {
	case !ok:
	case e.Change.Type == watch.Deleted:
		delete(s.pods, pod.Name)
	case kube.Terminating(pod):
		s.pods[pod.Name] = "terminating"
	case kube.PodReady(pod):
		s.pods[pod.Name] = "ready"
	default:
		s.pods[pod.Name] = string(pod.Status.Phase)
	}
}

// sum leaves out which members are in each state, and how many.
func (s situation) sum() []string {
	var states []string
	for name, pod := range s.pods {
		if member := s.members[name]; member == string(trace.Joined) || member == string(trace.Founded) {
			states = append(states, pod)
		} else {
			states = append(states, pod+" "+member)
		}
	}
	slices.Sort(states)
	return slices.Compact(states)
}

func statesOf(steps []scenarios.Step, t *trace.Trace) []uint64 {
	var (
		now    = situation{pods: map[string]string{}, members: map[string]string{}}
		names  = Labels(steps)
		states = map[uint64]bool{}
		index  int
		phase  string
	)
	for i := range t.Events {
		switch e := &t.Events[i]; {
		case e.Step != nil && !e.Step.Implied:
			if steps[index].ChangesSpec() {
				states[Hash(phase, now.sum(), names[index])] = true
				phase = names[index]
			}
			index++
		case e.Fault != nil && e.Fault.State == trace.Fired:
			states[Hash(phase, now.sum(), e.Fault.Kind, e.Fault.Variant)] = true
		case e.Request != nil && e.Actor == trace.ByOperator && e.Request.Writes() && !e.Request.IsHousekeeping() &&
			!e.Request.Injected:
			states[Hash(phase, now.sum(), e.Request.Verb, e.Request.Resource, e.Request.Subresource, e.Request.Code)] = true
		default:
			now.apply(e)
		}
	}
	return slices.Sorted(maps.Keys(states))
}

func actsOf(t *trace.Trace) []Act {
	type version struct {
		uid      types.UID
		revision string
	}
	made, generated := map[version]bool{}, map[string]string{}
	for _, e := range t.Events {
		if e.Change != nil {
			obj := e.Change.Object
			made[version{obj.GetUID(), obj.GetResourceVersion()}] = e.Actor == trace.ByOperator
			generated[obj.GetName()] = obj.GetGenerateName()
		}
	}
	var acts []Act
	step := -1
	for _, e := range t.Events {
		switch r := e.Request; {
		case e.Step != nil:
			step++
		case e.Call != nil:
			acts = append(acts, Act{Step: step, Verb: Called, Object: e.Call.Method + " " + e.Call.Path})
		case e.Change != nil && e.Cluster == trace.Main:
			plural, _ := meta.UnsafeGuessKindToResource(kube.KindOf(e.Change.Object))
			if kube.KindOf(e.Change.Object).Kind == t.Header.Resource.Kind {
				plural.Resource = t.Header.Resource.Plural
			}
			acts = append(acts, Act{Step: step, Verb: Changed, Resource: plural.Resource})
		case r != nil && e.Actor == trace.ByOperator && !r.Broke && !r.Injected &&
			(e.Cluster == trace.Main || e.Cluster == trace.Remote):
			act := Act{
				Step: step, Verb: r.Verb, Resource: r.Resource, Subresource: r.Subresource, Object: r.Name,
				Remote: e.Cluster == trace.Remote, Routine: r.IsHousekeeping(), Landed: r.Writes() && r.Code > 0 &&
					r.Code < http.StatusBadRequest,
			}
			if prefix := generated[r.Name]; prefix != "" {
				act.Object = prefix
			}
			if written := (version{r.UID, r.ResourceVersion}); act.Landed && (r.Verb == "update" || r.Verb == "patch") {
				// A second answer with the same version is to a write that changed nothing.
				byOperator, seen := made[written]
				act.Idle, made[written] = seen && !byOperator, false
			}
			acts = append(acts, act)
		}
	}
	return acts
}

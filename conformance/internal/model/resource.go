package model

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Resource is the operator's custom resource, and what has been asked of it.
type Resource struct {
	// Object is nil while the resource does not exist.
	Object kube.Object
	// Deletion is the accepted delete; nil if there is none, or if the resource has been made again.
	Deletion *trace.Event
	// Orphaned says that the delete leaves the children.
	Orphaned bool
	// Created is the first creation of a resource of its name; nil before.
	Created *trace.Event
	// Grown says that the scenario has asked for larger volumes.
	Grown bool
	// Retraction is the write that took back "ready" while every member was ready; nil if none has for this spec.
	Retraction *trace.Event
	// OverstatedSince is since when it has said ready while a wanted member was not; nil if it does not now.
	OverstatedSince *time.Duration

	state *State
	// ready caches the value of Ready.
	ready *bool
	// resizing says that the present step asks for a size.
	resizing bool
	// creation is the operator's last request that created the resource.
	creation *trace.Event
}

// Ref names the resource.
func (r *Resource) Ref() kube.Ref {
	h := r.state.Header
	kind := schema.FromAPIVersionAndKind(h.Resource.APIVersion, h.Resource.Kind)
	return kube.Ref{Kind: kind, Namespace: h.Namespace, Name: h.Resource.Name}
}

// Is reports whether obj is the resource, or an earlier one of its name.
func (r *Resource) Is(obj kube.Object) bool {
	return obj.GetName() == r.state.Header.Resource.Name && kube.KindOf(obj).GroupKind() == r.Ref().Kind.GroupKind()
}

// Lives reports whether the resource exists, and has not been deleted.
func (r *Resource) Lives() bool { return r.Object != nil && r.Deletion == nil }

// DesiredSize is how many members the scenario last asked for, in all groups.
func (r *Resource) DesiredSize() (n int) {
	for _, g := range r.state.Members.Groups {
		n += g.Desired.Size()
	}
	return n
}

// MayHaveSeenZero reports whether a write that was sent then may rest on a spec that shuts the cluster down: one that
// asks for no members in the first group.
func (r *Resource) MayHaveSeenZero(sent time.Duration) bool {
	return !r.state.Members.Groups[0].Desired.KnownToWant(0, sent)
}

// Refused reports whether the spec asks for a smaller size, which the operator is declared to turn down.
func (r *Resource) Refused() bool {
	return slices.ContainsFunc(r.state.Members.Groups, func(g *Group) bool { return g.Desired.Refused })
}

// Overwritten reports whether the operator has taken a size of the scenario's out of the spec.
func (r *Resource) Overwritten() bool {
	return slices.ContainsFunc(r.state.Members.Groups, func(g *Group) bool { return g.Desired.Overwrite != nil })
}

// Version is the value of the target's upgrade.path; nil if there is none.
func (r *Resource) Version() any {
	if upgrade := r.state.Contract.Upgrade; upgrade != nil {
		return field(r.Object, upgrade.Path)
	}
	return nil
}

// Ready is the value of the target's ready.
func (r *Resource) Ready() bool {
	if s := r.state; r.ready == nil {
		r.ready = new(r.Object != nil && s.Holds(expr.Resource.Holds(s.Contract.Ready, s.Vars())))
	}
	return *r.ready
}

// Revival is the request with which the operator itself made the present resource; nil if the scenario did.
func (r *Resource) Revival() *trace.Event {
	if r.creation != nil && r.Object != nil && r.Object.GetUID() == r.creation.Request.UID {
		return r.creation
	}
	return nil
}

func field(obj kube.Object, path string) any {
	if obj == nil {
		return nil
	}
	fields, _ := kube.Fields(obj) // it came from JSON
	return fieldpath.Get(fields, path)
}

func (r *Resource) applyStep(step *trace.Step) {
	if r.resizing = step.Resizes; !step.GrowsVolumes || r.Grown {
		return
	}
	r.Grown, r.state.Period.Outgrown = true, map[types.UID]int64{}
	for _, m := range r.state.Members.All() {
		for _, claim := range m.Claims() {
			r.state.Period.Outgrown[claim.UID] = claim.Spec.Resources.Requests.Storage().Value()
		}
	}
}

// applyRequest notes who wrote to the resource, since during a run a change has no author yet.
func (r *Resource) applyRequest(e *trace.Event) {
	request, header := e.Request, r.state.Header.Resource
	switch {
	case e.Cluster != trace.Main:
	case e.Actor != trace.ByOperator:
		for _, g := range r.state.Members.Groups {
			g.Desired.applyRequest(e)
		}
		r.state.Members.recount(e)
	case creates(request) && request.Resource == header.Plural && request.Name == header.Name:
		r.creation = e
	}
}

func (r *Resource) applyChange(e *trace.Event, before kube.Object) {
	s, obj := r.state, e.Change.Object
	if before == nil && r.Deletion != nil {
		r.forgetPredecessor()
	}
	wasReady := r.Ready()
	r.Object, r.ready, r.Created = obj, nil, cmp.Or(r.Created, e)
	if r.Deletion == nil && (e.Change.Type == watch.Deleted || kube.Terminating(obj)) {
		r.Deletion, r.Orphaned = e, orphans(obj)
		for _, m := range s.Members.All() {
			m.Lasted = m.InService() && m.KnownWanted(e.At)
		}
	}
	if e.Change.Type == watch.Deleted {
		r.Object = nil
	}
	newSpec := before == nil || obj.GetGeneration() != before.GetGeneration()
	// The operator cannot give itself a reason to restart members.
	if before == nil || e.Actor == trace.ByScenario || e.Actor != trace.ByOperator && newSpec {
		s.Period.SpecChanged = true
	}
	if before != nil && r.Deletion == nil && !reflect.DeepEqual(r.Version(), s.Period.Version) {
		s.Period.Upgraded = true
	}
	if before != nil && e.Actor == trace.ByScenario && !r.resizing && r.Deletion == nil {
		s.Period.Reconfigured = true
	}
	switch {
	case newSpec || r.Ready():
		r.Retraction = nil
	case wasReady && s.Members.ReadyCount() >= r.DesiredSize():
		r.Retraction = e
	}
}

// forgetPredecessor forgets an earlier resource of the same name, but for what its volumes remember.
func (r *Resource) forgetPredecessor() {
	s := r.state
	s.Members.forgetResource(r.Orphaned)
	s.Faults.Permanent, s.Period.Settled, s.Period.Deleted = false, false, nil
	*r = Resource{state: s, Created: r.Created, creation: r.creation, resizing: r.resizing}
}

func (r *Resource) trackOverstatement() {
	switch {
	case !r.state.ReadyIsOperators || r.Deletion != nil || r.Overwritten() || !r.Ready() ||
		r.state.Members.ReadyCount() >= r.DesiredSize():
		r.OverstatedSince = nil
	case r.OverstatedSince == nil:
		r.OverstatedSince = new(r.state.Now)
	}
}

package model

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// Refused says that the spec asks for a smaller size, which the operator is declared to turn down.
	Refused bool
	// Grown says that the scenario has asked for larger volumes.
	Grown bool
	// Overwrite is the write that took the scenario's size out of the spec; nil while the spec has that size.
	Overwrite *trace.Event
	// Retraction is the write that took back "ready" while every member was ready; nil if none has for this spec.
	Retraction *trace.Event
	// OverstatedSince is since when it has said ready while a wanted member was not; nil if it does not now.
	OverstatedSince *time.Duration

	state *State
	// sizes has an entry for each change of the desired size, which is 0 once the resource is deleted.
	sizes []size
	// ready caches the value of Ready.
	ready *bool
	// resizing says that the present step asks for a size.
	resizing bool
	// pending is the resourceVersion of a write of the scenario's that the watch has not shown yet; 0 if there is none.
	pending uint64
	// creation is the operator's last request that created the resource.
	creation *trace.Event
}

type size struct {
	since time.Duration
	n     int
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

// DesiredSize is the size that the scenario last asked for.
func (r *Resource) DesiredSize() int {
	if len(r.sizes) == 0 {
		return 0
	}
	return r.sizes[len(r.sizes)-1].n
}

// Wants reports whether the desired size is above rank, and since when the answer has been so.
func (r *Resource) Wants(rank int) (wanted bool, since time.Duration) {
	wanted = rank < r.DesiredSize()
	for _, s := range slices.Backward(r.sizes) {
		if rank < s.n != wanted {
			break
		}
		since = s.since
	}
	return wanted, since
}

// WantedBefore reports whether the desired size was above rank at some time before a moment.
func (r *Resource) WantedBefore(rank int, moment time.Duration) bool {
	return slices.ContainsFunc(r.sizes, func(s size) bool { return s.since < moment && s.n > rank })
}

// MayHaveSeenZero reports whether a write that was sent then may rest on a spec that asked for no members.
func (r *Resource) MayHaveSeenZero(sent time.Duration) bool {
	wanted, since := r.Wants(0)
	return !wanted || since != r.sizes[0].since && !r.state.Visibility.CouldHaveObserved(since, sent)
}

// SpecSize is the size that stands in the spec, whoever wrote it.
func (r *Resource) SpecSize() int {
	if r.Deletion != nil {
		return 0
	}
	return sizeIn(r.Object, r.state.Contract.Replicas)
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

func sizeIn(obj kube.Object, path string) int {
	n, _ := field(obj, path).(int64)
	return max(0, int(n))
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
	switch revision, _ := strconv.ParseUint(request.ResourceVersion, 10, 64); {
	case e.Cluster != trace.Main:
	case e.Actor == trace.ByOperator:
		if creates(request) && request.Resource == header.Plural && request.Name == header.Name {
			r.creation = e
		}
	case r.Object == nil || request.UID != r.Object.GetUID():
	case revision > kube.Revision(r.Object):
		r.pending = revision
	case revision != 0 && r.resizing:
		// The watch was quicker than the answer, or the spec had that size already.
		r.adoptSize(e.At)
	}
}

func (r *Resource) applyChange(e *trace.Event, before kube.Object) {
	s, obj := r.state, e.Change.Object
	if before == nil && r.Deletion != nil {
		r.forgetPredecessor()
	}
	wasReady, sizeBefore := r.Ready(), r.SpecSize()
	r.Object, r.ready = obj, nil
	if r.Deletion == nil && (e.Change.Type == watch.Deleted || kube.Terminating(obj)) {
		r.Deletion, r.Orphaned = e, slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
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
	byScenario := e.Actor == trace.ByScenario || r.pending != 0 && kube.Revision(obj) >= r.pending
	if byScenario {
		r.pending = 0
	}
	switch size := r.SpecSize(); {
	case before == nil, r.Deletion != nil, byScenario && (size != sizeBefore || r.resizing):
		r.adoptSize(e.At)
	case size == r.DesiredSize():
		r.Overwrite, r.Refused = nil, false
	case size != sizeBefore:
		r.Overwrite, r.Refused = e, false
	}
	switch {
	case newSpec || r.Ready():
		r.Retraction = nil
	case wasReady && s.Members.ReadyCount() >= r.DesiredSize():
		r.Retraction = e
	}
}

// adoptSize makes the size in the spec the desired one.
func (r *Resource) adoptSize(at time.Duration) {
	n, period := r.SpecSize(), &r.state.Period
	if r.Refused = r.state.Contract.RefusesShrink != nil && 0 < n && n < r.DesiredSize(); r.Refused {
		n = r.DesiredSize()
	}
	if len(r.sizes) == 0 || n != r.DesiredSize() {
		r.sizes = append(r.sizes, size{since: at, n: n})
	}
	r.Overwrite, r.ready, period.MaxSize = nil, nil, max(period.MaxSize, n)
}

// forgetPredecessor forgets an earlier resource of the same name, but for what its volumes remember.
func (r *Resource) forgetPredecessor() {
	s := r.state
	s.Members.forgetResource(r.Orphaned)
	s.Faults.Permanent, s.Period.Settled, s.Period.Deleted = false, false, nil
	*r = Resource{state: s, sizes: r.sizes, creation: r.creation, resizing: r.resizing}
}

func (r *Resource) trackOverstatement() {
	switch {
	case r.Deletion != nil || r.Overwrite != nil || !r.Ready() || r.state.Members.ReadyCount() >= r.DesiredSize():
		r.OverstatedSince = nil
	case r.OverstatedSince == nil:
		r.OverstatedSince = new(r.state.Now)
	}
}

package model

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

type resourceState struct {
	object kube.Object
	// sizes has an entry for each change of the wanted size, which is 0 once the resource is deleted.
	sizes []size
	// deletion is the accepted delete of the newest resource; nil while it lives.
	deletion *trace.Event
	orphaned bool
	// refused says that the spec asks for a smaller size, which the operator is declared to turn down.
	refused bool
	// grown says that the scenario has asked for larger volumes.
	grown, remoteGone bool
	ready             *bool
	// asked is the resourceVersion of a write of the scenario's that the watch has not shown yet; 0 if there is none.
	asked uint64
	// overwrite is the write that took the scenario's size out of the spec; nil while the spec has that size.
	overwrite *trace.Event
	// retraction is the write that took back "ready" though every member was; nil if none has since the last change of the spec.
	retraction *trace.Event
	markings   []marking
}

type size struct {
	since time.Duration
	n     int
}

// Resource is the operator's resource; nil if it does not exist.
func (w *World) Resource() kube.Object { return w.resource.object }

// ResourceRef names the operator's resource.
func (w *World) ResourceRef() kube.Ref {
	r := w.Header.Resource
	return kube.Ref{Kind: schema.FromAPIVersionAndKind(r.APIVersion, r.Kind), Namespace: w.Header.Namespace, Name: r.Name}
}

// IsResource reports whether obj is the operator's resource, or an earlier one of its name.
func (w *World) IsResource(obj kube.Object) bool {
	return obj.GetName() == w.Header.Resource.Name && kube.KindOf(obj).GroupKind() == w.ResourceRef().Kind.GroupKind()
}

// Deletion is the accepted delete of the resource; nil if there is none, or if the resource has been made again.
func (w *World) Deletion() *trace.Event { return w.resource.deletion }

// Wanted is the size that the newest spec asks for.
func (w *World) Wanted() int {
	if len(w.resource.sizes) == 0 {
		return 0
	}
	return w.resource.sizes[len(w.resource.sizes)-1].n
}

// WhyWanted words the reason for which the members are wanted.
func (w *World) WhyWanted() string {
	if w.resource.refused {
		return "the target says that the operator refuses to shrink"
	}
	return fmt.Sprintf("the spec asks for %d members", w.Wanted())
}

// WantedSince is since when the spec has asked for more than rank members, or since when it has not.
func (w *World) WantedSince(rank int) (wanted bool, since time.Duration) {
	wanted = rank < w.Wanted()
	for _, s := range slices.Backward(w.resource.sizes) {
		if rank < s.n != wanted {
			break
		}
		since = s.since
	}
	return wanted, since
}

// MayHaveSeenZero reports whether a write sent then may rest on a spec that asked for no members.
func (w *World) MayHaveSeenZero(sent time.Duration) bool {
	wanted, since := w.WantedSince(0)
	return !wanted || since != w.resource.sizes[0].since && !w.Sight.Knew(since, sent)
}

func (w *World) applyResource(e *trace.Event, before kube.Object) {
	r, obj := &w.resource, e.Change.Object
	if before == nil {
		w.reincarnate()
	}
	wasReady, sizeBefore := w.Ready(), w.specSize()
	r.object, r.ready = obj, nil
	if r.deletion == nil && (e.Change.Type == watch.Deleted || kube.Terminating(obj)) {
		r.deletion, r.orphaned = e, slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
		for _, m := range w.members {
			m.Lasted = m.InRange() && m.Removal == nil && m.KnownWanted(e.At)
		}
	}
	if e.Change.Type == watch.Deleted {
		r.object = nil
	}
	// The operator cannot give itself a reason to restart members.
	if before == nil || e.Actor == trace.ByScenario || e.Actor != trace.ByOperator && obj.GetGeneration() != before.GetGeneration() {
		w.since.specChanged = true
	}
	if before != nil && r.deletion == nil && !reflect.DeepEqual(w.version(), w.since.version) {
		w.since.upgraded = true
	}
	byScenario := e.Actor == trace.ByScenario || r.asked != 0 && kube.Revision(obj) >= r.asked
	if byScenario {
		r.asked = 0
	}
	switch size := w.specSize(); {
	case before == nil, r.deletion != nil, byScenario && (size != sizeBefore || w.resizing):
		w.adoptSize(e.At)
	case size == w.Wanted():
		r.overwrite, r.refused = nil, false
	case size != sizeBefore:
		r.overwrite, r.refused = e, false
	}
	switch {
	case before == nil || obj.GetGeneration() != before.GetGeneration() || w.Ready():
		r.retraction = nil
	case wasReady && w.UnreadyMember() == "":
		r.retraction = e
	}
	w.trackMarker(e)
}

// applyScenarioWrite notes which version of the resource is the scenario's, since during a run a change has no author yet.
func (w *World) applyScenarioWrite(e *trace.Event) {
	r := &w.resource
	if r.object == nil || e.Cluster != trace.Main || e.Request.UID != r.object.GetUID() {
		return
	}
	switch revision, _ := strconv.ParseUint(e.Request.ResourceVersion, 10, 64); {
	case revision > kube.Revision(r.object):
		r.asked = revision
	case revision != 0 && w.resizing:
		// The watch was quicker than the answer, or the spec had that size already.
		w.adoptSize(e.At)
	}
}

// specSize is the size that stands in the spec, whoever wrote it.
func (w *World) specSize() int {
	if w.resource.deletion != nil {
		return 0
	}
	return toInt(w.field(w.Replicas))
}

// adoptSize makes the size in the spec the wanted one.
func (w *World) adoptSize(at time.Duration) {
	r, n := &w.resource, w.specSize()
	if r.refused = w.RefusesShrink != nil && 0 < n && n < w.Wanted(); r.refused {
		n = w.Wanted()
	}
	if len(r.sizes) == 0 || n != w.Wanted() {
		r.sizes = append(r.sizes, size{since: at, n: n})
	}
	r.overwrite, r.ready, w.since.mostWanted = nil, nil, max(w.since.mostWanted, n)
}

// EverWanted reports whether the spec has at some time asked for that many members.
func (w *World) EverWanted(n int) bool {
	return slices.ContainsFunc(w.resource.sizes, func(s size) bool { return s.n >= n })
}

// reincarnate forgets an earlier resource of the same name, but for what its volumes remember.
func (w *World) reincarnate() {
	if w.resource.deletion == nil {
		return
	}
	if !w.resource.orphaned {
		for _, life := range w.lives {
			life.Overdue = life.Overdue || w.Volumes.Deleted == target.Delete
		}
		for _, m := range w.members {
			w.release(m, w.Volumes.Deleted == target.Delete)
		}
		w.sets, w.members = map[string]*Set{}, map[string]*Member{}
	}
	for _, m := range w.members {
		m.Lasted = false
	}
	w.resource = resourceState{sizes: w.resource.sizes}
	w.since.settled, w.since.deleted = false, nil
}

func (w *World) field(path string) any {
	if w.resource.object == nil {
		return nil
	}
	fields, _ := kube.Fields(w.resource.object) // it came from JSON
	return fieldpath.Get(fields, path)
}

func toInt(value any) int {
	n, _ := value.(int64)
	return max(0, int(n))
}

func (w *World) version() any {
	if w.Upgrade == nil {
		return nil
	}
	return w.field(w.Upgrade.Path)
}

// Ready is the value of the target's ready.
func (w *World) Ready() bool {
	r := &w.resource
	if r.ready == nil {
		ready := r.object != nil && w.holds(expr.Resource.Holds(w.Promises.Ready, w.Vars()))
		r.ready = &ready
	}
	return *r.ready
}

// Vars are the variables of the target's expressions.
func (w *World) Vars() expr.Vars {
	var set kube.Object
	if sets := w.Sets(); len(sets) > 0 && sets[0].Object != nil {
		set = sets[0].Object
	}
	return expr.Vars{"resource": expr.Object(w.resource.object), "statefulSet": expr.Object(set), "wanted": w.Wanted()}
}

// NeighbourName is the name of the second resource.
func (w *World) NeighbourName() string {
	const name = "neighbour"
	if w.Header.Resource.Name == name {
		return name + "-2"
	}
	return name
}

// neighbour is nil while there is no second resource.
func (w *World) neighbour() kube.Object {
	ref := w.ResourceRef()
	ref.Name = w.NeighbourName()
	return w.Main.Get(ref)
}

// NeighbourIsReady is the value of the target's ready for the neighbour.
func (w *World) NeighbourIsReady() bool {
	neighbour := w.neighbour()
	if neighbour == nil {
		return false
	}
	fields, _ := kube.Fields(neighbour) // it came from JSON
	vars := expr.Vars{"resource": fields, "statefulSet": expr.Object(nil), "wanted": toInt(fieldpath.Get(fields, w.Replicas))}
	for _, set := range kube.List[*appsv1.StatefulSet](&w.Main, kube.StatefulSetKind) {
		if w.descends(set, neighbour.GetUID(), 0) && w.Members.Selects(set.Spec.Template.Labels) {
			vars["statefulSet"] = expr.Object(set)
		}
	}
	return w.holds(expr.Resource.Holds(w.Promises.Ready, vars))
}

// IsSlowToReact reports whether the operator has left something undone that a prompt one would have done by now, and still has time for it.
func (w *World) IsSlowToReact(now time.Duration) bool {
	slow := func(since time.Duration) bool {
		return w.Sight.IsLate(since, now) && !w.Sight.OverlookedFor(w.Sight.StatusAllowance()+w.Timeouts.Grace, since, now)
	}
	if w.Timeouts.IsPromised(target.StatusTimeout) {
		return false
	}
	if since, untrue := w.UntrueSince(); untrue && slow(since) {
		return true
	}
	if !w.Has(scenarios.CancelsScaleUp) || w.Deletion() != nil || w.Size() <= w.Wanted() {
		return false
	}
	return slices.ContainsFunc(w.Everyone(), func(m *Member) bool {
		wanted, since := w.WantedSince(m.Rank())
		unstarted := m.InRange() && m.Removal == nil && !m.WasReady() && (m.Life == nil || m.Life.Act == "")
		return unstarted && !wanted && slow(since)
	})
}

// UntrueSince is since when the resource has said ready while a wanted member was not; false if it does not now.
func (w *World) UntrueSince() (time.Duration, bool) {
	return ptr.Deref(w.untrueSince, 0), w.untrueSince != nil
}

// Unmarked is the change that last took the join marker away; nil if none has.
func (w *World) Unmarked() *trace.Event {
	var unmarked *trace.Event
	was := false
	for _, write := range w.resource.markings {
		is := w.holds(expr.Resource.Holds(w.Members.JoinMarker, write.vars))
		if was && !is {
			unmarked = write.event
		}
		was = is
	}
	return unmarked
}

// marking is a write that may have set or removed the join marker. It is evaluated only if someone is to be blamed.
type marking struct {
	event *trace.Event
	vars  expr.Vars
}

func (w *World) trackMarker(e *trace.Event) {
	if w.Members.JoinMarker != "" && e.Actor == trace.ByOperator {
		w.resource.markings = append(w.resource.markings, marking{event: e, vars: w.Vars()})
	}
}

func (w *World) trackUntruth() {
	switch {
	case w.resource.deletion != nil || w.resource.overwrite != nil || !w.Ready() || w.UnreadyMember() == "":
		w.untrueSince = nil
	case w.untrueSince == nil:
		now := w.Now
		w.untrueSince = &now
	}
}

// Orphaned reports whether the resource was deleted in a way that leaves its children.
func (w *World) Orphaned() bool { return w.resource.orphaned }

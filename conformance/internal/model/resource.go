package model

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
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
	markings          []marking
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
	n := 0
	if r.deletion == nil {
		n = toInt(w.field(w.Replicas))
	}
	if r.refused = w.RefusesShrink != nil && 0 < n && n < w.Wanted(); r.refused {
		n = w.Wanted()
	}
	if len(r.sizes) == 0 || n != w.Wanted() {
		r.sizes = append(r.sizes, size{since: e.At, n: n})
	}
	w.since.mostWanted = max(w.since.mostWanted, n)
	w.trackMarker(e)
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

// NeighbourIsReady is the value of the target's ready for the neighbour.
func (w *World) NeighbourIsReady() bool {
	ref := w.ResourceRef()
	ref.Name = NeighbourName
	neighbour := w.Main.Get(ref)
	if neighbour == nil {
		return false
	}
	fields, _ := kube.Fields(neighbour) // it came from JSON
	vars := expr.Vars{"resource": fields, "statefulSet": expr.Object(nil), "wanted": toInt(fieldpath.Get(fields, w.Replicas))}
	for _, set := range kube.List[*appsv1.StatefulSet](&w.Main, kube.StatefulSetKind) {
		if isNeighbours(set) && w.Members.Selects(set.Spec.Template.Labels) {
			vars["statefulSet"] = expr.Object(set)
		}
	}
	return w.holds(expr.Resource.Holds(w.Promises.Ready, vars))
}

func isNeighbours(obj kube.Object) bool { return strings.Contains(obj.GetName(), NeighbourName) }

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
	case w.resource.deletion != nil || !w.Ready() || w.UnreadyMember() == "":
		w.untrueSince = nil
	case w.untrueSince == nil:
		now := w.Now
		w.untrueSince = &now
	}
}

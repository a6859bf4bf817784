package model

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Set is one of the resource's StatefulSets. It outlives its object, as the members do.
type Set struct {
	Name string
	// Object is nil while the StatefulSet is missing.
	Object     *appsv1.StatefulSet
	First, End int
	// Deletion is the accepted delete of the object; nil while it lives.
	Deletion *trace.Event
	// lastDeletion is that of the object before this one, whose pods the collector may still be deleting.
	lastDeletion *trace.Event
	// Rollout is the last write that gave the controller cause to replace pods.
	Rollout   *trace.Event
	templates []corev1.PersistentVolumeClaim
}

// Sets returns the resource's StatefulSets, by name.
func (w *World) Sets() []*Set {
	return slices.SortedFunc(maps.Values(w.sets), func(a, b *Set) int { return strings.Compare(a.Name, b.Name) })
}

// Size is how many members the sets ask for.
func (w *World) Size() int {
	n := 0
	for _, set := range w.sets {
		n += set.End - set.First
	}
	return n
}

// Superseded returns the lone set, which is gone, whose place one of another name takes in a change that has not been applied yet; or nil.
func (w *World) Superseded(e *trace.Event) *Set {
	if obj := w.changedSet(e); obj != nil && len(w.sets) == 1 && w.sets[obj.Name] == nil && w.Sets()[0].Object == nil {
		return w.Sets()[0]
	}
	return nil
}

// maxFollowed bounds the members of a set. It is twice what a scenario may ask for, and an operator may write any number.
const maxFollowed = 1000

// Resize says which members a change that has not been applied yet would add, and which it would scale away.
func (w *World) Resize(e *trace.Event) (added, removed []*Member) {
	obj := w.changedSet(e)
	if obj == nil {
		return nil, nil
	}
	var old Set
	if set := w.sets[obj.Name]; set != nil {
		old = *set
	}
	first, end := w.rangeAfter(e, obj)
	if first == old.First && end == old.End {
		return nil, nil
	}
	followed := func(first, end, ordinal int) bool { return first <= ordinal && ordinal < min(end, first+maxFollowed) }
	for ordinal := first; followed(first, end, ordinal); ordinal++ {
		if !followed(old.First, old.End, ordinal) {
			added = append(added, w.member(kube.PodName(obj.Name, ordinal)))
		}
	}
	for ordinal := old.First; followed(old.First, old.End, ordinal); ordinal++ {
		if !followed(first, end, ordinal) {
			removed = append(removed, w.member(kube.PodName(obj.Name, ordinal)))
		}
	}
	return added, removed
}

// ChangesTemplate reports whether a change that has not been applied yet gives a set another pod template.
func (w *World) ChangesTemplate(e *trace.Event) bool {
	obj := w.changedSet(e)
	if obj == nil {
		return false
	}
	before, _ := w.Before(e).(*appsv1.StatefulSet)
	return before != nil && before.Generation != obj.Generation && !equality.Semantic.DeepEqual(before.Spec.Template, obj.Spec.Template)
}

func (w *World) changedSet(e *trace.Event) *appsv1.StatefulSet {
	if e.Change == nil || e.Cluster != trace.Main {
		return nil
	}
	if obj, ok := e.Change.Object.(*appsv1.StatefulSet); ok && w.holdsMembers(obj) {
		return obj
	}
	return nil
}

func (w *World) holdsMembers(set *appsv1.StatefulSet) bool {
	return w.Owns(set) && w.Members.Selects(set.Spec.Template.Labels)
}

// rangeAfter keeps the members of a lone set that is deleted: they are expected back.
// One of several takes its members with it, and so does one that is deleted in order to go to zero.
func (w *World) rangeAfter(e *trace.Event, obj *appsv1.StatefulSet) (first, end int) {
	first, end = kube.Ordinals(obj)
	if e.Change.Type == watch.Deleted && (len(w.sets) > 1 || w.Wanted() == 0 && w.Deletion() == nil) {
		return first, first
	}
	return first, end
}

func (w *World) applySet(e *trace.Event, obj *appsv1.StatefulSet, before kube.Object) {
	if !w.holdsMembers(obj) {
		return
	}
	if gone := w.Superseded(e); gone != nil {
		delete(w.sets, gone.Name)
	}
	added, removed := w.Resize(e)
	for _, m := range removed {
		m.scaleAway(e)
	}
	set := w.sets[obj.Name]
	if set == nil {
		set = &Set{Name: obj.Name}
		w.sets[obj.Name] = set
	}
	old, _ := before.(*appsv1.StatefulSet)
	if old == nil {
		set.lastDeletion, set.Deletion = set.Deletion, nil
	}
	if old == nil || old.Generation != obj.Generation && !sameRollout(old, obj) {
		set.Rollout = e
	}
	if set.Deletion == nil && (e.Change.Type == watch.Deleted || kube.Terminating(obj)) {
		set.Deletion = e
	}
	set.First, set.End = w.rangeAfter(e, obj)
	set.Object, set.templates = obj, obj.Spec.VolumeClaimTemplates
	if e.Change.Type == watch.Deleted {
		set.Object = nil
	}
	for _, m := range added {
		w.add(m, e)
	}
	w.resource.ready = nil
	w.trackMarker(e)
}

func sameRollout(a, b *appsv1.StatefulSet) bool {
	return equality.Semantic.DeepEqual(a.Spec.Template, b.Spec.Template) && equality.Semantic.DeepEqual(a.Spec.UpdateStrategy, b.Spec.UpdateStrategy)
}

// adoptSets takes in the StatefulSets whose link to the resource is this event, which came late.
func (w *World) adoptSets(e *trace.Event) {
	if e.Change.Type != watch.Added {
		return
	}
	for _, obj := range kube.List[*appsv1.StatefulSet](&w.Main, kube.StatefulSetKind) {
		if w.sets[obj.Name] == nil && w.Birth(obj) != nil {
			w.applySet(&trace.Event{At: e.At, Cluster: trace.Main, Change: &trace.Change{Type: watch.Added, Object: obj}}, obj, nil)
		}
	}
}

// add gives an ordinal to a new member. What is left of the last one may still be cleared away.
func (w *World) add(m *Member, e *trace.Event) {
	if m.Removal != nil {
		w.release(m, true)
	}
	m.Added, m.Removal = e, nil
	if !m.Available() {
		m.readyAt = nil
	}
	if m.Pod() == nil {
		m.Life = nil
	}
}

func (w *World) release(m *Member, withClaims bool) {
	if w.since.released == nil {
		w.since.released = map[types.UID]bool{}
	}
	if withClaims {
		for _, claim := range m.Claims() {
			w.since.released[claim.UID] = true
		}
	}
	if object := m.Object(); object != nil {
		w.since.released[object.GetUID()] = true
	}
	if pod := m.Pod(); pod != nil {
		w.since.released[pod.UID] = true
	}
}

// Released reports whether an object was that of a removed member, whose ordinal another has taken.
func (w *World) Released(obj kube.Object) bool { return w.since.released[obj.GetUID()] }

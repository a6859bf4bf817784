package model

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// maxFollowed bounds the members of a set. It is twice what a scenario may ask for, and an operator may write any
// number.
const maxFollowed = 1000

// Set is one of the resource's StatefulSets. It outlives its object, as the members do.
type Set struct {
	Name string
	// Object is nil while the StatefulSet is missing.
	Object     *appsv1.StatefulSet
	First, End int
	// Deletion is the accepted delete of the object; nil while the object lives.
	Deletion *trace.Event
	// Rollout is the last write that gave the controller cause to replace pods.
	Rollout *trace.Event
	// lastDeletion is that of the object before this one, whose pods the collector may still be deleting.
	lastDeletion *trace.Event
	templates    []corev1.PersistentVolumeClaim
}

func (ms *Members) set(name string) *Set {
	for _, set := range ms.Sets {
		if set.Name == name {
			return set
		}
	}
	return nil
}

// Size is how many members the sets ask for, and Live how many of them are in sets that exist.
func (ms *Members) Size() (all, live int) {
	for _, set := range ms.Sets {
		if all += set.End - set.First; set.Object != nil {
			live += set.End - set.First
		}
	}
	return all, live
}

// Superseded returns the only set if it is gone, and the event brings one of another name in its place; or nil.
func (t Transition) Superseded() *Set {
	sets := t.state.Members.Sets
	if obj := t.ChangedSet(); obj != nil && len(sets) == 1 && sets[0].Name != obj.Name && sets[0].Object == nil {
		return sets[0]
	}
	return nil
}

// Resize says which members the event adds, and which it scales away.
func (t Transition) Resize() (added, removed []*Member) {
	ms, obj := &t.state.Members, t.ChangedSet()
	if obj == nil {
		return nil, nil
	}
	old := cmp.Or(ms.set(obj.Name), &Set{})
	first, end := t.rangeAfter(obj)
	if first == old.First && end == old.End {
		return nil, nil
	}
	// only returns the members that are in one range of ordinals, and not in another.
	only := func(first, end, otherFirst, otherEnd int) (members []*Member) {
		for ordinal := first; ordinal < min(end, first+maxFollowed); ordinal++ {
			if ordinal < otherFirst || ordinal >= min(otherEnd, otherFirst+maxFollowed) {
				members = append(members, ms.get(kube.PodName(obj.Name, ordinal)))
			}
		}
		return members
	}
	return only(first, end, old.First, old.End), only(old.First, old.End, first, end)
}

// ChangesTemplate reports whether the event gives a set another pod template.
func (t Transition) ChangesTemplate() bool {
	obj := t.ChangedSet()
	if obj == nil {
		return false
	}
	before, _ := t.Before().(*appsv1.StatefulSet)
	return before != nil && before.Generation != obj.Generation &&
		!equality.Semantic.DeepEqual(before.Spec.Template, obj.Spec.Template)
}

// ChangedSet returns the StatefulSet that the event changes, if that holds members; or nil.
func (t Transition) ChangedSet() *appsv1.StatefulSet {
	if t.Change == nil || t.Cluster != trace.Main {
		return nil
	}
	obj, ok := t.Change.Object.(*appsv1.StatefulSet)
	if ok && t.state.Objects.Owned(obj) && t.state.Contract.Members.Selects(obj.Spec.Template.Labels) {
		return obj
	}
	return nil
}

// rangeAfter keeps the members of an only set that is deleted: they are expected back.
// One of several sets takes its members with it, and so does a set that is deleted in order to go to zero.
func (t Transition) rangeAfter(obj *appsv1.StatefulSet) (first, end int) {
	first, end = kube.Ordinals(obj)
	toZero := t.state.Resource.DesiredSize() == 0 && t.state.Resource.Deletion == nil
	if t.Change.Type == watch.Deleted && (len(t.state.Members.Sets) > 1 || toZero) {
		return first, first
	}
	return first, end
}

func (ms *Members) applySet(t Transition, obj *appsv1.StatefulSet, before kube.Object) {
	if t.ChangedSet() == nil {
		return
	}
	if t.Superseded() != nil {
		ms.Sets = nil
	}
	added, removed := t.Resize()
	for _, m := range removed {
		m.scaleAway(t.Event)
	}
	set := ms.set(obj.Name)
	if set == nil {
		set = &Set{Name: obj.Name}
		ms.Sets, ms.sorted = append(ms.Sets, set), nil
		slices.SortFunc(ms.Sets, func(a, b *Set) int { return strings.Compare(a.Name, b.Name) })
	}
	old, _ := before.(*appsv1.StatefulSet)
	if old == nil {
		set.lastDeletion, set.Deletion = set.Deletion, nil
	}
	if old == nil || old.Generation != obj.Generation && !sameRollout(old.Spec, obj.Spec) {
		set.Rollout = t.Event
	}
	if set.Deletion == nil && (t.Change.Type == watch.Deleted || kube.Terminating(obj)) {
		set.Deletion = t.Event
	}
	set.First, set.End = t.rangeAfter(obj)
	set.Object, set.templates = obj, obj.Spec.VolumeClaimTemplates
	if t.Change.Type == watch.Deleted {
		set.Object = nil
	}
	for _, m := range added {
		m.add(t.Event)
	}
	ms.state.Resource.ready = nil
}

func sameRollout(a, b appsv1.StatefulSetSpec) bool {
	return equality.Semantic.DeepEqual(a.Template, b.Template) &&
		equality.Semantic.DeepEqual(a.UpdateStrategy, b.UpdateStrategy)
}

// adoptSets takes in the StatefulSets whose link to the resource is this new object, which the watch brought late.
func (ms *Members) adoptSets(e *trace.Event) {
	if e.Change.Type != watch.Added {
		return
	}
	s := ms.state
	for _, obj := range kube.List[*appsv1.StatefulSet](&s.Objects.Main, kube.StatefulSetKind) {
		if ms.set(obj.Name) == nil && s.Objects.Birth(obj) != nil {
			birth := &trace.Event{At: e.At, Cluster: trace.Main, Change: &trace.Change{Type: watch.Added, Object: obj}}
			ms.applySet(Transition{Event: birth, state: s}, obj, nil)
		}
	}
}

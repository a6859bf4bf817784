package model

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	group        *Group
}

// Resize says which members the event adds, and which it scales away. They are all in one group.
func (t Transition) Resize() (added, removed []*Member) {
	ms, obj := &t.state.Members, t.ChangedSet()
	if t.newPod != nil && !t.newPod.InRange() {
		return []*Member{t.newPod}, nil
	}
	if obj == nil {
		return nil, nil
	}
	old := cmp.Or(ms.sets[obj.Name], &Set{})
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

// Group is the group whose StatefulSet the event changes, or to which it brings a bare Pod; or nil.
func (t Transition) Group() *Group { return t.group }

// SizeAfter is how many members of Group something will be running after the event.
// Of bare Pods it counts only those that resemble the new one, since the others may not be members at all.
func (t Transition) SizeAfter() (n int) {
	if t.newPod != nil {
		return 1 + t.group.Count(func(m *Member) bool {
			return m != t.newPod && m.InRange() && !m.isVacant() && m.Resembles(t.newPod)
		})
	}
	obj := t.ChangedSet()
	for _, set := range t.group.Sets {
		if set.Name != obj.Name && set.Deletion == nil {
			n += set.End - set.First
		}
	}
	first, end := t.rangeAfter(obj)
	return n + end - first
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
	if t.group == nil {
		return nil
	}
	obj, _ := t.Change.Object.(*appsv1.StatefulSet)
	return obj
}

// rangeAfter keeps the members of a set that is deleted, since they are expected back. The exceptions are a set that
// is deleted in order to go to zero, and one of several that the operator deletes with no reason to make it again.
func (t Transition) rangeAfter(obj *appsv1.StatefulSet) (first, end int) {
	s, set := t.state, t.state.Members.sets[obj.Name]
	first, end = kube.Ordinals(obj)
	if set == nil || t.Change.Type != watch.Deleted && !kube.Terminating(obj) {
		return first, end
	}
	toZero := t.Change.Type == watch.Deleted && t.group.Desired.Size() == 0 && s.Resource.Deletion == nil
	// Only a change of more than sizes, or a member that has failed, can be a reason to make a set anew.
	removes := set.Deletion == nil && t.Actor == trace.ByOperator && len(s.Members.sets) > 1 && !orphans(obj) &&
		s.Resource.Deletion == nil && !s.Period.Reconfigured && len(s.Period.Deleted) == 0 &&
		s.Members.Find(func(m *Member) bool { return m.set == set.Name && m.MayBeReplaced() }) == nil
	if toZero || removes || set.First == set.End {
		return first, first
	}
	return first, end
}

func orphans(obj kube.Object) bool {
	return slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

// setFor returns the entry of a StatefulSet. An only set that is gone makes way for one of another name.
func (ms *Members) setFor(name string, g *Group) *Set {
	if ms.sets[name] != nil {
		return ms.sets[name]
	}
	if !g.manySets && len(g.Sets) == 1 && g.Sets[0].Object == nil {
		delete(ms.sets, g.Sets[0].Name)
		g.Sets = nil
	}
	set := &Set{Name: name, group: g}
	ms.sets[name], g.Sets, ms.sorted = set, append(g.Sets, set), nil
	slices.SortFunc(g.Sets, func(a, b *Set) int { return strings.Compare(a.Name, b.Name) })
	g.manySets = g.manySets || len(g.Sets) > 1
	return set
}

func (ms *Members) applySet(t Transition, obj *appsv1.StatefulSet, before kube.Object) {
	if t.ChangedSet() == nil {
		return
	}
	added, removed := t.Resize()
	first, end := t.rangeAfter(obj)
	for _, m := range slices.Backward(removed) {
		m.scaleAway(t.Event)
	}
	set := ms.setFor(obj.Name, t.group)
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
	set.First, set.End = first, end
	set.Object, set.templates = obj, obj.Spec.VolumeClaimTemplates
	if t.Change.Type == watch.Deleted {
		set.Object = nil
	}
	for _, m := range added {
		m.index = -1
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

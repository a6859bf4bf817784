package model

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// The kinds of trace.Outcome.
const (
	Settle    = "settle"
	Neighbour = "neighbour"
	Await     = "await"
	Expect    = "expect"
	Flood     = "flood"
)

// Transition is an event that is about to be applied. Its methods compare the event with the state before it.
type Transition struct {
	*trace.Event
	state  *State
	effect effect
	// group is that of Group, and newPod the member whose bare Pod the event brings.
	group  *Group
	newPod *Member
}

func (s *State) transition(e *trace.Event) Transition {
	s.Now = max(s.Now, e.At)
	return s.Members.classify(Transition{Event: e, state: s, effect: s.Writes.classify(e)})
}

// Ends reports whether the event is the end of that kind of wait.
func (t Transition) Ends(wait string) bool { return t.Outcome != nil && t.Outcome.Of == wait }

// GivesUp reports whether the event is the failure of that kind of wait.
func (t Transition) GivesUp(wait string) bool { return t.Ends(wait) && !t.Outcome.Met }

// Settles reports whether the event is a settle that succeeded.
func (t Transition) Settles() bool { return t.Ends(Settle) && t.Outcome.Met }

// IsWork reports whether the event is a write of the operator's that must stop in the end.
func (t Transition) IsWork() bool { return t.effect.attempt && (!t.effect.unchanged || t.effect.hot) }

// ChangesNothing reports whether the event is a write of the operator's that left its object as it was.
func (t Transition) ChangesNothing() bool { return t.effect.unchanged }

// Before is the changed object as it was; nil if it is new.
func (t Transition) Before() kube.Object {
	return t.state.Objects.cache(t.Cluster).ByUID(t.Change.Object.GetUID())
}

// Creates reports whether the event is the creation of an object in the main cluster.
func (t Transition) Creates() bool {
	return t.Change != nil && t.Cluster == trace.Main && t.Change.Type == watch.Added
}

// Deletes reports whether the event is the acceptance of a delete.
func (t Transition) Deletes() bool {
	if t.Change == nil || t.Change.Type != watch.Deleted && !kube.Terminating(t.Change.Object) {
		return false
	}
	before := t.Before()
	return before != nil && !kube.Terminating(before)
}

// TakesDown returns the member whose pod the event deletes, and the operator's write that is behind it.
// It returns nothing if the operator is not behind it, or if the member is being removed or may be.
func (t Transition) TakesDown() (*Member, *trace.Event) {
	if m, write := t.deletesPod(); m != nil && (!m.bare || !m.mayBeRemovedBy(write)) {
		return m, write
	}
	return nil, nil
}

// Replaces returns the member whose bare Pod the operator deletes since it has made another, and that write.
func (t Transition) Replaces() (*Member, *trace.Event) {
	if m, write := t.deletesPod(); m != nil && m.bare && m.Group().Desired.Steady && m.mayBeRemovedBy(write) {
		return m, write
	}
	return nil, nil
}

// Vacates returns the members of a counted group whose bare Pod or StatefulSet the event deletes, and the operator's
// write that is behind it. It returns nothing if the operator is not.
func (t Transition) Vacates() (members []*Member, write *trace.Event) {
	if t.Cluster != trace.Main || !t.Deletes() {
		return nil, nil
	}
	ms := &t.state.Members
	if pod, ok := t.Change.Object.(*corev1.Pod); ok && ms.isBare(pod) {
		members = []*Member{ms.InPod(pod.Name)}
		write = t.behind(members[0], pod)
	} else if set := t.ChangedSet(); set != nil && t.group.Counted() {
		members = slices.DeleteFunc(slices.Clone(ms.All()), func(m *Member) bool { return m.set != set.Name })
		write = t.state.Objects.DeletedBy(t.Event)
	}
	if write == nil || write.Actor != trace.ByOperator {
		return nil, nil
	}
	return slices.DeleteFunc(members, func(m *Member) bool { return !m.InRange() }), write
}

func (t Transition) deletesPod() (*Member, *trace.Event) {
	s := t.state
	if t.Cluster != trace.Main || !t.Deletes() || s.Resource.Deletion != nil {
		return nil, nil
	}
	pod, _ := t.Change.Object.(*corev1.Pod)
	if pod == nil {
		return nil, nil
	}
	m := s.Members.InPod(pod.Name)
	if m == nil || !m.InService() || s.Period.Released.Has(pod.UID) {
		return nil, nil
	}
	if write := t.behind(m, pod); write != nil && write.Actor == trace.ByOperator {
		return m, write
	}
	return nil, nil
}

// behind finds the cause of a pod's deletion from the state, since a real cluster does not say which controller acted.
func (t Transition) behind(m *Member, pod *corev1.Pod) *trace.Event {
	objects, set := &t.state.Objects, m.Set()
	switch {
	case t.Actor == trace.ByOperator || t.Actor == trace.ByScenario:
		return t.Event
	case t.state.Faults.Strikes(m, func(f trace.FaultTraits) bool { return f.DeletesPod }):
		return nil
	case set == nil:
		return cmp.Or(objects.redeployedBy(pod), objects.DeletedBy(t.Event))
	case set.Deletion != nil:
		if orphans(set.Deletion.Change.Object) {
			return nil
		}
		return objects.DeletedBy(set.Deletion)
	case !metav1.IsControlledBy(pod, set.Object):
		return objects.DeletedBy(set.lastDeletion)
	case set.Object.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType &&
		set.Rollout.At > objects.BornAt(pod):
		return set.Rollout
	}
	return nil
}

package model

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// shape is what runs the members of a group. An operator may run other pods beside them, such as one that bootstraps
// the cluster, so a group keeps only the first of these shapes that it shows before it first settles.
type shape int

const (
	unknown shape = iota
	ownedSets
	// An object is unowned if the operator made it with no owner reference that leads to the resource.
	unownedSets
	ownedPods
	unownedPods
	// deployedPods, those of a Deployment, count only if they have claims, or a selector picks them.
	deployedPods
	// runOncePods are never restarted by the kubelet.
	runOncePods
)

// shapeOf returns the group and the shape of the members that an object would hold or be; nil if there is none.
func (ms *Members) shapeOf(obj kube.Object) (*Group, shape) {
	s, podLabels, found := ms.state, obj.GetLabels(), ownedSets
	switch obj := obj.(type) {
	case *appsv1.StatefulSet:
		podLabels = obj.Spec.Template.Labels
	case *corev1.Pod:
		if set, _, ok := kube.SplitOrdinal(obj.Name); ok && ms.sets[set] != nil {
			return nil, unknown
		}
		found = shapeOfPod(obj)
	default:
		return nil, unknown
	}
	i := s.Contract.GroupOf(podLabels)
	if i < 0 || found == unknown {
		return nil, unknown
	}
	if pod, ok := obj.(*corev1.Pod); ok && found == deployedPods && len(ms.ownClaims(pod)) == 0 &&
		len(s.Contract.Members.Selector)+len(ms.Groups[i].Selector) == 0 {
		return nil, unknown
	}
	switch {
	case s.Objects.Owned(obj):
	case !s.Objects.madeForResource(obj):
		return nil, unknown
	case found == ownedSets:
		found = unownedSets
	case found == ownedPods:
		found = unownedPods
	}
	return ms.Groups[i], found
}

func shapeOfPod(pod *corev1.Pod) shape {
	owner := metav1.GetControllerOfNoCopy(pod)
	ofApps := owner != nil && owner.APIVersion == appsv1.SchemeGroupVersion.String()
	switch {
	case ofApps && owner.Kind == "ReplicaSet":
		return deployedPods
	case ofApps, pod.Labels[batchv1.JobNameLabel] != "", owner != nil &&
		owner.APIVersion == batchv1.SchemeGroupVersion.String():
		return unknown
	case pod.Spec.RestartPolicy == corev1.RestartPolicyNever, pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure:
		return runOncePods
	}
	return ownedPods
}

// groupFor returns the group whose members a changed StatefulSet holds, or whose member a new bare Pod is; or nil.
// The object may show that what the group had so far were no members.
func (ms *Members) groupFor(e *trace.Event) *Group {
	if e.Change == nil || e.Cluster != trace.Main {
		return nil
	}
	obj := e.Change.Object
	if _, isSet := obj.(*appsv1.StatefulSet); isSet {
		if set := ms.sets[obj.GetName()]; set != nil && set.Object != nil && set.Object.UID == obj.GetUID() {
			return set.group
		}
	} else if _, isPod := obj.(*corev1.Pod); !isPod || ms.isBare(obj) {
		return nil
	}
	if e.Actor == trace.ByScenario && e.Change.Type == watch.Added {
		ms.state.Objects.byScenario.Insert(obj.GetUID())
	}
	g, found := ms.shapeOf(obj)
	pod, _ := obj.(*corev1.Pod)
	switch {
	case g == nil || pod != nil && (e.Change.Type == watch.Deleted || kube.Terminating(pod)):
		return nil
	case g.shape == unknown || found < g.shape && g.containers == nil:
		ms.forgetGroup(g)
		g.shape = found
	case found != g.shape:
		return nil
	case pod != nil && g.containers != nil && !g.containers.HasAny(containerNames(pod)...):
		return nil
	}
	return g
}

func (ms *Members) isBare(pod kube.Object) bool {
	m := ms.byPod[pod.GetName()]
	return m != nil && m.bare && m.podUID == pod.GetUID()
}

func (ms *Members) forgetGroup(g *Group) {
	maps.DeleteFunc(ms.byClaim, func(_ string, m *Member) bool { return m != nil && m.Group() == g })
	maps.DeleteFunc(ms.byPod, func(_ string, m *Member) bool { return m.Group() == g })
	maps.DeleteFunc(ms.sets, func(_ string, set *Set) bool { return set.group == g })
	g.Sets, ms.sorted = nil, nil
}

func containerNames(pod *corev1.Pod) (names []string) {
	for _, c := range pod.Spec.Containers {
		names = append(names, c.Name)
	}
	return names
}

// Resembles reports whether two members' pods have a container of the same name.
func (m *Member) Resembles(other *Member) bool {
	return slices.ContainsFunc(m.containers, func(name string) bool { return slices.Contains(other.containers, name) })
}

// adoptLate takes in the StatefulSets and pods whose link to the resource the watch brought after them.
func (ms *Members) adoptLate(e *trace.Event) {
	s, obj := ms.state, e.Change.Object
	if e.Change.Type != watch.Added {
		return
	}
	isUnlinked := func(obj kube.Object) bool {
		_, complete := kube.TopOwner(obj, s.Objects.Main.ByUID)
		return !s.Objects.Owned(obj) && (!complete || s.Resource.Created == nil)
	}
	ms.unlinked = slices.DeleteFunc(ms.unlinked, func(uid types.UID) bool {
		late := s.Objects.Main.ByUID(uid)
		if late == nil || isUnlinked(late) {
			return late == nil
		}
		birth := &trace.Event{At: e.At, Cluster: trace.Main, Change: &trace.Change{Type: watch.Added, Object: late}}
		t := ms.classify(Transition{Event: birth, state: s})
		if set := t.ChangedSet(); set != nil && (ms.sets[set.Name] == nil || ms.sets[set.Name].Object == nil) {
			ms.applySet(t, set, nil)
		} else if pod, ok := late.(*corev1.Pod); ok {
			ms.applyPod(t, pod)
		}
		return true
	})
	switch obj.(type) {
	case *appsv1.StatefulSet, *corev1.Pod:
		if isUnlinked(obj) {
			ms.unlinked = append(ms.unlinked, obj.GetUID())
		}
	}
}

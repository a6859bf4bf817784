// Package statefulset is the StatefulSet controller. It has no Recreate strategy,
// and its view is never older than its own writes, as from Kubernetes 1.36 on.
package statefulset

import (
	"cmp"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// State is all that one sync of a set looks at.
type State struct {
	Behaviour Behaviour
	Set       *appsv1.StatefulSet
	// Spec is what Digest made of the set's spec.
	Spec Spec
	// Pods are those named after the set, and Revisions all in the namespace, whoever owns them.
	Pods      []*corev1.Pod
	Revisions []*appsv1.ControllerRevision
	// Claim returns the claim of that name, or nil.
	Claim func(name string) *corev1.PersistentVolumeClaim
}

// sync is a plan in the making.
type sync struct {
	State
	now        time.Time
	first, end int
	ordered    bool

	// pods are the set's own by ordinal, and taken the ordinals whose name someone else's pod has.
	pods  map[int]*corev1.Pod
	taken map[int]bool
	// made are the pods that this sync creates, by ordinal.
	made map[int]*corev1.Pod
	// surplus are the set's pods outside its range, highest first.
	surplus []*corev1.Pod

	history         []*appsv1.ControllerRevision
	current, update *appsv1.ControllerRevision
	collisions      int32

	actions []control.Action
	// replaced is how many pods the rollout deletes in this sync.
	replaced int32
}

// Plan returns the writes that one sync of the set would make.
func Plan(state State, now time.Time) []control.Action {
	s := &sync{State: state, now: now, ordered: state.Set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement}
	s.first, s.end = kube.Ordinals(s.Set)
	if s.sortOut(); len(s.actions) > 0 {
		// Owners change only for a set that is really still there. The changes bring the next sync.
		return slices.Insert(s.actions, 0, control.Confirm(s.Set))
	}
	if kube.Terminating(s.Set) && slices.ContainsFunc(s.Revisions, s.adoptable) {
		return nil // Kubernetes gives up the sync, since such a set may adopt nothing
	}
	s.chooseRevisions()
	if !kube.Terminating(s.Set) && s.repair() && s.shrink() {
		s.roll()
	}
	s.forgetRevisions()
	s.report()
	s.awaitAvailability()
	return s.actions
}

// sortOut finds the set's own pods and revisions, adopting and releasing as the selector says.
func (s *sync) sortOut() {
	s.pods, s.taken, s.made = make(map[int]*corev1.Pod, len(s.Pods)), map[int]bool{}, map[int]*corev1.Pod{}
	for _, pod := range s.Pods {
		if s.owns(pod) {
			s.pods[ordinalOf(pod)] = pod
		} else {
			s.taken[ordinalOf(pod)] = true
		}
	}
	for _, ordinal := range slices.Backward(slices.Sorted(maps.Keys(s.pods))) {
		if ordinal < s.first || ordinal >= s.end {
			s.surplus = append(s.surplus, s.pods[ordinal])
		}
	}
	for _, revision := range s.Revisions {
		if s.selects(revision) && s.owns(revision) {
			s.history = append(s.history, revision)
		}
	}
	slices.SortFunc(s.history, func(a, b *appsv1.ControllerRevision) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
			cmp.Compare(a.Name, b.Name))
	})
}

func (s *sync) owns(obj kube.Object) bool {
	owner := metav1.GetControllerOfNoCopy(obj)
	ours, selected := owner != nil && owner.UID == s.Set.UID, s.selects(obj)
	switch {
	case kube.Terminating(s.Set):
	case ours && !selected:
		s.do(control.SetOwners(obj, without(obj, s.Set)))
	case owner == nil && selected && !kube.Terminating(obj):
		s.do(control.SetOwners(obj, append(without(obj, s.Set), controlledBy(s.Set))))
	}
	return ours && selected
}

func (s *sync) adoptable(revision *appsv1.ControllerRevision) bool {
	return s.selects(revision) && metav1.GetControllerOfNoCopy(revision) == nil
}

func (s *sync) do(action control.Action) { s.actions = append(s.actions, action) }

// without returns obj's owner references, less those to owner.
func without(obj, owner kube.Object) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(obj.GetOwnerReferences()), func(ref metav1.OwnerReference) bool {
		return ref.UID == owner.GetUID()
	})
}

func controlledBy(owner kube.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, kube.KindOf(owner))
}

func ordinalOf(pod *corev1.Pod) int {
	_, ordinal, _ := kube.SplitOrdinal(pod.Name)
	return ordinal
}

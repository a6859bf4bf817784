package deployment

import (
	"cmp"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// burst bounds the creates or deletes of one sync, so that a huge set does not hold up all other steps.
const burst = 100

// PlanReplicaSet returns the writes that one sync of a ReplicaSet would make, given all the namespace's pods.
func PlanReplicaSet(set *appsv1.ReplicaSet, all []*corev1.Pod, now time.Time) []control.Action {
	pods, actions := claim(set, set.Spec.Selector, all)
	if len(actions) > 0 {
		return actions
	}
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return kube.Terminating(pod) || kube.PodFinished(pod) })
	switch lacking := int(size(set)) - len(pods); {
	case kube.Terminating(set):
	case lacking > 0:
		actions = append(actions, control.Confirm(set))
		for range min(lacking, burst) {
			actions = append(actions, control.Create(newPod(set)))
		}
		return actions
	case lacking < 0:
		slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
			return cmp.Or(cmp.Compare(progress(a), progress(b)), b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
		})
		for _, pod := range pods[:min(-lacking, burst)] {
			actions = append(actions, control.Delete(pod, control.Exactly(pod)))
		}
		return actions
	}
	return reportPods(set, pods, now)
}

func reportPods(set *appsv1.ReplicaSet, pods []*corev1.Pod, now time.Time) []control.Action {
	status := appsv1.ReplicaSetStatus{ObservedGeneration: set.Generation, Replicas: int32(len(pods))}
	var waits []time.Time
	for _, pod := range pods {
		if labels.SelectorFromValidatedSet(set.Spec.Template.Labels).Matches(labels.Set(pod.Labels)) {
			status.FullyLabeledReplicas++
		}
		if !kube.PodReady(pod) {
			continue
		}
		status.ReadyReplicas++
		since := kube.PodCondition(&pod.Status, corev1.PodReady).LastTransitionTime
		if due := since.Add(time.Duration(set.Spec.MinReadySeconds) * time.Second); now.Before(due) {
			waits = append(waits, due)
		} else {
			status.AvailableReplicas++
		}
	}
	switch {
	case !equality.Semantic.DeepEqual(status, set.Status):
		set = set.DeepCopy()
		set.Status = status
		return []control.Action{control.Update(set, "status")}
	case len(waits) > 0:
		return []control.Action{control.Wait(slices.MinFunc(waits, time.Time.Compare))}
	}
	return nil
}

// progress ranks pods by how much is lost with them.
func progress(pod *corev1.Pod) int {
	switch {
	case pod.Spec.NodeName == "":
		return 0
	case pod.Status.Phase != corev1.PodRunning:
		return 1
	case !kube.PodReady(pod):
		return 2
	}
	return 3
}

func newPod(set *appsv1.ReplicaSet) *corev1.Pod {
	template := &set.Spec.Template
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: set.Name + "-", Namespace: set.Namespace,
			Labels: maps.Clone(template.Labels), Annotations: maps.Clone(template.Annotations),
			Finalizers:      slices.Clone(template.Finalizers),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(set, replicaSetKind)},
		},
		Spec: *template.Spec.DeepCopy(),
	}
}

// size is 0 for no set.
func size(set *appsv1.ReplicaSet) int32 {
	if set == nil {
		return 0
	}
	return ptr.Deref(set.Spec.Replicas, 1)
}

// claim returns the candidates that owner controls and selects, and the writes that adopt or release others.
func claim[T kube.Object](
	owner kube.Object, by *metav1.LabelSelector, candidates []T,
) (own []T, actions []control.Action) {
	selector, err := metav1.LabelSelectorAsSelector(by)
	if err != nil {
		return nil, nil
	}
	for _, obj := range candidates {
		refs := slices.Clone(obj.GetOwnerReferences())
		switch controlled, selected := metav1.IsControlledBy(obj, owner), selector.Matches(labels.Set(obj.GetLabels())); {
		case controlled && selected:
			own = append(own, obj)
		case kube.Terminating(owner) || kube.Terminating(obj):
		case controlled:
			actions = append(actions, control.SetOwners(obj,
				slices.DeleteFunc(refs, func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() })))
		case selected && metav1.GetControllerOfNoCopy(obj) == nil:
			actions = append(actions, control.Confirm(owner),
				control.SetOwners(obj, append(refs, *metav1.NewControllerRef(owner, kube.KindOf(owner)))))
		}
	}
	return own, actions
}

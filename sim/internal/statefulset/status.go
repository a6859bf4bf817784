package statefulset

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// report writes the status, if it has changed. Pods made in this sync are counted in the next.
func (s *sync) report() {
	status := appsv1.StatefulSetStatus{ObservedGeneration: s.Set.Generation, CurrentRevision: s.current.Name,
		UpdateRevision: s.update.Name}
	for _, pod := range s.pods {
		staying := !kube.Terminating(pod)
		status.Replicas++
		status.ReadyReplicas += count(ready(pod))
		status.AvailableReplicas += count(s.available(pod))
		status.CurrentReplicas += count(staying && revisionOf(pod) == s.current.Name)
		status.UpdatedReplicas += count(staying && revisionOf(pod) == s.update.Name)
	}
	// Kubernetes takes each pod that the rollout deletes for a current one.
	// If that leaves fewer than none, the server refuses the status.
	if status.CurrentReplicas -= s.replaced; status.CurrentReplicas < 0 {
		return
	}
	wanted := int32(s.end - s.first)
	completes := s.Set.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType || s.Behaviour.OnDeleteCompletes
	if completes && status.Replicas == wanted && status.ReadyReplicas == wanted && status.UpdatedReplicas == wanted {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, wanted
	}
	if differs(&status, &s.Set.Status) {
		set := *s.Set // shares all but the status
		set.Status = status
		set.Status.CollisionCount = ptr.To(s.collisions)
		s.do(control.Update(&set, "status"))
	}
}

func differs(a, b *appsv1.StatefulSetStatus) bool {
	return a.ObservedGeneration > b.ObservedGeneration || a.CurrentRevision != b.CurrentRevision ||
		a.UpdateRevision != b.UpdateRevision ||
		a.Replicas != b.Replicas || a.ReadyReplicas != b.ReadyReplicas || a.AvailableReplicas != b.AvailableReplicas ||
		a.CurrentReplicas != b.CurrentReplicas || a.UpdatedReplicas != b.UpdatedReplicas
}

// awaitAvailability asks for a sync when the next pod has been ready for minReadySeconds, which no event announces.
func (s *sync) awaitAvailability() {
	var times []time.Time
	for _, pod := range s.pods {
		if ready(pod) && !s.available(pod) {
			times = append(times, s.availableAt(pod))
		}
	}
	if len(times) > 0 {
		s.do(control.Wait(slices.MinFunc(times, time.Time.Compare)))
	}
}

func ready(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning && kube.PodReady(pod) }

func (s *sync) available(pod *corev1.Pod) bool {
	return ready(pod) && (s.Set.Spec.MinReadySeconds == 0 || !s.now.Before(s.availableAt(pod)))
}

func (s *sync) availableAt(readyPod *corev1.Pod) time.Time {
	since := kube.PodCondition(&readyPod.Status, corev1.PodReady).LastTransitionTime
	return since.Add(time.Duration(s.Set.Spec.MinReadySeconds) * time.Second)
}

// healthy is what a pod must be for the controller to move past it. A missing pod is not.
func (s *sync) healthy(pod *corev1.Pod) bool {
	return pod != nil && s.available(pod) && !kube.Terminating(pod)
}

func count(counts bool) int32 {
	if counts {
		return 1
	}
	return 0
}

package kubelet

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/placement"
)

// PlanScheduling returns what the scheduler does about a pod. It calls choose only if nothing else is in the way.
func PlanScheduling(s State, now time.Time, choose func() placement.Choice) []control.Action {
	if s.Pod.Spec.NodeName != "" || kube.Terminating(s.Pod) || len(s.Pod.Spec.SchedulingGates) > 0 {
		return nil
	}
	if due := s.Seen.Add(s.Timing.Schedule); now.Before(due) {
		return []control.Action{control.Wait(due)}
	}
	lacks := func(claim *corev1.PersistentVolumeClaim) bool { return claim == nil || kube.Terminating(claim) }
	switch {
	case slices.ContainsFunc(s.Claims, lacks):
		return unschedulable(s.Pod, "a persistentvolumeclaim of the pod is missing, or is being deleted", now)
	case s.Faults.HoldPending || s.Faults.NodeLost:
		return unschedulable(s.Pod, "no node is available", now)
	case slices.ContainsFunc(s.Claims, unusable):
		return nil // it binds in a moment
	}
	choice := choose()
	if choice.Node == nil {
		return unschedulable(s.Pod, choice.Refusal, now)
	}
	// A pod that is bound to a claim just deleted would hold that claim for as long as it lives.
	var actions []control.Action
	for _, claim := range s.Claims {
		actions = append(actions, control.Confirm(claim))
	}
	return append(actions, control.Bind(s.Pod, choice.Node.Name))
}

func unschedulable(pod *corev1.Pod, why string, now time.Time) []control.Action {
	if told := kube.PodCondition(&pod.Status, corev1.PodScheduled); told != nil && told.Message == why {
		return nil
	}
	status := editable(pod)
	setCondition(status, corev1.PodScheduled, false, corev1.PodReasonUnschedulable, now)
	kube.PodCondition(status, corev1.PodScheduled).Message = why
	return []control.Action{writeStatus(pod, status)}
}

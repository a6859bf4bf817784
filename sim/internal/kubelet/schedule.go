package kubelet

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// PlanScheduling returns what the scheduler does about a pod.
func PlanScheduling(s State, now time.Time) []control.Action {
	if s.Pod.Spec.NodeName != "" || kube.Terminating(s.Pod) || len(s.Pod.Spec.SchedulingGates) > 0 {
		return nil
	}
	if due := s.Seen.Add(s.Timing.Schedule); now.Before(due) {
		return []control.Action{control.Wait(due)}
	}
	lacksClaim := slices.ContainsFunc(s.Claims, func(claim *corev1.PersistentVolumeClaim) bool {
		return claim == nil || kube.Terminating(claim)
	})
	if lacksClaim || s.Faults.HoldPending || s.Faults.NodeLost {
		if told := kube.PodCondition(&s.Pod.Status, corev1.PodScheduled); told != nil &&
			told.Reason == corev1.PodReasonUnschedulable {
			return nil
		}
		status := editable(s.Pod)
		setCondition(status, corev1.PodScheduled, false, corev1.PodReasonUnschedulable, now)
		return []control.Action{writeStatus(s.Pod, status)}
	}
	if slices.ContainsFunc(s.Claims, unusable) {
		return nil // it binds in a moment
	}
	// A pod that is bound to a claim just deleted would hold that claim for as long as it lives.
	var actions []control.Action
	for _, claim := range s.Claims {
		actions = append(actions, control.Confirm(claim))
	}
	return append(actions, control.Bind(s.Pod, nodeOf(s.Pod)))
}

// nodeOf is unique on the API server, since a namespace's name has no dot.
func nodeOf(pod *corev1.Pod) string {
	name := pod.Name + "." + pod.Namespace
	return strings.TrimLeft(name[max(0, len(name)-validation.DNS1123SubdomainMaxLength):], "-.")
}

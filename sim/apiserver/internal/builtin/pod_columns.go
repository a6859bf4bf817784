package builtin

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func podColumns() []kind.Column {
	return []kind.Column{
		column("Ready", func(pod *corev1.Pod) string {
			ready := 0
			for _, c := range pod.Status.ContainerStatuses {
				if c.Ready {
					ready++
				}
			}
			return fmt.Sprintf("%d/%d", ready, len(pod.Spec.Containers))
		}),
		column("Status", podStatus),
		column("Restarts", func(pod *corev1.Pod) string {
			var restarts int32
			for _, c := range pod.Status.ContainerStatuses {
				restarts += c.RestartCount
			}
			return fmt.Sprint(restarts)
		}),
		kind.Age,
		wide("IP", func(pod *corev1.Pod) string { return cmp.Or(pod.Status.PodIP, none) }),
		wide("Node", func(pod *corev1.Pod) string { return cmp.Or(pod.Spec.NodeName, none) }),
	}
}

// podStatus is the reason of the first container that is not running, or else the phase.
func podStatus(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
		return "Terminating"
	}
	for _, c := range pod.Status.ContainerStatuses {
		switch state := c.State; {
		case state.Waiting != nil && state.Waiting.Reason != "":
			return state.Waiting.Reason
		case state.Terminated != nil:
			return cmp.Or(state.Terminated.Reason, fmt.Sprintf("ExitCode:%d", state.Terminated.ExitCode))
		}
	}
	return cmp.Or(pod.Status.Reason, string(pod.Status.Phase))
}

func nodeColumns() []kind.Column {
	return []kind.Column{
		column("Status", func(node *corev1.Node) string {
			status := "Unknown"
			if i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
				return c.Type == corev1.NodeReady
			}); i >= 0 {
				if status = "NotReady"; node.Status.Conditions[i].Status == corev1.ConditionTrue {
					status = "Ready"
				}
			}
			if node.Spec.Unschedulable {
				status += ",SchedulingDisabled"
			}
			return status
		}),
		kind.Age,
		column("Version", func(node *corev1.Node) string { return node.Status.NodeInfo.KubeletVersion }),
	}
}

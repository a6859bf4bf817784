package kubelet

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// defaultToleration is what admission gives a pod that says nothing of unreachable nodes.
const defaultToleration = 300

// PlanEviction returns what the control plane does about a pod whose node may be lost.
func PlanEviction(s State, now time.Time) []control.Action {
	if !s.Faults.NodeLost || s.Pod.Spec.NodeName == "" {
		return nil
	}
	noticed := s.LostAt.Add(s.Timing.MonitorGrace)
	if now.Before(noticed) {
		return []control.Action{control.Wait(noticed)}
	}
	status := editable(s.Pod)
	if kube.PodReady(s.Pod) {
		setCondition(status, corev1.PodReady, false, "", now)
		return []control.Action{writeStatus(s.Pod, status)}
	}
	seconds, limited := toleration(s.Pod)
	if !limited || kube.Terminating(s.Pod) {
		return nil
	}
	if due := noticed.Add(time.Duration(seconds) * s.Timing.TolerationSecond); now.Before(due) {
		return []control.Action{control.Wait(due)}
	}
	var actions []control.Action
	if kube.PodCondition(status, corev1.DisruptionTarget) == nil {
		status.Conditions = append(status.Conditions, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByTaintManager",
			LastTransitionTime: stamp(now),
		})
		actions = append(actions, writeStatus(s.Pod, status))
	}
	return append(actions, control.Delete(s.Pod, control.Exactly(s.Pod)))
}

// toleration returns for how long the pod may stay on an unreachable node, if there is a limit.
func toleration(pod *corev1.Pod) (seconds int64, limited bool) {
	const forEver = 1 << 32 // anything longer would overflow a Duration
	for _, t := range pod.Spec.Tolerations {
		if (t.Key == "" || t.Key == corev1.TaintNodeUnreachable) &&
			(t.Effect == "" || t.Effect == corev1.TaintEffectNoExecute) {
			if t.TolerationSeconds == nil || *t.TolerationSeconds > forEver {
				return 0, false
			}
			return max(0, *t.TolerationSeconds), true
		}
	}
	return defaultToleration, true
}

package model

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// states are those that a scenario can name, the most telling first. A member may be in several.
var states = []string{"gone", "terminating", "crashlooping", "left", "leaving", "ready", "joining", "pending"}

// State is the most telling state that the member is in.
func (m *Member) State() string {
	if i := slices.IndexFunc(states, m.Is); i >= 0 {
		return states[i]
	}
	return "unready"
}

// Is reports whether the member is in a state. A nil member is gone.
func (m *Member) Is(state string) bool {
	if m == nil {
		return state == "gone"
	}
	pod := m.Pod()
	started := pod != nil && pod.Status.Phase != corev1.PodPending
	if pod != nil && m.world.Header.Members {
		started = m.world.booted[pod.UID]
	}
	switch state {
	case "gone":
		return pod == nil
	case "terminating":
		return pod != nil && kube.Terminating(pod)
	case "crashlooping":
		return pod != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, isBackingOff)
	case "left", "leaving":
		return m.Life != nil && string(m.Life.Act) == state
	case "ready":
		return m.Available()
	case "joining":
		if m.world.Header.Members {
			return started && m.Life != nil && m.Life.Act == trace.Joining
		}
		return started && m.readyAt == nil
	default:
		return pod != nil && !started
	}
}

// isBackingOff also takes a container that has crashed again, since a kubelet with a short back-off may never report the wait.
func isBackingOff(status corev1.ContainerStatus) bool {
	return status.State.Waiting != nil && status.State.Waiting.Reason == "CrashLoopBackOff" ||
		status.State.Terminated != nil && status.RestartCount > 0 && status.State.Terminated.ExitCode != 0
}

// Restarts is how often the containers of its present pod have restarted.
func (m *Member) Restarts() int {
	n := 0
	if pod := m.Pod(); pod != nil {
		for _, status := range pod.Status.ContainerStatuses {
			n += int(status.RestartCount)
		}
	}
	return n
}

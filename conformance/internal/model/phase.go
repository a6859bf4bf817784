package model

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// phases are those that a scenario can name, the most telling first. A member may be in several.
var phases = []string{"gone", "terminating", "crashlooping", "left", "leaving", "ready", "joining", "pending"}

// Phase is the most telling phase that the member is in.
func (m *Member) Phase() string {
	if i := slices.IndexFunc(phases, m.Is); i >= 0 {
		return phases[i]
	}
	return "unready"
}

// Is reports whether the member is in a phase. A nil member is gone.
func (m *Member) Is(phase string) bool {
	if m == nil {
		return phase == "gone"
	}
	pod, reports := m.Pod(), m.state.Header.Members
	started := pod != nil && pod.Status.Phase != corev1.PodPending
	if pod != nil && reports {
		started = m.state.Members.booted.Has(pod.UID)
	}
	switch phase {
	case "gone":
		return pod == nil
	case "terminating":
		return pod != nil && kube.Terminating(pod)
	case "crashlooping":
		return pod != nil && (slices.ContainsFunc(pod.Status.ContainerStatuses, isBackingOff) ||
			slices.ContainsFunc(pod.Status.InitContainerStatuses, isBackingOff))
	case "left", "leaving":
		return m.Identity != nil && string(m.Identity.Act) == phase
	case string(trace.Primary), string(trace.Replica):
		return string(m.state.Replication.Of(m.Name).Role) == phase
	case "ready":
		return m.Available()
	case "joining":
		if reports {
			return started && m.Identity != nil && m.Identity.Act == trace.Joining
		}
		return started && !m.WasReady()
	default:
		return pod != nil && !started
	}
}

// isBackingOff also takes a container that has crashed again: a kubelet with a short back-off may never report the
// wait.
func isBackingOff(status corev1.ContainerStatus) bool {
	return status.State.Waiting != nil && status.State.Waiting.Reason == "CrashLoopBackOff" ||
		status.State.Terminated != nil && status.RestartCount > 0 && status.State.Terminated.ExitCode != 0
}

// Restarts is how often the containers of the member's present pod have restarted.
func (m *Member) Restarts() (n int) {
	if pod := m.Pod(); pod != nil {
		for _, status := range pod.Status.ContainerStatuses {
			n += int(status.RestartCount)
		}
	}
	return n
}

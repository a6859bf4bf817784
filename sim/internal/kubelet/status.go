package kubelet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// status is the pod's status with the kubelet's part brought up to date.
func (s *State) status(now time.Time) *corev1.PodStatus {
	lifecycle, status := &s.Lifecycle, editable(s.Pod)
	started := lifecycle.Starts > 0
	switch {
	case lifecycle.Ended && started && lifecycle.Last.Code == exitStopped:
		status.Phase = corev1.PodSucceeded
	case lifecycle.Ended:
		status.Phase = corev1.PodFailed
	case lifecycle.initialized():
		status.Phase = corev1.PodRunning
	}
	status.ObservedGeneration = s.Pod.Generation
	if status.StartTime == nil {
		status.StartTime = ptr.To(stamp(lifecycle.Accepted))
	}
	if started && status.PodIP == "" {
		status.PodIP, status.PodIPs = s.Address, []corev1.PodIP{{IP: s.Address}}
		status.HostIP = cmp.Or(s.HostAddress, s.Address)
		status.HostIPs = []corev1.HostIP{{IP: status.HostIP}}
	}

	status.InitContainerStatuses, status.ContainerStatuses = s.initContainerStatuses(now), nil
	for i := range s.Pod.Spec.Containers {
		container := s.waitingStatus(&s.Pod.Spec.Containers[i])
		if lifecycle.initialized() {
			container = s.containerStatus(&s.Pod.Spec.Containers[i], now)
		}
		status.ContainerStatuses = append(status.ContainerStatuses, container)
	}

	unready := "ContainersNotReady"
	if lifecycle.Ended {
		unready = map[corev1.PodPhase]string{corev1.PodSucceeded: "PodCompleted", corev1.PodFailed: "PodFailed"}[status.Phase]
	}
	setCondition(status, corev1.PodScheduled, true, "", now)
	setCondition(status, corev1.PodReadyToStartContainers, started && !lifecycle.Ended, "", now)
	setCondition(status, corev1.PodInitialized, lifecycle.initialized() ||
		len(s.Pod.Spec.InitContainers) == 0, "ContainersNotInitialized", now)
	setCondition(status, corev1.ContainersReady, lifecycle.Ready, unready, now)
	gated := slices.ContainsFunc(s.Pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		condition := kube.PodCondition(status, gate.ConditionType)
		return condition == nil || condition.Status != corev1.ConditionTrue
	})
	if lifecycle.Ready && gated {
		unready = "ReadinessGatesNotReady"
	}
	setCondition(status, corev1.PodReady, lifecycle.Ready && !gated, unready, now)
	return status
}

// waitingStatus is that of a container that has never run.
func (s *State) waitingStatus(container *corev1.Container) corev1.ContainerStatus {
	waiting := &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	if len(s.Pod.Spec.InitContainers) > 0 {
		waiting.Reason = "PodInitializing"
	}
	return corev1.ContainerStatus{
		Name: container.Name, Image: container.Image, Started: ptr.To(false), State: corev1.ContainerState{Waiting: waiting},
	}
}

// containerStatus is that of a container whose starts and exits the pod's Lifecycle counts.
func (s *State) containerStatus(container *corev1.Container, now time.Time) corev1.ContainerStatus {
	lifecycle := &s.Lifecycle
	startedUp := lifecycle.Running && !now.Before(s.startedUpAt(container))
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: lifecycle.Ready,
		Started: &startedUp}
	// The program answers through the containers that have a probe, or through all if none has.
	if !hasProbe(container) && slices.ContainsFunc(s.lasting(), hasProbe) {
		status.Ready = startedUp
	}
	status.RestartCount = lifecycle.Starts - 1
	status.ContainerID = s.containerID(container, status.RestartCount)
	status.LastTerminationState.Terminated = lifecycle.Last.terminated()
	switch {
	case lifecycle.Running:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: stamp(lifecycle.StartedAt)}
	case lifecycle.BackOff > 0 && !lifecycle.Ended:
		status.State.Waiting = &corev1.ContainerStateWaiting{
			Reason:  "CrashLoopBackOff",
			Message: fmt.Sprintf("back-off %s restarting failed container %s", lifecycle.BackOff, container.Name),
		}
	default:
		status.State.Terminated, status.LastTerminationState.Terminated = lifecycle.Last.terminated(),
			lifecycle.BeforeLast.terminated()
	}
	return status
}

func (s *State) initContainerStatuses(now time.Time) (statuses []corev1.ContainerStatus) {
	lifecycle := &s.Lifecycle
	reached := lifecycle.Starts > 0
	for i := range s.Pod.Spec.InitContainers {
		container := &s.Pod.Spec.InitContainers[i]
		status := corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: true, Started: ptr.To(false),
			ContainerID: s.containerID(container, 0),
		}
		switch {
		case !reached:
			status = s.waitingStatus(container)
		case container.Name == lifecycle.FailedInit:
			status, reached = s.containerStatus(container, now), false
		case isSidecar(container) && lifecycle.initialized():
			status = s.containerStatus(container, now)
		case isSidecar(container) && !lifecycle.Ended:
			status.Started, status.State.Running = ptr.To(true),
				&corev1.ContainerStateRunning{StartedAt: stamp(lifecycle.Accepted)}
		default:
			status.State.Terminated = Exit{Code: exitStopped, Started: lifecycle.Accepted,
				Finished: lifecycle.Accepted}.terminated()
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (s *State) containerID(container *corev1.Container, restarts int32) string {
	return fmt.Sprintf("seatrial://%s-%s-%d", s.Pod.UID, container.Name, restarts)
}

func (e Exit) terminated() *corev1.ContainerStateTerminated {
	if e.Finished.IsZero() {
		return nil
	}
	reason := map[int32]string{exitStopped: "Completed", exitCrashed: "Error", exitUnknown: "Unknown"}[e.Code]
	return &corev1.ContainerStateTerminated{ExitCode: e.Code, Reason: reason, StartedAt: stamp(e.Started),
		FinishedAt: stamp(e.Finished)}
}

// setCondition gives the reason only to a condition that does not hold.
func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool, reason string, now time.Time) {
	want := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, LastTransitionTime: stamp(now)}
	if holds {
		want.Status, want.Reason = corev1.ConditionTrue, ""
	}
	switch have := kube.PodCondition(status, kind); {
	case have == nil:
		status.Conditions = append(status.Conditions, want)
	case have.Status != want.Status:
		*have = want
	default:
		have.Reason = want.Reason
	}
}

// editable returns a copy of the pod's status whose fields and conditions may be set.
func editable(pod *corev1.Pod) *corev1.PodStatus {
	status := pod.Status
	status.Conditions = slices.Clone(status.Conditions)
	return &status
}

func writeStatus(pod *corev1.Pod, status *corev1.PodStatus) control.Action {
	changed := *pod // shares all but the status
	changed.Status = *status
	return control.Update(&changed, "status")
}

// stamp drops what the API would, so that a status that was written compares equal.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

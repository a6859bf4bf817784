package kubelet

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/sim/internal/control"
)

// status is the pod's status with the kubelet's part brought up to date.
func (s *State) status(now time.Time) *corev1.PodStatus {
	life, status := &s.Life, editable(s.Pod)
	started := life.Starts > 0
	switch {
	case life.Ended && started && life.Last.Code == exitStopped:
		status.Phase = corev1.PodSucceeded
	case life.Ended:
		status.Phase = corev1.PodFailed
	case life.initialized():
		status.Phase = corev1.PodRunning
	}
	status.ObservedGeneration = s.Pod.Generation
	if status.StartTime == nil {
		status.StartTime = ptr.To(stamp(life.Accepted))
	}
	if started && status.PodIP == "" {
		status.PodIP, status.PodIPs = s.Address, []corev1.PodIP{{IP: s.Address}}
		status.HostIP, status.HostIPs = s.Address, []corev1.HostIP{{IP: s.Address}}
	}

	status.InitContainerStatuses, status.ContainerStatuses = s.initContainerStatuses(now), nil
	for i := range s.Pod.Spec.Containers {
		container := s.waitingStatus(&s.Pod.Spec.Containers[i])
		if life.initialized() {
			container = s.containerStatus(&s.Pod.Spec.Containers[i], now)
		}
		status.ContainerStatuses = append(status.ContainerStatuses, container)
	}

	unready := "ContainersNotReady"
	if life.Ended {
		unready = map[corev1.PodPhase]string{corev1.PodSucceeded: "PodCompleted", corev1.PodFailed: "PodFailed"}[status.Phase]
	}
	setCondition(status, corev1.PodScheduled, true, "", now)
	setCondition(status, corev1.PodReadyToStartContainers, started && !life.Ended, "", now)
	setCondition(status, corev1.PodInitialized, life.initialized() || len(s.Pod.Spec.InitContainers) == 0, "ContainersNotInitialized", now)
	setCondition(status, corev1.ContainersReady, life.Ready, unready, now)
	gated := slices.ContainsFunc(s.Pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool {
		condition := control.Condition(status, gate.ConditionType)
		return condition == nil || condition.Status != corev1.ConditionTrue
	})
	if life.Ready && gated {
		unready = "ReadinessGatesNotReady"
	}
	setCondition(status, corev1.PodReady, life.Ready && !gated, unready, now)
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

// containerStatus is that of a container whose starts and exits the pod's Life counts.
func (s *State) containerStatus(container *corev1.Container, now time.Time) corev1.ContainerStatus {
	life := &s.Life
	startedUp := life.Running && !now.Before(s.startedUpAt(container))
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: life.Ready, Started: &startedUp}
	// The program answers through the containers that have a probe, or through all if none has.
	if !hasProbe(container) && slices.ContainsFunc(s.lasting(), hasProbe) {
		status.Ready = startedUp
	}
	status.RestartCount = life.Starts - 1
	status.ContainerID = s.containerID(container, status.RestartCount)
	status.LastTerminationState.Terminated = life.Last.terminated()
	switch {
	case life.Running:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: stamp(life.StartedAt)}
	case life.BackOff > 0 && !life.Ended:
		status.State.Waiting = &corev1.ContainerStateWaiting{
			Reason:  "CrashLoopBackOff",
			Message: fmt.Sprintf("back-off %s restarting failed container %s", life.BackOff, container.Name),
		}
	default:
		status.State.Terminated, status.LastTerminationState.Terminated = life.Last.terminated(), life.BeforeLast.terminated()
	}
	return status
}

func (s *State) initContainerStatuses(now time.Time) (statuses []corev1.ContainerStatus) {
	life := &s.Life
	reached := life.Starts > 0
	for i := range s.Pod.Spec.InitContainers {
		container := &s.Pod.Spec.InitContainers[i]
		status := corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: true, Started: ptr.To(false), ContainerID: s.containerID(container, 0),
		}
		switch {
		case !reached:
			status = s.waitingStatus(container)
		case container.Name == life.FailedInit:
			status, reached = s.containerStatus(container, now), false
		case isSidecar(container) && life.initialized():
			status = s.containerStatus(container, now)
		case isSidecar(container) && !life.Ended:
			status.Started, status.State.Running = ptr.To(true), &corev1.ContainerStateRunning{StartedAt: stamp(life.Accepted)}
		default:
			status.State.Terminated = Exit{Code: exitStopped, Started: life.Accepted, Finished: life.Accepted}.terminated()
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
	return &corev1.ContainerStateTerminated{ExitCode: e.Code, Reason: reason, StartedAt: stamp(e.Started), FinishedAt: stamp(e.Finished)}
}

// setCondition gives the reason only to a condition that does not hold.
func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool, reason string, now time.Time) {
	want := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, LastTransitionTime: stamp(now)}
	if holds {
		want.Status, want.Reason = corev1.ConditionTrue, ""
	}
	switch have := control.Condition(status, kind); {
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

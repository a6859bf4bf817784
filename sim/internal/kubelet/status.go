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
	case started:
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

	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for i := range s.Pod.Spec.InitContainers {
		status.InitContainerStatuses = append(status.InitContainerStatuses, s.initContainerStatus(&s.Pod.Spec.InitContainers[i]))
	}
	for i := range s.Pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, s.containerStatus(&s.Pod.Spec.Containers[i]))
	}

	unready := "ContainersNotReady"
	if life.Ended {
		unready = map[corev1.PodPhase]string{corev1.PodSucceeded: "PodCompleted", corev1.PodFailed: "PodFailed"}[status.Phase]
	}
	setCondition(status, corev1.PodScheduled, true, "", now)
	setCondition(status, corev1.PodReadyToStartContainers, started && !life.Ended, "", now)
	setCondition(status, corev1.PodInitialized, started || len(s.Pod.Spec.InitContainers) == 0, "ContainersNotInitialized", now)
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

func (s *State) containerStatus(container *corev1.Container) corev1.ContainerStatus {
	life := &s.Life
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: life.Ready, Started: ptr.To(life.Running)}
	// The program answers through the containers that have a probe, or through all if none has.
	if container.ReadinessProbe == nil && slices.ContainsFunc(s.Pod.Spec.Containers, hasProbe) {
		status.Ready = life.Running
	}
	if life.Starts == 0 {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
		if len(s.Pod.Spec.InitContainers) > 0 {
			status.State.Waiting.Reason = "PodInitializing"
		}
		return status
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

func (s *State) initContainerStatus(container *corev1.Container) corev1.ContainerStatus {
	if sidecar := ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways; sidecar || s.Life.Starts == 0 {
		return s.containerStatus(container)
	}
	completed := Exit{Code: exitStopped, Started: s.Life.Accepted, Finished: s.Life.Accepted}
	return corev1.ContainerStatus{
		Name: container.Name, Image: container.Image, Ready: true, Started: ptr.To(false), ContainerID: s.containerID(container, 0),
		State: corev1.ContainerState{Terminated: completed.terminated()},
	}
}

func (s *State) containerID(container *corev1.Container, restarts int32) string {
	return fmt.Sprintf("seatrial://%s-%s-%d", s.Pod.UID, container.Name, restarts)
}

func hasProbe(container corev1.Container) bool { return container.ReadinessProbe != nil }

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

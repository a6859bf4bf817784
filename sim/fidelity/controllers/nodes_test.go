package controllers_test

import (
	"encoding/json"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// The steps of the scheduler, the kubelet and the storage driver, which act only when a sequence says so.

// aDay is a minReadySeconds that no sequence waits out. A pod gets past it by saying that it has long been ready.
const aDay = 24 * 60 * 60

// report has a pod's node say something of it, unless the pod has finished. It schedules the pod first, if need be.
func report(ordinal int, what string, status func() *corev1.PodStatus) step {
	return step{name: podName(ordinal) + " " + what, do: func(s stage) error {
		pod := s.state.pod(ordinal)
		if pod == nil || kube.PodFinished(pod) {
			return nil
		}
		if pod.Spec.NodeName == "" {
			if err := s.api.Bind(s.ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: pod.Name}},
				"node"); err != nil {
				return err
			}
		}
		if status == nil {
			return nil
		}
		patch, err := json.Marshal(map[string]*corev1.PodStatus{"status": status()})
		if err != nil {
			return err
		}
		return s.patch(kube.PodKind, pod.Name, "status", string(patch))
	}}
}

func inPhase(
	phase corev1.PodPhase, ready corev1.ConditionStatus, age time.Duration, state corev1.ContainerState,
) func() *corev1.PodStatus {
	return func() *corev1.PodStatus {
		return &corev1.PodStatus{
			Phase: phase,
			Conditions: []corev1.PodCondition{
				{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.NewTime(time.Now().Add(-age))},
			},
			ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: state}},
		}
	}
}

var (
	running    = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	backingOff = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	exited     = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
)

func schedule(ordinal int) step { return report(ordinal, "is scheduled", nil) }

func ready(ordinal int) step {
	return report(ordinal, "has long been ready",
		inPhase(corev1.PodRunning, corev1.ConditionTrue, 2*aDay*time.Second, running))
}

func justReady(ordinal int) step {
	return report(ordinal, "has just become ready", inPhase(corev1.PodRunning, corev1.ConditionTrue, 0, running))
}

func unready(ordinal int) step {
	return report(ordinal, "runs, and is not ready", inPhase(corev1.PodRunning, corev1.ConditionFalse, 0, running))
}

func crashLoop(ordinal int) step {
	return report(ordinal, "crash-loops", inPhase(corev1.PodRunning, corev1.ConditionFalse, 0, backingOff))
}

func finish(ordinal int, phase corev1.PodPhase) step {
	return report(ordinal, "ends as "+string(phase), inPhase(phase, corev1.ConditionFalse, 0, exited))
}

// readyInTime is justReady, and then waits for minReadySeconds to pass.
func readyInTime(ordinal int) step {
	s := justReady(ordinal)
	s.name += ", and time passes"
	s.until = func(set *appsv1.StatefulSet) bool { return set.Status.AvailableReplicas > 0 }
	return s
}

// remove is the kubelet's last word on a terminating pod, and a forced deletion of any other.
func remove(ordinal int) step {
	return step{name: podName(ordinal) + " is deleted with no grace", do: func(s stage) error {
		return s.api.Delete(s.ctx, s.ref(kube.PodKind, podName(ordinal)), *metav1.NewDeleteOptions(0))
	}}
}

func bindClaim(ordinal int) step {
	return step{name: claimName(ordinal) + " is bound", do: func(s stage) error {
		return s.patch(kube.ClaimKind, claimName(ordinal), "status",
			fmt.Sprintf(`{"status":{"phase":%q,"capacity":{"storage":"2Gi"}}}`, corev1.ClaimBound))
	}}
}

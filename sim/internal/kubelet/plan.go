package kubelet

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Plan returns what the kubelet tells the API server of a pod whose Lifecycle has been advanced to now.
func Plan(s State, now time.Time) []control.Action {
	if s.Faults.NodeLost {
		return nil
	}
	var actions []control.Action
	// A pod that is about to start for the first time is not worth a write.
	if starting := s.Lifecycle.Starts == 0 && !s.Lifecycle.StartAt.IsZero(); !starting && !kube.PodFinished(s.Pod) {
		if status := s.status(now); !equality.Semantic.DeepEqual(status, &s.Pod.Status) {
			actions = append(actions, writeStatus(s.Pod, status))
		}
	}
	// With no grace left, only a finalizer keeps the pod.
	if s.Lifecycle.Ended && kube.Terminating(s.Pod) && !s.Faults.HoldTerminating &&
		ptr.Deref(s.Pod.DeletionGracePeriodSeconds, 0) > 0 {
		options := control.Exactly(s.Pod)
		options.GracePeriodSeconds = ptr.To[int64](0)
		actions = append(actions, control.Delete(s.Pod, options))
	}
	times := []time.Time{s.Lifecycle.StartAt, s.Lifecycle.StopAt}
	if s.Lifecycle.Ready != s.Lifecycle.Answer {
		times = append(times, s.noticedAt())
	}
	if s.Lifecycle.Running && s.Exits {
		times = append(times, s.Lifecycle.StartedAt.Add(s.Timing.Job))
	}
	if s.Lifecycle.Running {
		for i := range s.Pod.Spec.Containers {
			times = append(times, s.startedUpAt(&s.Pod.Spec.Containers[i]))
		}
	}
	if times = slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }); len(times) > 0 &&
		!s.Lifecycle.Ended {
		actions = append(actions, control.Wait(slices.MinFunc(times, time.Time.Compare)))
	}
	return actions
}

package volumes

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

type condition = corev1.PersistentVolumeClaimCondition

// usage is the Unused condition of a claim that those pods name.
// An unscheduled pod counts here, and a finished one does not.
func usage(pods []*corev1.Pod) condition {
	if slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !kube.PodFinished(pod) }) {
		return condition{Type: corev1.PersistentVolumeClaimUnused, Status: corev1.ConditionFalse, Reason: "PodUsingPVC",
			Message: "A pod is currently referencing this PVC"}
	}
	return condition{Type: corev1.PersistentVolumeClaimUnused, Status: corev1.ConditionTrue, Reason: "NoPodsUsingPVC",
		Message: "No pods are currently referencing this PVC"}
}

func marked(claim *corev1.PersistentVolumeClaim, want condition) bool {
	return slices.ContainsFunc(claim.Status.Conditions, func(have condition) bool {
		return have.Type == want.Type && have.Status == want.Status
	})
}

func mark(claim *corev1.PersistentVolumeClaim, want condition, now time.Time) *corev1.PersistentVolumeClaim {
	claim, want.LastTransitionTime = claim.DeepCopy(), metav1.NewTime(now.Truncate(time.Second))
	others := slices.DeleteFunc(claim.Status.Conditions, func(have condition) bool { return have.Type == want.Type })
	claim.Status.Conditions = slices.Concat(others, []condition{want})
	return claim
}

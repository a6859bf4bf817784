// Package volumes binds claims, grows them, and holds a deleted one while a pod uses it.
// Every claim binds, whatever its class, and grows with or without a pod.
package volumes

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const protection = "kubernetes.io/pvc-protection"

// State is all that one sync of a claim looks at.
type State struct {
	Behaviour Behaviour
	Claim     *corev1.PersistentVolumeClaim
	// Pods are those that name the claim.
	Pods []*corev1.Pod
	// Due is when the storage that the claim lacks will be there.
	Due time.Time
}

// Plan returns the next write that a claim needs.
func Plan(s State, now time.Time) []control.Action {
	claim := s.Claim
	protected := slices.Contains(claim.Finalizers, protection)
	switch {
	case kube.Terminating(claim):
		if !s.Behaviour.Protects || !protected ||
			slices.ContainsFunc(s.Pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }) {
			return nil
		}
		others := slices.DeleteFunc(slices.Clone(claim.Finalizers), func(name string) bool { return name == protection })
		return []control.Action{control.SetFinalizers(claim, others)}
	case s.Behaviour.Protects && !protected:
		return []control.Action{control.SetFinalizers(claim, append(slices.Clone(claim.Finalizers), protection))}
	case s.Behaviour.MarksUnused && claim.Status.Phase == corev1.ClaimBound && !marked(claim, usage(s.Pods)):
		return []control.Action{control.Update(mark(claim, usage(s.Pods), now), "status")}
	case !lacksStorage(claim):
		return nil
	case now.Before(s.Due):
		return []control.Action{control.Wait(s.Due)}
	}
	claim = claim.DeepCopy()
	if claim.Spec.VolumeName == "" {
		claim.Spec.VolumeName = provisionedName(claim)
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, "pv.kubernetes.io/bind-completed", "yes")
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, "pv.kubernetes.io/bound-by-controller", "yes")
		return []control.Action{control.Update(claim, "")}
	}
	claim.Status.Phase, claim.Status.AccessModes = corev1.ClaimBound, claim.Spec.AccessModes
	claim.Status.Capacity = corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()}
	return []control.Action{control.Update(claim, "status")}
}

func lacksStorage(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Status.Phase != corev1.ClaimBound ||
		claim.Status.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0
}

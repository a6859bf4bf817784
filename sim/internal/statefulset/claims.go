package statefulset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

func claimName(template *corev1.PersistentVolumeClaim, pod string) string {
	return template.Name + "-" + pod
}

// claimsOf returns those of a pod's claims that exist.
func (s *sync) claimsOf(pod string) []*corev1.PersistentVolumeClaim {
	var claims []*corev1.PersistentVolumeClaim
	for i := range s.Set.Spec.VolumeClaimTemplates {
		if claim := s.Claim(claimName(&s.Set.Spec.VolumeClaimTemplates[i], pod)); claim != nil {
			claims = append(claims, claim)
		}
	}
	return claims
}

// createClaims makes a pod's missing claims, and reports whether the pod can go on: it must be free to, and have no
// claim that is terminating.
func (s *sync) createClaims(pod string, free bool) bool {
	usable := free && !slices.ContainsFunc(s.claimsOf(pod), func(claim *corev1.PersistentVolumeClaim) bool {
		return kube.Terminating(claim)
	})
	for i := range s.Set.Spec.VolumeClaimTemplates {
		template := &s.Set.Spec.VolumeClaimTemplates[i]
		if s.Claim(claimName(template, pod)) != nil {
			continue
		}
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: *template.Spec.DeepCopy()}
		claim.Name, claim.Namespace = claimName(template, pod), s.Set.Namespace
		claim.Labels = labels.Merge(claim.Labels, s.Set.Spec.Selector.MatchLabels)
		// Kubernetes adds the owner once the pod is made, and leaks the claim if the set goes in between.
		if _, whenDeleted := s.deletesClaims(); usable && whenDeleted && metav1.GetControllerOfNoCopy(claim) == nil {
			claim.OwnerReferences = append(claim.OwnerReferences, controlledBy(s.Set))
		}
		s.do(control.Create(claim))
	}
	return usable
}

func (s *sync) mountsAllClaims(pod *corev1.Pod) bool {
	mounted := control.ClaimNames(pod)
	for i := range s.Set.Spec.VolumeClaimTemplates {
		if !slices.Contains(mounted, claimName(&s.Set.Spec.VolumeClaimTemplates[i], pod.Name)) {
			return false
		}
	}
	return true
}

// claimGoesWithEarlierPod reports whether the garbage collector has yet to take a claim of a pod that was scaled away.
func (s *sync) claimGoesWithEarlierPod(pod string) bool {
	if whenScaled, _ := s.deletesClaims(); !whenScaled {
		return false
	}
	return slices.ContainsFunc(s.claimsOf(pod), func(claim *corev1.PersistentVolumeClaim) bool {
		return slices.ContainsFunc(claim.OwnerReferences, func(ref metav1.OwnerReference) bool {
			return ref.Kind == kube.PodKind.Kind && ref.Name == pod
		})
	})
}

// setClaimOwners gives a pod's claims the owner that the retention policy calls for.
func (s *sync) setClaimOwners(pod *corev1.Pod) {
	var owner kube.Object
	whenScaled, whenDeleted := s.deletesClaims()
	if ordinal := ordinalOf(pod); whenScaled && (ordinal < s.first || ordinal >= s.end) {
		owner = pod
	} else if whenDeleted {
		owner = s.Set
	}
	for _, claim := range s.claimsOf(pod.Name) {
		if owners, changed := s.claimOwners(claim, pod, owner); changed {
			s.do(control.SetOwners(claim, owners))
		}
	}
}

func (s *sync) claimOwners(
	claim *corev1.PersistentVolumeClaim, pod *corev1.Pod, owner kube.Object,
) (owners []metav1.OwnerReference, changed bool) {
	var ours []metav1.OwnerReference
	for _, ref := range claim.OwnerReferences {
		switch {
		case ref.UID == s.Set.UID || ref.UID == pod.UID:
			ours = append(ours, ref)
			continue
		case ref.Kind == kube.StatefulSetKind.Kind && ref.Name == s.Set.Name, ref.Kind == kube.PodKind.Kind &&
			ref.Name == pod.Name:
			return nil, false // it goes with an earlier set or pod of this name
		case ptr.Deref(ref.Controller, false):
			owner = nil // another controller decides when it goes
		}
		owners = append(owners, ref)
	}
	if owner == nil {
		return owners, len(ours) > 0
	}
	unchanged := len(ours) == 1 && ours[0].UID == owner.GetUID() && ptr.Deref(ours[0].Controller, false)
	return append(owners, controlledBy(owner)), !unchanged
}

func (s *sync) deletesClaims() (whenScaled, whenDeleted bool) {
	const deletes = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	policy := s.Set.Spec.PersistentVolumeClaimRetentionPolicy
	return policy != nil && policy.WhenScaled == deletes, policy != nil && policy.WhenDeleted == deletes
}

package statefulset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const maxBatch = 500

// progress is how far the repair of one ordinal got.
type progress int

const (
	done progress = iota
	// waiting holds up an OrderedReady set.
	waiting
	// stuck is a write that the API server would refuse. It holds up a Parallel set too.
	stuck
)

// repair looks after the pods in the set's range, lowest first, and reports whether the sync may go on.
func (s *sync) repair() bool {
	// A Parallel set works in batches that double, and finishes the batch in which it gets stuck.
	for from, size := s.first, 1; from < s.end; from, size = from+size, min(2*size, maxBatch) {
		worst := done
		for ordinal := from; ordinal < min(from+size, s.end); ordinal++ {
			if worst = max(worst, s.repairOne(ordinal)); s.ordered && worst != done {
				return false
			}
		}
		if worst == stuck {
			return false
		}
	}
	return true
}

func (s *sync) repairOne(ordinal int) progress {
	pod := s.pods[ordinal]
	switch {
	case pod == nil:
		return s.createPod(ordinal)
	case kube.PodFinished(pod):
		if !kube.Terminating(pod) {
			s.deletePod(pod)
		}
		return waiting
	case s.ordered && !s.healthy(pod) && pod.Status.Phase != corev1.PodPending:
		return waiting
	case !s.mountsAllClaims(pod):
		// An adopted pod lacks a claim that the new set has, and a pod's volumes cannot change.
		s.createClaims(pod.Name, false)
		return stuck
	case pod.Status.Phase == corev1.PodPending && !s.createClaims(pod.Name, true):
		return stuck
	}
	s.setClaimOwners(pod)
	if s.ordered && !s.healthy(pod) {
		return waiting
	}
	s.restoreIdentity(pod)
	return done
}

func (s *sync) createPod(ordinal int) progress {
	name := kube.PodName(s.Set.Name, ordinal)
	if s.claimGoesWithEarlierPod(name) {
		return waiting
	}
	pod := s.newPod(ordinal)
	if !s.createClaims(name, !s.taken[ordinal] && pod != nil) {
		return stuck
	}
	s.do(control.Create(pod))
	s.made[ordinal] = pod
	return waiting
}

// shrink deletes surplus pods, highest first, and reports whether the sync may go on.
func (s *sync) shrink() bool {
	for _, pod := range s.surplus {
		s.setClaimOwners(pod)
	}
	for i, pod := range s.surplus {
		// Under OrderedReady every kept pod is healthy by now, so only a surplus pod can be a lower unhealthy one.
		blocked := s.ordered && !s.healthy(pod) &&
			slices.ContainsFunc(s.surplus[i+1:], func(lower *corev1.Pod) bool { return !s.healthy(lower) })
		if !blocked && !kube.Terminating(pod) {
			s.deletePod(pod)
		}
		if s.ordered {
			return false
		}
	}
	return true
}

// deletePod sends no precondition and makes no eviction, as Kubernetes does not.
func (s *sync) deletePod(pod *corev1.Pod) {
	if !slices.ContainsFunc(s.actions, func(a control.Action) bool {
		return a.Verb == control.Deletes && a.Object == kube.Object(pod)
	}) {
		s.do(control.Delete(pod, metav1.DeleteOptions{}))
	}
}

package statefulset

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
)

// roll deletes the pods whose turn it is to move to the update revision.
func (s *sync) roll() {
	if s.Set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return
	}
	if s.Behaviour.MaxUnavailable {
		s.rollWithinBudget()
		return
	}
	for ordinal := s.end - 1; ordinal >= s.lowestToUpdate(); ordinal-- {
		pod := s.podToRoll(ordinal)
		if s.outdated(pod) {
			s.replace(pod)
			return
		}
		if !s.healthy(pod) {
			return
		}
	}
}

func (s *sync) rollWithinBudget() {
	budget := s.maxUnavailable()
	for ordinal := s.end - 1; ordinal >= s.first; ordinal-- {
		if pod := s.podToRoll(ordinal); !s.healthy(pod) {
			budget--
			if s.Behaviour.UnavailableFirst && s.outdated(pod) && ordinal >= s.lowestToUpdate() {
				s.replace(pod)
			}
		}
	}
	for ordinal := s.end - 1; ordinal >= s.lowestToUpdate() && budget > 0; ordinal-- {
		if pod := s.pods[ordinal]; s.outdated(pod) && (s.healthy(pod) || !s.Behaviour.UnavailableFirst) {
			s.replace(pod)
			budget--
		}
	}
}

// podToRoll includes a pod that this sync makes: Kubernetes deletes one that it made on an old revision at once.
func (s *sync) podToRoll(ordinal int) *corev1.Pod { return cmp.Or(s.pods[ordinal], s.made[ordinal]) }

func (s *sync) replace(pod *corev1.Pod) {
	s.deletePod(pod)
	s.replaced++
}

func (s *sync) outdated(pod *corev1.Pod) bool {
	return pod != nil && !kube.Terminating(pod) && revisionOf(pod) != s.update.Name
}

func (s *sync) lowestToUpdate() int {
	if rolling := s.Set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return s.first + int(ptr.Deref(rolling.Partition, 0))
	}
	return s.first
}

func (s *sync) maxUnavailable() int {
	rolling := s.Set.Spec.UpdateStrategy.RollingUpdate
	if rolling == nil || rolling.MaxUnavailable == nil {
		return 1
	}
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, s.end-s.first, false) // the API server validated it
	return max(1, scaled)
}

// revisionFor returns the revision on which a missing pod is made.
func (s *sync) revisionFor(ordinal int) *appsv1.ControllerRevision {
	lowest := s.lowestToUpdate()
	if strategy := s.Set.Spec.UpdateStrategy; strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType &&
		strategy.RollingUpdate == nil {
		lowest = s.first + int(s.Set.Status.CurrentReplicas)
	}
	if ordinal < lowest {
		return s.current
	}
	return s.update
}

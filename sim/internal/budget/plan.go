// Package budget keeps the status of PodDisruptionBudgets, by which an API server decides evictions.
// As in Kubernetes, a budget that is a share of its pods allows nothing if their owner has no scale subresource.
package budget

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// evictionTimeout is how long a pod whose eviction was granted counts as down before its deletion shows.
const evictionTimeout = 2 * time.Minute

// State is all that one sync of a budget looks at.
type State struct {
	Budget *policyv1.PodDisruptionBudget
	// Pods are the pods that the budget selects, and Scale is how many pods their controllers want.
	Pods  []*corev1.Pod
	Scale int32
	// Failure says why Scale is needed and unknown; empty if it is not.
	Failure string
}

// Plan returns the write that a budget needs.
func Plan(s State, now time.Time) []control.Action {
	budget := s.Budget.DeepCopy()
	status := &budget.Status
	if s.Failure != "" {
		// The rest of the status stays as it was, and so does its generation.
		status.DisruptionsAllowed = 0
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.SyncFailedReason,
			Message: s.Failure, ObservedGeneration: status.ObservedGeneration,
			LastTransitionTime: metav1.NewTime(now.Truncate(time.Second)),
		})
		if equality.Semantic.DeepEqual(status, &s.Budget.Status) {
			return nil
		}
		return []control.Action{control.Update(budget, "status")}
	}
	status.ObservedGeneration, status.CurrentHealthy, status.DisruptedPods = budget.Generation, 0, nil
	var timeouts []time.Time
	for _, pod := range s.Pods {
		granted, evicted := s.Budget.Status.DisruptedPods[pod.Name]
		switch timeout := granted.Add(evictionTimeout); {
		case kube.Terminating(pod):
		case evicted && now.Before(timeout):
			if status.DisruptedPods == nil {
				status.DisruptedPods = map[string]metav1.Time{}
			}
			status.DisruptedPods[pod.Name], timeouts = granted, append(timeouts, timeout)
		case kube.PodReady(pod):
			status.CurrentHealthy++
		}
	}
	status.ExpectedPods, status.DesiredHealthy = s.demand()
	if status.DisruptionsAllowed = 0; status.ExpectedPods > 0 {
		status.DisruptionsAllowed = max(0, status.CurrentHealthy-status.DesiredHealthy)
	}
	allowed := metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.InsufficientPodsReason,
		ObservedGeneration: budget.Generation, LastTransitionTime: metav1.NewTime(now.Truncate(time.Second)),
	}
	if status.DisruptionsAllowed > 0 {
		allowed.Status, allowed.Reason = metav1.ConditionTrue, policyv1.SufficientPodsReason
	}
	meta.SetStatusCondition(&status.Conditions, allowed)

	switch {
	case !equality.Semantic.DeepEqual(status, &s.Budget.Status):
		return []control.Action{control.Update(budget, "status")}
	case len(timeouts) > 0:
		return []control.Action{control.Wait(slices.MinFunc(timeouts, time.Time.Compare))}
	}
	return nil
}

// needsScale reports whether a budget is a share of the pods that there should be, and not of those that there are.
func needsScale(spec *policyv1.PodDisruptionBudgetSpec) bool {
	return spec.MaxUnavailable != nil || spec.MinAvailable != nil && spec.MinAvailable.Type == intstr.String
}

// demand returns how many pods there should be, and how many of them must be healthy.
func (s State) demand() (expected, healthy int32) {
	share := func(value *intstr.IntOrString) int32 {
		n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(s.Scale), true) // what is no percentage counts as 0
		return int32(n)
	}
	switch spec := &s.Budget.Spec; {
	case spec.MaxUnavailable != nil:
		return s.Scale, max(0, s.Scale-share(spec.MaxUnavailable))
	case spec.MinAvailable == nil:
		return 0, 0
	case spec.MinAvailable.Type == intstr.Int:
		return int32(len(s.Pods)), spec.MinAvailable.IntVal
	default:
		return s.Scale, share(spec.MinAvailable)
	}
}

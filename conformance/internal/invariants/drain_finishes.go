package invariants

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// DrainFinishes leaves a cluster that does not match its spec to Converges: a budget is right to hold that up.
var DrainFinishes = Invariant{
	Name:    "drain-finishes",
	Promise: "Once the members match the spec, each of them can be evicted in the end.",
	Needs:   scenarios.Drains,
	New: stateless(drainFinishes, func(_ *model.State, e Event) bool {
		return e.Fault != nil && e.Fault.Traits.Evicts && e.Fault.State == trace.Fired
	}),
}

func drainFinishes(s *model.State, e Event) *Violation {
	drain := s.Faults.Drain()
	if !e.fails(model.Settle) || drain == nil || convergence.Mismatch(s) != nil || convergence.Leftover(s) != nil {
		return nil
	}
	left := s.Undrained(drain)
	if len(left) == 0 {
		return nil
	}
	reason, why := obstacleToEviction(s, left[0])
	return blame(nil, reason, "%s could never be evicted, though every member is ready: %s.", left[0].Name, why).
		restingOn(contract.SettleTimeout)
}

func obstacleToEviction(s *model.State, pod *corev1.Pod) (reason, why string) {
	budgets := s.Objects.BudgetsOver(pod)
	if len(budgets) > 1 {
		return "several-budgets", fmt.Sprintf("the PodDisruptionBudgets %s and %s both select it, and Kubernetes evicts "+
			"no such pod", budgets[0].Name, budgets[1].Name)
	}
	if len(budgets) == 0 || budgets[0].Status.DisruptionsAllowed > 0 {
		return "refused", "no PodDisruptionBudget is in the way, so admission refused"
	}
	name, status := budgets[0].Name, &budgets[0].Status
	switch allowed := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition); {
	case allowed != nil && allowed.Reason == policyv1.SyncFailedReason:
		return "no-scale", fmt.Sprintf("Kubernetes cannot work out PodDisruptionBudget %s (%s), and so allows no eviction; "+
			"only a whole number in minAvailable works with such an owner", name, allowed.Message)
	case status.ExpectedPods == 0:
		return "no-scale", fmt.Sprintf("PodDisruptionBudget %s expects no pods, and so allows no eviction; "+
			"only a whole number in minAvailable works for pods that have no controller", name)
	}
	return "no-room-in-budget", fmt.Sprintf("PodDisruptionBudget %s wants %d healthy pods, and has %d", name,
		status.DesiredHealthy, status.CurrentHealthy)
}

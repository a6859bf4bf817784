package bugs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// badTemplates are mistakes that show only while new pods never become ready.
func badTemplates() []Bug {
	return []Bug{
		{
			Name: "restart-next-after-timeout", CaughtBy: "disruption-budget", NeedsVirtualTime: true,
			Mistake: "Waits five minutes for a restarted member, and then restarts the next.",
			Source:  "https://github.com/strimzi/strimzi-kafka-operator/issues/1001",
			Replace: func(d *reference.Decisions) {
				d.SafeToRestart = func(s *plan.State) bool {
					return s.SetIsObserved() && !slices.ContainsFunc(s.Below(s.Size()), func(m plan.Member) bool {
						return !m.Available() &&
							(m.Pod == nil || m.Terminating() || time.Since(m.Pod.CreationTimestamp.Time) < 5*time.Minute)
					})
				}
			},
		},
		{
			Name: "keep-pending-pod", CaughtBy: "converges",
			Mistake: "Replaces an outdated pod that has crashed, but waits for one that was never scheduled.",
			Source:  "https://github.com/cloudnative-pg/cloudnative-pg/issues/3541",
			Replace: func(d *reference.Decisions) {
				d.ReplacesAtOnce = func(m plan.Member) bool { return !m.Available() && m.Pod.Status.Phase != corev1.PodPending }
			},
		},
	}
}

// budgets are PodDisruptionBudgets that allow too much, or too little.
func budgets() []Bug {
	atLeast := func(healthy func(*plan.State) int32) func(*reference.Decisions) {
		return func(d *reference.Decisions) {
			d.EvictionLimit = func(s *plan.State) policyv1.PodDisruptionBudgetSpec {
				return policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(max(0, healthy(s))))}
			}
		}
	}
	return []Bug{
		{
			Name: "budget-follows-spec", CaughtBy: "disruption-budget",
			Mistake: "Lowers `minAvailable` with the spec, while all members still run.",
			Source:  "https://github.com/banzaicloud/koperator/issues/769",
			Replace: atLeast(func(s *plan.State) int32 { return s.DB.Spec.Replicas - 1 }),
		},
		{
			Name: "budget-refills", CaughtBy: "disruption-budget", NeedsVirtualTime: true,
			Mistake: "Allows one eviction among the members that are left, and so another after each.",
			Source:  "https://github.com/cozystack/etcd-operator/issues/351",
			Replace: atLeast(func(s *plan.State) int32 {
				return int32(len(slices.DeleteFunc(s.From(0), func(m plan.Member) bool {
					return m.Pod == nil || m.Terminating()
				}))) - 1
			}),
		},
		{
			Name: "budget-pins-only-member", CaughtBy: "drain-finishes",
			Mistake: "Never lets `minAvailable` fall below one, even with one member.",
			Source:  "https://github.com/ClickHouse/clickhouse-operator/issues/104",
			Replace: atLeast(func(s *plan.State) int32 { return max(1, s.Size()-1, s.DB.Spec.Replicas-1) }),
		},
	}
}

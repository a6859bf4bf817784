package invariants

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// evictions is the part of DisruptionBudget that judges what the operator's PodDisruptionBudgets let a drain do.
type evictions struct {
	// input is the scenario's last write that may call for other budgets; nil if the cluster has settled since.
	input *trace.Event
	// written is the operator's last write to a budget.
	written *trace.Event
}

func (v *evictions) observe(e Event) {
	switch {
	case e.Settles():
		v.input = nil
	case e.Change == nil || e.Cluster != trace.Main:
	case e.Actor == trace.ByOperator && kube.KindOf(e.Change.Object) == kube.BudgetKind:
		v.written = e.Event
	case e.Actor == trace.ByScenario && kube.KindOf(e.Change.Object) != kube.PodKind:
		v.input = e.Event
	}
}

// hadItsChance reports whether the operator answers for its budgets by now. After a change it first gets time to
// update them, unless it shows that it needs none.
func (v *evictions) hadItsChance(s *model.State) bool {
	if v.input == nil || s.Visibility.ReactionDeadlinePassed(s.Contract.Timeouts.StatusLimit(), v.input.At, s.Now) {
		return true
	}
	return v.written != nil && v.written.Change.Sent > v.input.At && !s.Faults.HinderedSince(v.input.At)
}

func (v *evictions) check(s *model.State, e Event) *Violation {
	pod := e.Evicts()
	if pod == nil || !s.Resource.Lives() || !v.hadItsChance(s) {
		return nil
	}
	m := s.Members.InPod(pod.Name)
	if m == nil || !m.InService() || !m.Available() || m.Group().Desired.Size() == 0 {
		return nil
	}
	why, allowed := allowance(s, pod)
	if !allowed {
		return nil
	}
	over := func(budget int, where string, groups ...*model.Group) *Violation {
		down, spare := unavailable(groups, s.Members.All(), func(other *model.Member) bool {
			return other.WasReady() && !other.Available()
		})
		for _, g := range groups {
			// A budget also counts a pod that has been scaled away, for as long as it still serves.
			spare += g.Count(func(other *model.Member) bool { return !other.InRange() && other.Available() })
		}
		if s.Contract.BudgetIsDefault {
			budget = max(budget, minority(groups))
		}
		if len(down)-spare < budget {
			return nil
		}
		while := ""
		if len(down) > 0 {
			while = " while " + strings.Join(down, " and ")
		}
		return blame(cmp.Or(v.written, e.Event), "evicted-over-budget", "%s was evicted%s; the budget%s is %d, but %s.",
			m.Name, while, where, budget, why)
	}
	return cmp.Or(over(m.Group().OwnBudget(), m.Group().In(), m.Group()), over(s.Contract.Budget, "", s.Members.Groups...))
}

// minority is how many members can be down while most still serve. Many operators set their PodDisruptionBudget to a
// quorum, so a drain may take that many unless the target promises fewer.
func minority(groups []*model.Group) int {
	members := 0
	for _, g := range groups {
		members += min(g.Desired.Size(), g.Count(func(m *model.Member) bool { return m.InService() && m.WasReady() }))
	}
	return (members - 1) / 2
}

// allowance says what let a pod be evicted. It reports false if that was only a status which lagged behind the pods.
func allowance(s *model.State, pod *corev1.Pod) (why string, allowed bool) {
	budgets := s.Objects.BudgetsOver(pod)
	if len(budgets) == 0 {
		return "no PodDisruptionBudget selects it", true
	}
	budget := budgets[0]
	healthy, desired := s.Objects.HealthyUnder(budget), int(budget.Status.DesiredHealthy)
	return fmt.Sprintf("PodDisruptionBudget %s asked for only %d healthy pods", budget.Name, desired), healthy > desired
}

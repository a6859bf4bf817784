package invariants

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
)

// DisruptionBudget counts only members that have been ready and are not being removed.
var DisruptionBudget = Invariant{
	Name:        "disruption-budget",
	Promise:     "The operator never takes a member down when that leaves more than the budget unavailable.",
	EveryChange: true,
	New:         stateless(disruptionBudget, canExceedBudget),
}

func disruptionBudget(s *model.State, e Event) *Violation {
	m, write := e.TakesDown()
	if m == nil || !m.Available() || s.Resource.MayHaveSeenZero(write.Change.Sent) {
		return nil
	}
	var down []string
	for _, other := range s.Members.All() {
		if other.InService() && other.KnownDown(write.Change.Sent) {
			down = append(down, other.Name+" was "+other.Phase())
		}
	}
	switch budget := s.Contract.Budget; {
	case len(down) < budget:
		return nil
	case len(down) == 0:
		return blame(write, "over-budget", "%s was taken down, and the budget is 0.", m.Name)
	default:
		return blame(write, "over-budget", "%s was taken down while %s; the budget is %d.", m.Name,
			strings.Join(down, " and "), budget)
	}
}

// canExceedBudget reports whether a member goes down, and there are enough others for the operator to go over the
// budget.
func canExceedBudget(s *model.State, e Event) bool {
	if e.Change == nil || s.Resource.Deletion != nil || s.Resource.DesiredSize() <= s.Contract.Budget {
		return false
	}
	pod, ok := e.Change.Object.(*corev1.Pod)
	if !ok || kube.PodReady(pod) && !e.Deletes() {
		return false
	}
	counts := func(m *model.Member) bool { return m != nil && m.InService() && m.WasReady() }
	return counts(s.Members.Of(pod)) && s.Members.Count(counts) > s.Contract.Budget
}

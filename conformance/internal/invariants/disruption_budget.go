package invariants

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// DisruptionBudget counts only members that have been ready and are not being removed.
var DisruptionBudget = Invariant{
	Name:        "disruption-budget",
	Promise:     "The operator never takes a member down, or lets one be evicted, when that leaves more than the budget unavailable.",
	EveryChange: true,
	New:         func() Checker { return &budgetChecker{} },
}

type budgetChecker struct{ evictions }

func (c *budgetChecker) Check(s *model.State, e Event) *Violation {
	defer c.observe(e)
	return cmp.Or(disruptionBudget(s, e), c.check(s, e))
}

func (*budgetChecker) Exercises(s *model.State, e Event) bool { return canExceedBudget(s, e) }

func disruptionBudget(s *model.State, e Event) *Violation {
	m, write := e.TakesDown()
	if m == nil {
		m, write = e.Replaces()
	}
	if m == nil || !m.Available() || s.Resource.MayHaveSeenZero(write.Change.Sent) {
		return nil
	}
	if v := overBudget(s, m, write, m.Group().OwnBudget(), m.Group().In(), m.Group()); v != nil {
		return v
	}
	return overBudget(s, m, write, s.Contract.Budget, "", s.Members.Groups...)
}

// overBudget judges taking m down by the members of some groups that are down already.
func overBudget(
	s *model.State, m *model.Member, write *trace.Event, budget int, where string, groups ...*model.Group,
) *Violation {
	down, spare := unavailable(groups, s.Members.All(), func(other *model.Member) bool {
		return other.KnownDown(write.Change.Sent)
	})
	switch {
	case len(down)-spare < budget:
		return nil
	case len(down) == 0:
		return blame(write, "over-budget", "%s was taken down, and the budget%s is 0.", m.Name, where)
	}
	return blame(write, "over-budget", "%s was taken down while %s; the budget%s is %d.", m.Name,
		strings.Join(down, " and "), where, budget)
}

// unavailable words the members of some groups that are down, and counts those that are in service above their size.
// While a size stays the same, a new member is down until it is ready, and then makes up for an old one.
func unavailable(
	groups []*model.Group, members []*model.Member, isDown func(*model.Member) bool,
) (down []string, spare int) {
	for _, g := range groups {
		inService := 0
		for _, other := range members {
			if other.Group() != g || !other.InService() {
				continue
			}
			if inService++; isDown(other) || g.Desired.Steady && !other.WasReady() {
				down = append(down, other.Name+" was "+other.Phase())
			}
		}
		if g.Desired.Steady {
			spare += max(0, inService-g.Desired.Size())
		}
	}
	return down, spare
}

// canExceedBudget reports whether a member goes down, and there are enough others for the operator to go over the
// budget.
func canExceedBudget(s *model.State, e Event) bool {
	if e.Change == nil || s.Resource.Deletion != nil {
		return false
	}
	pod, ok := e.Change.Object.(*corev1.Pod)
	if !ok || kube.PodReady(pod) && !e.Deletes() {
		return false
	}
	counts := func(m *model.Member) bool { return m != nil && m.InService() && m.WasReady() }
	m := s.Members.Of(pod)
	return counts(m) && (min(s.Resource.DesiredSize(), s.Members.Count(counts)) > s.Contract.Budget ||
		min(m.Group().Desired.Size(), m.Group().Count(counts)) > m.Group().OwnBudget())
}

package invariants

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// DisruptionBudget counts only members that have been ready and are not being removed.
var DisruptionBudget = Invariant{
	Name:        "disruption-budget",
	Promise:     "The operator never takes a member down when that leaves more than the budget unavailable.",
	EveryChange: true,
	Check:       disruptionBudget,
	Exercised:   canExceedBudget,
}

func disruptionBudget(w *model.World, e *trace.Event) *Breach {
	m, write := w.TakesDown(e)
	if m == nil || !m.Available() || w.MayHaveSeenZero(write.Change.Sent) {
		return nil
	}
	var down []string
	for _, other := range w.Everyone() {
		if other.InRange() && other.Removal == nil && other.KnownDown(write.Change.Sent) {
			down = append(down, other.Name+" was "+other.State())
		}
	}
	if len(down) < w.Budget {
		return nil
	}
	if len(down) == 0 {
		return blame(write, "%s was taken down, and the budget is 0.", m.Name)
	}
	return blame(write, "%s was taken down while %s; the budget is %d.", m.Name, strings.Join(down, " and "), w.Budget)
}

// canExceedBudget reports whether a member is down, and there are enough others for the operator to go over the budget.
func canExceedBudget(w *model.World, e *trace.Event) bool {
	if e.Change == nil || w.Deletion() != nil || w.Wanted() <= w.Budget {
		return false
	}
	serving := slices.DeleteFunc(w.Everyone(), func(m *model.Member) bool { return !m.InRange() || m.Removal != nil || !m.WasReady() })
	return len(serving) > w.Budget && slices.ContainsFunc(serving, func(m *model.Member) bool { return !m.Available() })
}

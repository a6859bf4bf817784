package invariants

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/sim/trace"
)

// TruthfulStatus gives the operator timeouts.status to notice, not counting faults of its own work.
var TruthfulStatus = Invariant{
	Name:        "truthful-status",
	Promise:     "The resource does not go on saying ready while a wanted member is missing or unready.",
	EveryChange: true,
	Check:       truthfulStatus,
	Exercised:   hasLongUnreadyMember,
}

func truthfulStatus(w *model.World, _ *trace.Event) *Breach {
	since, ok := w.UntrueSince()
	if !ok || !w.Sight.Overlooked(since, w.Now) {
		return nil
	}
	return blame(nil, "%s said that it was ready for more than %s, from %.1fs on, while %s.",
		w.ResourceRef(), w.Sight.StatusAllowance(), since.Seconds(), w.UnreadyMember()).restingOn(target.StatusTimeout)
}

// hasLongUnreadyMember reports whether a member has been down for long enough that the operator's word on it is tested.
func hasLongUnreadyMember(w *model.World, e *trace.Event) bool {
	if e.Step == nil && e.Outcome == nil || w.Resource() == nil || w.Deletion() != nil || w.Ready() || !readsOperator(w.Promises.Ready) {
		return false
	}
	return slices.ContainsFunc(w.Everyone(), func(m *model.Member) bool {
		return m.InRange() && m.Rank() < w.Wanted() && !m.Available() && w.Sight.IsLate(m.UnavailableSince(), w.Now)
	})
}

// readsOperator reports whether a condition reads a part of the resource that the operator writes.
func readsOperator(condition string) bool {
	return slices.Contains(expr.Resource.Selects(condition, "resource"), "status") ||
		slices.ContainsFunc(expr.Resource.Paths(condition, "resource"), func(path []string) bool {
			return len(path) > 1 && path[0] == "metadata" && (path[1] == "annotations" || path[1] == "labels")
		})
}

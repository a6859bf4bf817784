package invariants

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// TruthfulStatus gives the operator timeouts.status to notice, not counting faults of its own work.
var TruthfulStatus = Invariant{
	Name:        "truthful-status",
	Promise:     "The resource does not go on saying ready while a wanted member is missing or unready.",
	EveryChange: true,
	New:         stateless(truthfulStatus, admitsUnreadyMember),
}

func truthfulStatus(s *model.State, _ Event) *Violation {
	since, limit := s.Resource.OverstatedSince, s.Contract.Timeouts.StatusLimit()
	if since == nil || !s.Visibility.ReactionDeadlinePassed(limit, *since, s.Now) {
		return nil
	}
	truth := fmt.Sprintf("it had only %d of %s", s.Members.ReadyCount(),
		english.Plural(s.Resource.DesiredSize(), "member", ""))
	isUnready := func(m *model.Member) bool {
		return m.InRange() && !m.PodReady() && (m.Group().Counted() || m.Wanted())
	}
	if m := s.Members.Find(isUnready); m != nil {
		truth = m.Name + " is " + m.Phase()
	}
	return blame(nil, "said-ready", "%s said that it was ready for more than %s, from %.1fs on, while %s.",
		s.Resource.Ref(), limit, since.Seconds(), truth).restingOn(contract.StatusTimeout)
}

// admitsUnreadyMember reports whether a member has been down for long enough to test the operator's word on it.
func admitsUnreadyMember(s *model.State, e Event) bool {
	if e.Step == nil && e.Outcome == nil || !s.Resource.Lives() || s.Resource.Ready() || !s.ReadyIsOperators {
		return false
	}
	return s.Members.Find(func(m *model.Member) bool {
		return m.InRange() && !m.Available() && m.Wanted() &&
			s.Visibility.ReactionDeadlinePassed(s.Contract.Timeouts.Status, m.UnavailableSince(), s.Now)
	}) != nil
}

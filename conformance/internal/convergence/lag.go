package convergence

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
)

// IsSlowToReact reports whether the operator has left something undone that a prompt one would have done by now,
// and still has time for it under a default timeouts.status.
func IsSlowToReact(s *model.State, now time.Duration) bool {
	timeouts := s.Contract.Timeouts
	if timeouts.IsPromised(contract.StatusTimeout) {
		return false
	}
	isSlow := func(since time.Duration) bool {
		return s.Visibility.ReactionDeadlinePassed(timeouts.Status, since, now) &&
			!s.Visibility.ReactionDeadlinePassed(timeouts.StatusLimit()+timeouts.Grace, since, now)
	}
	if since := s.Resource.OverstatedSince; since != nil && isSlow(*since) ||
		slices.ContainsFunc(unattendedRoles(s), isSlow) {
		return true
	}
	if !s.Contract.Has(scenarios.CancelsScaleUp) || s.Resource.Deletion != nil ||
		!slices.ContainsFunc(s.Members.Groups, (*model.Group).HasSurplus) {
		return false
	}
	return s.Members.Find(func(m *model.Member) bool {
		if !m.InService() || m.WasReady() || m.Identity != nil && m.Identity.Act != "" {
			return false
		}
		wanted, since := m.Group().Desired.Wants(max(0, m.Rank()-m.Group().Surge()))
		return !wanted && isSlow(since)
	}) != nil
}

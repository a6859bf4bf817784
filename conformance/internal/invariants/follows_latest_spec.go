package invariants

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// FollowsLatestSpec takes both a growth that comes too late and one that is not called off.
var FollowsLatestSpec = Invariant{
	Name:        "follows-latest-spec",
	Promise:     "No member is started for a size that is no longer wanted.",
	Needs:       scenarios.CancelsScaleUp,
	EveryChange: true,
	New:         stateless(followsLatestSpec, hasUnstartedSurplus),
}

func followsLatestSpec(s *model.State, e Event) *Violation {
	if s.Resource.Deletion != nil {
		return nil
	}
	if added, _ := e.Resize(); e.isOperatorChange() {
		for i, m := range added {
			g := e.Group()
			wanted, since := g.Desired.Wants(max(0, e.SizeAfter()-len(added)+i-g.Surge()))
			// A StatefulSet or a bare Pod that is made again takes in members that exist, and starts none.
			if !wanted && len(m.Claims()) == 0 && !m.MayReturn() && s.Visibility.CouldHaveObserved(since, e.Change.Sent) {
				return blame(e.Event, "added-late", "%s was added, though the spec has asked for only %d%s since %.1fs.",
					m.Name, g.Desired.Size(), g.In(), since.Seconds())
			}
		}
	}
	if e.Member == nil || e.Member.Act != trace.Joining {
		return nil
	}
	m := s.Members.InPod(e.Member.Pod)
	if m == nil || m.Removal != nil || m.LostObject() {
		return nil
	}
	g := m.Group()
	wanted, since := g.Desired.Wants(max(0, m.Rank()-g.Surge()))
	if wanted || !s.Visibility.ReactionDeadlinePassed(s.Contract.Timeouts.StatusLimit(), since, e.At) {
		return nil
	}
	return blame(nil, "not-called-off",
		"%s began to join, though the spec has asked for only %d%s since %.1fs: the growth was never called off.",
		m.Name, g.Desired.Size(), g.In(), since.Seconds()).restingOn(contract.StatusTimeout)
}

// hasUnstartedSurplus reports whether a growth has been taken back before all of its members started.
func hasUnstartedSurplus(s *model.State, _ Event) bool {
	return s.Resource.Deletion == nil && slices.ContainsFunc(s.Members.Groups, (*model.Group).HasSurplus) &&
		s.Members.Find(func(m *model.Member) bool {
			return m.InRange() && !m.WasReady() && !m.Group().Desired.Steady && !m.Wanted()
		}) != nil
}

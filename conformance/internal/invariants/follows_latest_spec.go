package invariants

import (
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
	r := &s.Resource
	if r.Deletion != nil {
		return nil
	}
	if e.isOperatorChange() {
		added, _ := e.Resize()
		size, _ := s.Members.Size()
		for i, m := range added {
			// A StatefulSet that is made again takes in members that exist, and starts none.
			wanted, since := r.Wants(size + i)
			if !wanted && len(m.Claims()) == 0 && s.Visibility.CouldHaveObserved(since, e.Change.Sent) {
				return blame(e.Event, "added-late", "%s was added, though the spec has asked for only %d since %.1fs.",
					m.Name, r.DesiredSize(), since.Seconds())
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
	wanted, since := r.Wants(m.Rank())
	if wanted || !s.Visibility.ReactionDeadlinePassed(s.Contract.Timeouts.StatusLimit(), since, e.At) {
		return nil
	}
	return blame(nil, "not-called-off",
		"%s began to join, though the spec has asked for only %d since %.1fs: the growth was never called off.",
		m.Name, r.DesiredSize(), since.Seconds()).restingOn(contract.StatusTimeout)
}

// hasUnstartedSurplus reports whether a growth has been taken back before all of its members started.
func hasUnstartedSurplus(s *model.State, _ Event) bool {
	size, _ := s.Members.Size()
	return s.Resource.Deletion == nil && size > s.Resource.DesiredSize() &&
		s.Members.Find(func(m *model.Member) bool { return m.InRange() && !m.Wanted() && !m.WasReady() }) != nil
}

package invariants

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// FollowsLatestSpec takes both a growth that comes too late and one that is not called off.
var FollowsLatestSpec = Invariant{
	Name:        "follows-latest-spec",
	Promise:     "No member is started for a size that is no longer wanted.",
	Needs:       scenarios.CancelsScaleUp,
	EveryChange: true,
	Check:       followsLatestSpec,
	Exercised:   hasUnstartedSurplus,
}

func followsLatestSpec(w *model.World, e *trace.Event) *Breach {
	if w.Deletion() != nil {
		return nil
	}
	if operatorChange(e) {
		added, _ := w.Resize(e)
		for i, m := range added {
			// A StatefulSet that is made again takes in members that exist, and starts none.
			wanted, since := w.WantedSince(w.Size() + i)
			if !wanted && len(m.Claims()) == 0 && w.Sight.Knew(since, e.Change.Sent) {
				return blame(e, "%s was added, though the spec has asked for only %d since %.1fs.", m.Name, w.Wanted(), since.Seconds())
			}
		}
	}
	if e.Member == nil || e.Member.Act != trace.Joining {
		return nil
	}
	m := w.MemberIn(e.Member.Pod)
	if m == nil || m.Removal != nil || w.LostMemberObject(m) {
		return nil
	}
	wanted, since := w.WantedSince(m.Rank())
	if wanted || !w.Sight.Overlooked(since, e.At) {
		return nil
	}
	return blame(nil, "%s began to join, though the spec has asked for only %d since %.1fs: the growth was never called off.", m.Name, w.Wanted(), since.Seconds()).restingOn(target.StatusTimeout)
}

// hasUnstartedSurplus reports whether a growth has been taken back before all of its members started.
func hasUnstartedSurplus(w *model.World, _ *trace.Event) bool {
	return w.Deletion() == nil && w.Size() > w.Wanted() && slices.ContainsFunc(w.Everyone(), func(m *model.Member) bool {
		return m.InRange() && m.Rank() >= w.Wanted() && !m.WasReady()
	})
}

package invariants

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// LeavesBeforeRemoval does not apply when the resource is deleted or its first group goes to zero.
var LeavesBeforeRemoval = Invariant{
	Name:           "leaves-before-removal",
	Promise:        "A member that joined has left before its pod is scaled away or its volume deleted.",
	Needs:          scenarios.Decommission,
	InsideDatabase: true,
	Inspected:      &Inspected{Lacks: inspectsLeaving},
	EveryChange:    true,
	New:            func() Checker { return &leavesBeforeRemoval{stopped: map[*model.Member]stop{}} },
}

func inspectsLeaving(c *contract.Contract) string {
	switch {
	case !c.Has(scenarios.Decommission):
		return "the target does not claim " + string(scenarios.Decommission)
	case c.Members.Inspect.Membership == nil:
		return "members.inspect has no membership"
	}
	return ""
}

type leavesBeforeRemoval struct {
	// stopped holds the members whose bare Pod or StatefulSet the operator has deleted while they served.
	// Only later events tell whether that was a restart or a removal.
	stopped map[*model.Member]stop
}

type stop struct {
	write *trace.Event
	// wasUp says that the member could have been asked to leave.
	wasUp bool
}

func (l *leavesBeforeRemoval) Check(s *model.State, e Event) *Violation {
	if e.Ends(model.Settle) {
		defer clear(l.stopped)
		if m := s.Members.Find(l.wasDropped); m != nil && !s.Resource.MayHaveSeenZero(e.At) {
			return scaledAway(l.stopped[m].write, m)
		}
	}
	if boots(e) {
		delete(l.stopped, s.Members.InPod(e.Member.Pod))
	}
	vacated, write := e.Vacates()
	for _, m := range vacated {
		if sent := write.Change.Sent; mustLeave(m, sent) && !s.Resource.MayHaveSeenZero(sent) {
			l.stopped[m] = stop{write: write, wasUp: m.KnownUp(sent)}
		}
	}
	if !e.isOperatorChange() || s.Resource.MayHaveSeenZero(e.Change.Sent) {
		return nil
	}
	serves := func(m *model.Member) bool { return m != nil && mustLeave(m, e.Change.Sent) }
	_, removed := e.Resize()
	if i := slices.IndexFunc(removed, serves); i >= 0 {
		return scaledAway(e.Event, removed[i])
	}
	claim, ok := e.Change.Object.(*corev1.PersistentVolumeClaim)
	if !ok || !e.Deletes() || s.Period.Released.Has(claim.UID) {
		return nil
	}
	switch m := s.Members.Of(claim); {
	case !serves(m):
	case l.wasDropped(m):
		return scaledAway(l.stopped[m].write, m)
	// A member that has failed may be replaced, and cannot be asked.
	case m.MayBeReplaced() && (m.InRange() || m.Replaced):
	case m.InRange() || m.MayReturn():
		return blame(e.Event, "claim-deleted", "The volume of %s was deleted while it was still a member.", m.Name)
	}
	return nil
}

func mustLeave(m *model.Member, sent time.Duration) bool {
	return !m.Group().Stateless && m.KnownToServe(sent)
}

// wasDropped reports whether the operator stopped a member, and gave its place away while it still served.
func (l *leavesBeforeRemoval) wasDropped(m *model.Member) bool {
	stop, stopped := l.stopped[m]
	return stopped && !m.InRange() && m.Identity.Serves() && !m.Identity.Unconfirmed && (stop.wasUp || !m.Replaced)
}

func scaledAway(write *trace.Event, m *model.Member) *Violation {
	return blame(write, "scaled-away", "%s was scaled away while it was still a member.", m.Name)
}

func (*leavesBeforeRemoval) Exercises(s *model.State, _ Event) bool {
	return s.Members.Groups[0].Desired.Size() > 0 && slices.ContainsFunc(s.Members.Groups, (*model.Group).HasSurplus) &&
		s.Members.Find(func(m *model.Member) bool {
			return m.InRange() && m.Identity.Serves() && !m.Group().Stateless && !m.Wanted()
		}) != nil
}

package invariants

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
)

// LeavesBeforeRemoval does not apply when the resource is deleted or goes to zero.
var LeavesBeforeRemoval = Invariant{
	Name:           "leaves-before-removal",
	Promise:        "A member that joined has left before its pod is scaled away or its volume deleted.",
	Needs:          scenarios.Decommission,
	InsideDatabase: true,
	EveryChange:    true,
	New:            stateless(leavesBeforeRemoval, hasServingSurplus),
}

func leavesBeforeRemoval(s *model.State, e Event) *Violation {
	if !e.isOperatorChange() || s.Resource.MayHaveSeenZero(e.Change.Sent) {
		return nil
	}
	_, removed := e.Resize()
	for _, m := range removed {
		if m.KnownToServe(e.Change.Sent) {
			return blame(e.Event, "scaled-away", "%s was scaled away while it was still a member.", m.Name)
		}
	}
	if claim, ok := e.Change.Object.(*corev1.PersistentVolumeClaim); ok && e.Deletes() &&
		!s.Period.Released.Has(claim.UID) {
		if m := s.Members.Of(claim); m != nil && m.InRange() && m.KnownToServe(e.Change.Sent) {
			return blame(e.Event, "claim-deleted", "The volume of %s was deleted while it was still a member.", m.Name)
		}
	}
	return nil
}

func hasServingSurplus(s *model.State, _ Event) bool {
	size, _ := s.Members.Size()
	return 0 < s.Resource.DesiredSize() && s.Resource.DesiredSize() < size &&
		s.Members.Find(func(m *model.Member) bool { return m.InRange() && !m.Wanted() && m.Identity.Serves() }) != nil
}

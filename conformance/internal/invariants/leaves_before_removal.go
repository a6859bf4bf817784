package invariants

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// LeavesBeforeRemoval does not apply when the resource is deleted or goes to zero.
var LeavesBeforeRemoval = Invariant{
	Name:           "leaves-before-removal",
	Promise:        "A member that joined has left before its pod is scaled away or its volume deleted.",
	Needs:          scenarios.Decommission,
	InsideDatabase: true,
	EveryChange:    true,
	Check:          leavesBeforeRemoval,
	Exercised: func(w *model.World, e *trace.Event) bool {
		return e.Request != nil && w.Wanted() > 0 && w.Size() > w.Wanted() &&
			slices.ContainsFunc(w.Everyone(), func(m *model.Member) bool { return m.InRange() && m.Rank() >= w.Wanted() && m.Life.Serves() })
	},
}

func leavesBeforeRemoval(w *model.World, e *trace.Event) *Breach {
	if !operatorChange(e) || w.MayHaveSeenZero(e.Change.Sent) {
		return nil
	}
	_, removed := w.Resize(e)
	for _, m := range removed {
		if m.KnownToServe(e.Change.Sent) {
			return blame(e, "%s was scaled away while it was still a member.", m.Name)
		}
	}
	if claim, ok := e.Change.Object.(*corev1.PersistentVolumeClaim); ok && w.Deletes(e) && !w.Released(claim) {
		if m := w.MemberOf(claim); m != nil && m.InRange() && m.KnownToServe(e.Change.Sent) {
			return blame(e, "The volume of %s was deleted while it was still a member.", m.Name)
		}
	}
	return nil
}

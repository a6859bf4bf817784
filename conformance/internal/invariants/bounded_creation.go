package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// BoundedCreation counts what has not been deleted, so a replacement may overlap with what it replaces.
var BoundedCreation = Invariant{
	Name:        "bounded-creation",
	Promise:     "No creation takes members, member objects or machines above the largest number asked for since the last settle.",
	EveryChange: true,
	Check:       boundedCreation,
	Exercised: func(w *model.World, e *trace.Event) bool {
		added, _ := w.Resize(e)
		return len(added) > 0
	},
}

func boundedCreation(w *model.World, e *trace.Event) *Breach {
	if !operatorChange(e) {
		return nil
	}
	obj := e.Change.Object
	what, n := "members", 0
	isMemberObject := func(obj kube.Object) bool {
		_, named := w.Members.Object.PodOf(obj)
		return named && w.MemberOf(obj) != nil
	}
	switch added, removed := w.Resize(e); {
	case len(added) > len(removed):
		n = w.Size() + len(added) - len(removed)
		if gone := w.Superseded(e); gone != nil {
			n -= gone.End - gone.First
		}
	case model.Creates(e) && w.IsMachine(obj):
		what, n = "machines", w.Count(kube.KindOf(obj), w.IsMachine)+1
	case model.Creates(e) && isMemberObject(obj):
		what, n = kube.KindOf(obj).Kind+" objects", w.Count(kube.KindOf(obj), isMemberObject)+1
	}
	if n <= w.MostWanted() {
		return nil
	}
	breach := blame(e, "This makes %d %s, and at most %d were asked for.", n, what, w.MostWanted())
	if w.EverWanted(n) {
		return breach.restingOn(target.QuietTimeout)
	}
	return breach
}

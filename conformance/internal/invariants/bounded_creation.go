package invariants

import (
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
)

// BoundedCreation counts what has not been deleted, so a replacement may overlap with what it replaces.
var BoundedCreation = Invariant{
	Name:        "bounded-creation",
	Promise:     "No creation takes members, member objects or machines above the largest number asked for since the last settle.",
	EveryChange: true,
	New: stateless(boundedCreation, func(_ *model.State, e Event) bool {
		added, _ := e.Resize()
		return len(added) > 0
	}),
}

func boundedCreation(s *model.State, e Event) *Violation {
	if !e.isOperatorChange() {
		return nil
	}
	obj, what, n := e.Change.Object, "members", 0
	isMemberObject := func(obj kube.Object) bool {
		_, named := s.Contract.Members.Object.PodOf(obj)
		return named && s.Members.Of(obj) != nil
	}
	switch added, removed := e.Resize(); {
	case len(added) > len(removed):
		n, _ = s.Members.Size()
		if n += len(added) - len(removed); e.Superseded() != nil {
			n -= e.Superseded().End - e.Superseded().First
		}
	case e.Creates() && s.Objects.IsMachine(obj):
		what, n = "machines", s.Objects.Count(kube.KindOf(obj), s.Objects.IsMachine)+1
	case e.Creates() && isMemberObject(obj):
		what, n = kube.KindOf(obj).Kind+" objects", s.Objects.Count(kube.KindOf(obj), isMemberObject)+1
	}
	if n <= s.Period.MaxSize {
		return nil
	}
	v := blame(e.Event, "too-many", "This makes %d %s, and at most %d were asked for.", n, what, s.Period.MaxSize)
	if s.Resource.WantedBefore(n-1, e.At) {
		return v.restingOn(contract.QuietTimeout)
	}
	return v
}

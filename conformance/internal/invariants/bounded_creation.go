package invariants

import (
	"fmt"
	"slices"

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
	// What is made for a resource that has been deleted is for teardown-order and no-leftovers to judge.
	if !e.isOperatorChange() || !s.Resource.Lives() {
		return nil
	}
	obj := e.Change.Object
	// The object of a member that has been replaced may outlast it for a moment.
	isMemberObject := func(obj kube.Object) bool {
		if _, named := s.Contract.Members.Object.PodOf(obj); !named {
			return false
		}
		m := s.Members.Of(obj)
		return m != nil && (m.InRange() || !m.Group().Counted())
	}
	switch added, removed := e.Resize(); {
	case len(added) > len(removed):
		g := e.Group()
		return tooMany(e, "members"+g.In(), e.SizeAfter(), g)
	case e.Creates() && s.Objects.IsMachine(obj):
		return tooMany(e, "machines", s.Objects.Count(kube.KindOf(obj), s.Objects.IsMachine)+1, s.Members.Groups...)
	case e.Creates() && isMemberObject(obj):
		n := s.Objects.Count(kube.KindOf(obj), isMemberObject) + 1
		return tooMany(e, kube.KindOf(obj).Kind+" objects", n, s.Members.Groups...)
	}
	return nil
}

// tooMany holds a number to the sum of what some groups may have.
func tooMany(e Event, what string, n int, groups ...*model.Group) *Violation {
	asked, surge := 0, 0
	for _, g := range groups {
		asked, surge = asked+g.Desired.Max, surge+g.Surge()
	}
	if n <= asked+surge {
		return nil
	}
	v := blame(e.Event, "too-many", "This makes %d %s, and at most %d were asked for.", n, what, asked)
	if surge > 0 {
		v.Message += fmt.Sprintf(" The surge is %d.", surge)
	}
	if slices.ContainsFunc(groups, func(g *model.Group) bool {
		return g.Desired.WantedBefore(g.Desired.Max+n-asked-1, e.At)
	}) {
		return v.restingOn(contract.QuietTimeout)
	}
	return v
}

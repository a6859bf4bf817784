package convergence

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// Leftover finds something that should have gone with a member, or with the resource.
func Leftover(s *model.State) *Difference {
	if s.Resource.Object == nil {
		return leftOfResource(s)
	}
	// Until the size is right, nobody has been removed.
	desired := s.Resource.DesiredSize()
	if s.Resource.Deletion != nil || slices.ContainsFunc(s.Members.Groups, func(g *model.Group) bool {
		_, live := g.Size()
		return live != g.Desired.Size()
	}) {
		return nil
	}
	for _, m := range s.Members.All() {
		if m.InRange() {
			continue
		}
		if left := leftOfMember(s, m, s.Contract.Volumes.Scaled); left != nil {
			return leftBehind(left, m.Name+" has been removed")
		}
	}
	if object := s.Contract.Members.Object; object != nil && s.Contract.Has(scenarios.HasMemberObject) {
		for _, obj := range s.Objects.Main.OfKind(object.Of("", "").Kind) {
			if m := s.Members.Of(obj); m != nil && !m.InRange() {
				return leftBehind(obj, "there is no such member")
			}
		}
	}
	if s.Contract.Has(scenarios.Machines) {
		isOther := func(obj kube.Object) bool { return !s.Objects.IsMachine(obj) }
		if n := len(slices.DeleteFunc(s.Objects.Main.OfKind(s.Objects.MachineKind), isOther)); n > desired {
			return differs("surplus-machines", "The cluster still has %s for %s.",
				english.Plural(n, "machine", ""), english.Plural(desired, "member", ""))
		}
	}
	return nil
}

func leftBehind(obj kube.Object, though string) *Difference {
	return differs("leftover/"+kube.KindOf(obj).Kind, "%s is still there, though %s.", kube.RefOf(obj), though)
}

// leftOfMember returns something of a member's that should go with it; or nil.
func leftOfMember(s *model.State, m *model.Member, volumes string) kube.Object {
	if pod := m.Pod(); pod != nil {
		return pod
	}
	if claims := m.Claims(); len(claims) > 0 && volumes == contract.Delete {
		return claims[0]
	}
	if s.Contract.Has(scenarios.HasMemberObject) {
		return m.Object()
	}
	return nil
}

func leftOfResource(s *model.State) *Difference {
	if s.Resource.Deletion == nil || s.Resource.Orphaned {
		return nil
	}
	gone := s.Resource.Ref().String() + " is gone"
	for stage := range s.Contract.Teardown {
		if left := s.Objects.InStage(stage); len(left) > 0 {
			return leftBehind(left[0], gone)
		}
	}
	for _, m := range s.Members.All() {
		volumes := s.Contract.Volumes.Deleted
		if !m.InRange() && !m.Lasted && s.Contract.Volumes.Scaled == contract.Retain {
			volumes = contract.Retain
		}
		if obj := leftOfMember(s, m, volumes); obj != nil {
			return leftBehind(obj, gone)
		}
	}
	// A child whose owner reference the operator took off is one that it means to keep.
	for _, obj := range s.Objects.Main.All() {
		if len(obj.GetOwnerReferences()) > 0 && s.Objects.Owned(obj) {
			return leftBehind(obj, gone)
		}
	}
	return nil
}

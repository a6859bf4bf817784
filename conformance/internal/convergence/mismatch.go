package convergence

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// Mismatch finds something that the newest spec asks for, and the cluster lacks.
func Mismatch(s *model.State) *Difference {
	if !s.Resource.Lives() {
		return nil
	}
	for _, find := range []func(*model.State) *Difference{wrongSize, wrongMember, wrongRevision, wrongVolume,
		missingChild, wrongStatus} {
		if d := find(s); d != nil {
			return d
		}
	}
	return nil
}

// saysDone is the target's ready, or else the declared refusal while the spec asks for fewer members.
// A database with no members serves nobody, so its operator need not call it ready.
func saysDone(s *model.State) bool {
	if !s.Resource.Refused() {
		return s.Members.Groups[0].Desired.Size() == 0 || s.Resource.Ready()
	}
	refusal := s.Contract.RefusesShrink
	return refusal.By == contract.InStatus && s.Holds(expr.Resource.Holds(refusal.Says, s.Vars()))
}

func wrongStatus(s *model.State) *Difference {
	r := &s.Resource
	falseParts := func(condition string) string {
		return strings.Join(expr.Resource.FalseParts(condition, s.Vars()), "; ")
	}
	switch {
	case saysDone(s):
		return nil
	case !r.Refused() && r.Retraction != nil:
		return differs("ready-retracted",
			"The members match the spec, and %s said so, but the operator took that back: this is false again: %s",
			r.Ref(), falseParts(s.Contract.Ready)).through(r.Retraction)
	case !r.Refused():
		return differs("never-ready", "The members match the spec, but %s never said so: this is still false: %s",
			r.Ref(), falseParts(s.Contract.Ready))
	case s.Contract.RefusesShrink.By == contract.ByAdmission:
		return differs("shrink-admitted",
			"The API server accepted a smaller size, though the target says that admission refuses one.")
	}
	return differs("refusal-unsaid",
		"The members stayed, but %s never said that it refuses to shrink: this is still false: %s",
		r.Ref(), falseParts(s.Contract.RefusesShrink.Says))
}

func wrongSize(s *model.State) *Difference {
	for _, g := range s.Members.Groups {
		if d := wrongSizeOf(s, g); d != nil {
			return d
		}
	}
	return nil
}

func wrongSizeOf(s *model.State, g *model.Group) *Difference {
	desired := g.Desired.Size()
	if write := g.Desired.Overwrite; write != nil {
		return differs("size-overwritten", "The scenario asked for %s, and the operator wrote %d into %s.",
			english.Plural(desired, "member", ""), g.Desired.InSpec, g.Replicas).through(write)
	}
	all, live := g.Size()
	if all == 0 && len(g.Sets) == 0 && desired > 0 {
		return differs("no-statefulset", "%s never got a StatefulSet or a pod%s.", s.Resource.Ref(), g.In())
	}
	for _, set := range g.Sets {
		if set.Deletion != nil && set.End > set.First && desired > 0 {
			return differs("statefulset-missing", "StatefulSet %s was deleted and never came back.", set.Name)
		}
	}
	switch {
	case live == desired:
		return nil
	case g.Counted():
		return differs("wrong-size", "The cluster still has %s%s, and the spec asks for %d.",
			english.Plural(live, "member", ""), g.In(), desired)
	}
	return differs("wrong-size", "StatefulSet %s still has %s, and the spec asks for %d.",
		g.Sets[0].Name, english.Plural(live, "replica", ""), desired)
}

// placed yields the members that have a place, but for those whose StatefulSet is missing.
func placed(s *model.State) iter.Seq[*model.Member] {
	return func(yield func(*model.Member) bool) {
		for _, m := range s.Members.All() {
			if set := m.Set(); m.InRange() && (set == nil || set.Object != nil) && !yield(m) {
				return
			}
		}
	}
}

func wrongMember(s *model.State) *Difference {
	for m := range placed(s) {
		switch {
		case m.Is("left"):
			return differs("member-left", "%s has left the database, but it is wanted and was never replaced.", m.Name)
		case m.Is("leaving") || s.Holds(s.Contract.Members.AsksToLeave(m.Object())):
			return differs("member-leaving", "%s is wanted, but is still being decommissioned.", m.Name)
		case s.Contract.Has(scenarios.HasMemberObject) && m.Object() == nil:
			return differs("member-object-missing", "%s has no %s: it never came back.", m.Name, s.Contract.Members.Object.Kind)
		case !m.Available():
			return differs("member-"+m.Phase(), "%s never became ready; it is %s.", m.Name, m.Phase())
		}
	}
	return nil
}

func missingChild(s *model.State) *Difference {
	for _, child := range s.Period.Deleted {
		now := s.Objects.Main.Get(kube.RefOf(child))
		_, ofMember := s.Contract.Members.Object.PodOf(child)
		owed := ofMember || s.Contract.Has(scenarios.RepairsChildren)
		if owed && s.Objects.IsChild(child) && child.GetGenerateName() == "" && (now == nil || kube.Terminating(now)) &&
			!isSurplus(s, child) {
			return differs("missing/"+kube.KindOf(child).Kind, "%s was deleted and never came back.", kube.RefOf(child))
		}
	}
	if s.Contract.Has(scenarios.Machines) {
		if n := s.Objects.Count(s.Objects.MachineKind, s.Objects.IsMachine); n < s.Resource.DesiredSize() {
			return differs("too-few-machines", "The cluster has only %s for %s.",
				english.Plural(n, "machine", ""), english.Plural(s.Resource.DesiredSize(), "member", ""))
		}
	}
	return nil
}

// isSurplus reports whether a deleted child was for a member or a group that has been removed since.
func isSurplus(s *model.State, child kube.Object) bool {
	if slices.ContainsFunc(s.Members.Sets(), func(set *model.Set) bool {
		return set.Name == child.GetName() && set.First == set.End && len(s.Members.Sets()) > 1
	}) {
		return true
	}
	if i := s.Contract.GroupOf(child.GetLabels()); len(s.Members.Groups) > 1 && i >= 0 &&
		s.Members.Groups[i].Desired.Size() == 0 {
		return true
	}
	m := cmp.Or(s.Members.Of(child), s.Members.NamedIn(child))
	return m != nil && !m.InRange()
}

package model

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/sim/trace"
)

// Group is the members that one size counts.
type Group struct {
	contract.Group
	Desired Desired
	// Sets are its StatefulSets, by name. A group of bare Pods has none.
	Sets []*Set

	state *State
	shape shape
	// manySets says that it has had several StatefulSets at once.
	manySets bool
	// containers are the names of those in its members' pods at the first settle; nil before.
	containers sets.Set[string]
	// unremoved is how many members the last shrink that the operator began has yet to remove.
	unremoved int
}

// Counted reports whether the operator chooses whom to remove, and may replace a member by one of another name.
// Otherwise the group is one StatefulSet, and a member's ordinal says whether it is wanted.
func (g *Group) Counted() bool { return g.manySets || g.shape >= ownedPods }

// Found reports whether the group has had a StatefulSet or a pod.
func (g *Group) Found() bool { return g.shape != unknown }

// In is the words that place something in the group; empty if the target has only one.
func (g *Group) In() string {
	if g.Name == "" {
		return ""
	}
	return " in the group " + g.Name
}

// Count is how many of its members pass a test.
func (g *Group) Count(test func(*Member) bool) int {
	return g.state.Members.Count(func(m *Member) bool { return m.Group() == g && test(m) })
}

// Size is how many members have a place, and live leaves out those whose StatefulSet is missing.
func (g *Group) Size() (all, live int) {
	if g.shape >= ownedPods {
		all = g.Count((*Member).InRange)
		return all, all
	}
	for _, set := range g.Sets {
		if all += set.End - set.First; set.Object != nil {
			live += set.End - set.First
		}
	}
	return all, live
}

// HasSurplus reports whether more members have a place than are wanted.
func (g *Group) HasSurplus() bool {
	all, _ := g.Size()
	return all > g.Desired.Size()
}

// Surge is how many members the group may have above its size at present.
func (g *Group) Surge() int {
	if period := &g.state.Period; period.Reconfigured || period.MemberWentDown {
		return g.state.Contract.Surge
	}
	return 0
}

// OwnBudget is how many of its members the operator may have unavailable at once.
func (g *Group) OwnBudget() int {
	if g.Budget != nil {
		return *g.Budget
	}
	return g.state.Contract.Budget
}

// mayShrink reports whether a write that was sent then may rest on a spec that wants fewer members than are in service.
func (g *Group) mayShrink(sent time.Duration) bool {
	n := g.Count((*Member).InService)
	return n > 0 && !g.Desired.KnownToWant(n-1+g.overtaken(), sent)
}

// overtaken is how many members a shrink that has begun would still remove, if the size had not been raised since.
// The operator may have picked them by name, and then has to remove them before or after it adds others.
func (g *Group) overtaken() int {
	if g.unremoved == 0 {
		return 0
	}
	return max(0, g.unremoved-max(0, g.Count((*Member).InService)-g.Desired.Size()))
}

// countRemoval comes before a member of a group that is counted goes out of service.
func (g *Group) countRemoval(m *Member) {
	others := g.Count(func(other *Member) bool { return other != m && other.InService() })
	g.unremoved = max(0, g.unremoved-1, others-g.Desired.Size())
}

// recount takes their places from the members that nothing would run and nobody wants any more. The operator need not
// do anything to remove such a member: it just does not bring it back.
func (g *Group) recount(e *trace.Event) {
	if !g.Counted() {
		return
	}
	var vacant []*Member
	for _, m := range g.state.Members.All() {
		if m.Group() == g && m.InRange() && m.isVacant() {
			vacant = append(vacant, m)
		}
	}
	slices.SortStableFunc(vacant, func(a, b *Member) int { return cmp.Compare(a.downAt, b.downAt) })
	for _, m := range vacant {
		// A StatefulSet goes whole.
		fellows := slices.DeleteFunc(slices.Clone(vacant), func(other *Member) bool {
			return other != m && (m.bare || other.set != m.set)
		})
		serving := len(slices.DeleteFunc(slices.Clone(fellows), func(m *Member) bool { return !m.InService() }))
		if !m.InRange() || serving > 0 && g.Count((*Member).InService)-serving < g.Desired.Size() {
			continue
		}
		if set := m.Set(); set != nil {
			set.End = set.First
		}
		for _, fellow := range fellows {
			fellow.suspend(e)
		}
	}
	g.closeGaps()
}

package model

import (
	"strconv"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// Address is the place that a scenario means by "member" and "group". No member need be there yet.
type Address struct {
	Group *Group
	Index int
}

// Address resolves the words of a step. With no group, the numbers below span are the first group's, and those above
// go on through the other groups. The result has no Group if the target has none of that name.
func (ms *Members) Address(group string, index, span int) Address {
	if index <= scenarios.Primary {
		if m := ms.state.Replication.withRole(index); m != nil {
			return m.Address()
		}
		return Address{Index: index}
	}
	i := ms.state.Contract.FindGroup(group)
	if i < 0 {
		return Address{Index: index}
	}
	if rest := index - span; group == "" && rest >= 0 {
		for _, g := range ms.Groups[1:] {
			if rest < g.Initial {
				return Address{g, rest}
			}
			rest -= g.Initial
		}
	}
	return Address{ms.Groups[i], index}
}

// Member returns the member at the address; nil if there is none, and its name cannot be foretold.
func (a Address) Member() *Member {
	g := a.Group
	switch {
	case g == nil:
		return nil
	case g.Counted():
		return g.state.Members.Find(func(m *Member) bool { return m.Group() == g && m.index == a.Index && m.hasIndex() })
	case len(g.Sets) == 0:
		return nil
	}
	return g.state.Members.get(kube.PodName(g.Sets[0].Name, g.Sets[0].First+a.Index))
}

// Address is where the member is at present.
func (m *Member) Address() Address { return Address{m.Group(), m.Index()} }

// Index is the member's number in its group, from 0. In one StatefulSet it follows from the ordinal. Otherwise members
// are numbered as they appear, and one that the operator picks in a shrink changes places with the last. So the
// highest number is always the next to go, whatever the shape.
func (m *Member) Index() int {
	if set := m.Set(); set != nil && !set.group.Counted() {
		return m.Ordinal - set.First
	}
	return m.index
}

func (m *Member) hasIndex() bool { return m.index >= 0 && (m.InRange() || m.Pod() != nil) }

// number gives a member the lowest index that no other has.
func (g *Group) number(m *Member) {
	if !g.Counted() {
		m.index = m.Index()
		return
	}
	taken := sets.New[int]()
	for _, other := range g.state.Members.All() {
		if other != m && other.Group() == g && other.hasIndex() {
			taken.Insert(other.index)
		}
	}
	for m.index = 0; taken.Has(m.index); {
		m.index++
	}
}

// moveToEnd is for a member whose removal begins. One that is only being replaced keeps its index until it has gone.
func (g *Group) moveToEnd(m *Member) {
	if !g.Counted() || g.Desired.Steady {
		return
	}
	last := m
	for _, other := range g.state.Members.All() {
		if other.Group() == g && other.InService() && other.index > last.index {
			last = other
		}
	}
	m.index, last.index = last.index, m.index
}

func (g *Group) closeGaps() {
	n := g.Count((*Member).hasIndex)
	for _, m := range g.state.Members.All() {
		if m.Group() == g && m.index >= n && m.InService() {
			g.number(m)
		}
	}
}

// Place tells the fake members where a pod belongs. It reports false for a pod that is no member of this resource.
func (ms *Members) Place(pod string) (member.Place, bool) {
	s, m := ms.state, ms.InPod(pod)
	if m == nil {
		return member.Place{}, false
	}
	g := m.Group()
	place := member.Place{
		Cluster: s.Header.Resource.Name, Resource: s.Resource.Ref(), Group: g.Name, Index: m.Index(), Set: m.set,
		Claims: m.ClaimNames(), Stateless: g.Stateless, ScaledAway: !m.InRange(),
	}
	if g.Counted() || len(ms.Groups) > 1 {
		place.Founders = max(1, s.Resource.DesiredSize())
	}
	if g.Stateless {
		place.Cluster += "/" + g.Name
	} else if len(ms.Groups) == 1 {
		// What ran before the group showed its real shape is no part of the database.
		place.Cluster += "/" + strconv.Itoa(int(g.shape))
	}
	return place, true
}

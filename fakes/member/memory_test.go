package member

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestRostersMergeInAnyOrder(t *testing.T) {
	seat := rapid.Custom(func(t *rapid.T) Seat {
		index := rapid.IntRange(0, 4).Draw(t, "index")
		return Seat{ID: strconv.Itoa(index), Index: index, Left: rapid.Bool().Draw(t, "left")}
	})
	peer := rapid.Custom(func(t *rapid.T) Memory {
		return Memory{
			Database: rapid.SampledFrom([]string{"ours", "ours", "another"}).Draw(t, "database"),
			Roster:   rapid.SliceOfDistinct(seat, func(s Seat) string { return s.ID }).Draw(t, "roster"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		peers := rapid.SliceOfN(peer, 0, 5).Draw(t, "peers")
		want := map[string]bool{}
		for _, p := range peers {
			for _, s := range p.Roster {
				if p.Database == "ours" {
					want[s.ID] = want[s.ID] || s.Left
				}
			}
		}
		m := Memory{Database: "ours"}
		for _, p := range rapid.Permutation(peers).Draw(t, "order") {
			shared, before := m.Roster, slices.Clone(m.Roster)
			var news bool
			m, news = m.heardFrom([]Memory{p})
			if !slices.Equal(shared, before) || news == slices.Equal(m.Roster, before) {
				t.Fatalf("%v became %v with news %v, and its earlier copy %v", before, m.Roster, news, shared)
			}
		}
		got := map[string]bool{}
		for _, s := range m.Roster {
			got[s.ID] = s.Left
		}
		if _, news := m.heardFrom(peers); news || !maps.Equal(got, want) || len(m.Roster) != len(want) {
			t.Fatalf("got %v with more news %v, want %v", m.Roster, news, want)
		}
	})
}

func TestQuorumIsAMajorityOfThoseWhoHaveNotLeft(t *testing.T) {
	a, b, c, left := Seat{ID: "a"}, Seat{ID: "b"}, Seat{ID: "c"}, Seat{ID: "b", Left: true}
	for _, test := range []struct {
		roster []Seat
		peers  []Memory
		want   bool
	}{
		{[]Seat{a}, nil, true},
		{[]Seat{a, b}, nil, false},
		{[]Seat{a, left}, nil, true},
		{[]Seat{a, b, c}, []Memory{{ID: "c"}}, true},
		{[]Seat{a, b, c}, []Memory{{ID: "stranger"}}, false},
		{[]Seat{a, left, c}, []Memory{{ID: "b"}}, false},
	} {
		if got := (Memory{ID: "a", Roster: test.roster}).hasQuorum(test.peers); got != test.want {
			t.Errorf("%v with %v: got %v", test.roster, test.peers, got)
		}
	}
}

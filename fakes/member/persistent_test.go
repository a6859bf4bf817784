package member

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestMemberListsMergeInAnyOrder(t *testing.T) {
	entry := rapid.Custom(func(t *rapid.T) ListEntry {
		index := rapid.IntRange(0, 4).Draw(t, "index")
		return ListEntry{ID: strconv.Itoa(index), Index: index, Left: rapid.Bool().Draw(t, "left")}
	})
	peer := rapid.Custom(func(t *rapid.T) PersistentState {
		return PersistentState{
			Database:   rapid.SampledFrom([]string{"ours", "ours", "another"}).Draw(t, "database"),
			MemberList: rapid.SliceOfDistinct(entry, func(s ListEntry) string { return s.ID }).Draw(t, "roster"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		peers := rapid.SliceOfN(peer, 0, 5).Draw(t, "peers")
		want := map[string]bool{}
		for _, p := range peers {
			for _, s := range p.MemberList {
				if p.Database == "ours" {
					want[s.ID] = want[s.ID] || s.Left
				}
			}
		}
		m := PersistentState{Database: "ours"}
		for _, p := range rapid.Permutation(peers).Draw(t, "order") {
			shared, before := m.MemberList, slices.Clone(m.MemberList)
			var changed bool
			m, changed = m.mergedWith([]PersistentState{p})
			if !slices.Equal(shared, before) || changed == slices.Equal(m.MemberList, before) {
				t.Fatalf("%v became %v with news %v, and its earlier copy %v", before, m.MemberList, changed, shared)
			}
		}
		got := map[string]bool{}
		for _, s := range m.MemberList {
			got[s.ID] = s.Left
		}
		if _, changed := m.mergedWith(peers); changed || !maps.Equal(got, want) || len(m.MemberList) != len(want) {
			t.Fatalf("got %v with more news %v, want %v", m.MemberList, changed, want)
		}
	})
}

func TestQuorumIsAMajorityOfThoseWhoHaveNotLeft(t *testing.T) {
	a, b, c, left := ListEntry{ID: "a"}, ListEntry{ID: "b"}, ListEntry{ID: "c"}, ListEntry{ID: "b", Left: true}
	for _, test := range []struct {
		list  []ListEntry
		peers []PersistentState
		want  bool
	}{
		{[]ListEntry{a}, nil, true},
		{[]ListEntry{a, b}, nil, false},
		{[]ListEntry{a, left}, nil, true},
		{[]ListEntry{a, b, c}, []PersistentState{{ID: "c"}}, true},
		{[]ListEntry{a, b, c}, []PersistentState{{ID: "stranger"}}, false},
		{[]ListEntry{a, left, c}, []PersistentState{{ID: "b"}}, false},
	} {
		if got := (PersistentState{ID: "a", MemberList: test.list}).hasQuorum(test.peers); got != test.want {
			t.Errorf("%v with %v: got %v", test.list, test.peers, got)
		}
	}
}

package member

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// PersistentState is what a member stores on its volume, and tells its peers.
type PersistentState struct {
	// ID is made when the volume is first used.
	ID string `json:"id"`
	// Index is the member's place in its group, from 0.
	Group string `json:"group,omitempty"`
	Index int    `json:"index"`
	// Name and Address are those of the member's latest pod.
	Name    string `json:"name,omitempty"`
	Address string `json:"address,omitempty"`
	Phase   Phase  `json:"phase,omitempty"`
	// Database is the ID of the member that founded its cluster.
	Database string `json:"database,omitempty"`
	// Founders is the size that the cluster was founded with. Those members need no join marker.
	Founders int `json:"founders,omitempty"`
	// MemberList has an entry for each member that ever joined, by ID. The list only grows, so copies merge in any order.
	MemberList []ListEntry `json:"roster,omitempty"`
	// Returns counts the times that the member has joined again after leaving.
	Returns int    `json:"returns,omitempty"`
	Memory  Memory `json:"memory,omitzero"`
}

// ListEntry is one member's entry in a member list.
type ListEntry struct {
	ID      string `json:"id"`
	Group   string `json:"group,omitempty"`
	Index   int    `json:"index"`
	Name    string `json:"name,omitempty"`
	Left    bool   `json:"left,omitempty"`
	Returns int    `json:"returns,omitempty"`
}

func (e ListEntry) isNewerThan(other ListEntry) bool {
	return e.Returns > other.Returns || e.Returns == other.Returns && e.Left && !other.Left
}

func (m PersistentState) entry(left bool) ListEntry {
	return ListEntry{ID: m.ID, Group: m.Group, Index: m.Index, Name: m.Name, Left: left, Returns: m.Returns}
}

// serves reports whether the member is part of a cluster now.
func (m PersistentState) serves() bool { return m.Database != "" && m.Phase != Left }

// mayShareCluster reports whether both are in one cluster, or one of them is in none yet.
func (m PersistentState) mayShareCluster(peer PersistentState) bool {
	return peer.Database == "" || m.Database == "" || peer.Database == m.Database
}

// with returns m with those entries merged in, and whether that changed m.
func (m PersistentState) with(entries ...ListEntry) (PersistentState, bool) {
	changed := false
	for _, entry := range entries {
		i, known := slices.BinarySearchFunc(m.MemberList, entry.ID, func(s ListEntry, id string) int {
			return strings.Compare(s.ID, id)
		})
		if known && !entry.isNewerThan(m.MemberList[i]) {
			continue
		}
		if !changed {
			m.MemberList, changed = slices.Clone(m.MemberList), true
		}
		if known {
			m.MemberList[i] = entry
		} else {
			m.MemberList = slices.Insert(m.MemberList, i, entry)
		}
	}
	return m, changed
}

// mergedWith returns m with all that the peers of its cluster know, and whether that changed m.
func (m PersistentState) mergedWith(peers []PersistentState) (PersistentState, bool) {
	changed := false
	for _, peer := range peers {
		if m.Database != "" && peer.Database == m.Database && !sameEntries(peer.MemberList, m.MemberList) {
			var more bool
			m, more = m.with(peer.MemberList...)
			if changed = changed || more; sameEntries(peer.MemberList, m.MemberList) {
				m.MemberList = peer.MemberList // a shared list is quick to compare
			}
		}
		if m.Database != "" && m.mayShareCluster(peer) {
			var more bool
			m.Memory, more = m.Memory.mergedWith(peer.Memory)
			changed = changed || more
		}
	}
	return m, changed
}

// sameEntries relies on member lists being replaced, and never changed in place.
func sameEntries(a, b []ListEntry) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// hasQuorum reports whether m and its peers are a majority of its member list.
func (m PersistentState) hasQuorum(peers []PersistentState) bool {
	answers := make(sets.Set[string], len(peers))
	for i := range peers {
		answers.Insert(peers[i].ID)
	}
	entries, present := 0, 0
	for _, entry := range m.MemberList {
		if entry.Left {
			continue
		}
		entries++
		if entry.ID == m.ID || answers.Has(entry.ID) {
			present++
		}
	}
	return 2*present > entries
}

// isFounder reports whether the cluster was founded with a place for m that nobody has taken yet.
func (m PersistentState) isFounder() bool {
	return m.Index < m.Founders &&
		!slices.ContainsFunc(m.MemberList, func(s ListEntry) bool { return s.Group == m.Group && s.Index == m.Index })
}

// seedMember is the peer whose cluster a new member joins: the lowest one that serves.
func seedMember(peers []PersistentState) (found PersistentState, ok bool) {
	for _, peer := range peers {
		if peer.serves() && (!ok || peer.Index < found.Index) {
			found, ok = peer, true
		}
	}
	return found, ok
}

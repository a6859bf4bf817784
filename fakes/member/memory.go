package member

import (
	"slices"
	"strings"
)

// Memory is what a member's volume remembers, and what it tells its peers.
type Memory struct {
	// ID is made when the volume is first used.
	ID string `json:"id"`
	// Index is the member's place in its StatefulSet, from 0.
	Index int `json:"index"`
	// Name and Address are those of its latest pod.
	Name    string `json:"name,omitempty"`
	Address string `json:"address,omitempty"`
	Phase   Phase  `json:"phase,omitempty"`
	// Database is the ID of the member that founded its cluster.
	Database string `json:"database,omitempty"`
	// Founders is the size that the cluster was founded with. Those members need no join marker.
	Founders int `json:"founders,omitempty"`
	// Roster has a seat for everyone who ever joined, by ID. It only grows, so copies merge in any order.
	Roster []Seat `json:"roster,omitempty"`
}

// Seat is one member's entry in a roster.
type Seat struct {
	ID    string `json:"id"`
	Index int    `json:"index"`
	Name  string `json:"name,omitempty"`
	Left  bool   `json:"left,omitempty"`
}

func (m Memory) seat(left bool) Seat { return Seat{ID: m.ID, Index: m.Index, Name: m.Name, Left: left} }

// serves reports whether the member is part of a cluster now.
func (m Memory) serves() bool { return m.Database != "" && m.Phase != Left }

// with returns m with those seats merged in, and whether that was news.
func (m Memory) with(seats ...Seat) (Memory, bool) {
	news := false
	for _, seat := range seats {
		i, known := slices.BinarySearchFunc(m.Roster, seat.ID, func(s Seat, id string) int { return strings.Compare(s.ID, id) })
		if known && (m.Roster[i].Left || !seat.Left) {
			continue
		}
		if !news {
			m.Roster, news = slices.Clone(m.Roster), true
		}
		if known {
			m.Roster[i] = seat
		} else {
			m.Roster = slices.Insert(m.Roster, i, seat)
		}
	}
	return m, news
}

// heardFrom returns m with all that the peers of its cluster know, and whether that was news.
func (m Memory) heardFrom(peers []Memory) (Memory, bool) {
	news := false
	for _, peer := range peers {
		if m.Database != "" && peer.Database == m.Database && !slices.Equal(peer.Roster, m.Roster) {
			var more bool
			m, more = m.with(peer.Roster...)
			news = news || more
		}
	}
	return m, news
}

// hasQuorum reports whether m and its peers are a majority of its roster.
func (m Memory) hasQuorum(peers []Memory) bool {
	seats, present := 0, 0
	for _, seat := range m.Roster {
		if seat.Left {
			continue
		}
		seats++
		if seat.ID == m.ID || slices.ContainsFunc(peers, func(p Memory) bool { return p.ID == seat.ID }) {
			present++
		}
	}
	return 2*present > seats
}

// isFounder reports whether the cluster was founded with a place for m that nobody has taken yet.
func (m Memory) isFounder() bool {
	return m.Index < m.Founders && !slices.ContainsFunc(m.Roster, func(s Seat) bool { return s.Index == m.Index })
}

// sponsor is the peer whose cluster a new member joins: the lowest one that serves.
func sponsor(peers []Memory) (found Memory, ok bool) {
	for _, peer := range peers {
		if peer.serves() && (!ok || peer.Index < found.Index) {
			found, ok = peer, true
		}
	}
	return found, ok
}

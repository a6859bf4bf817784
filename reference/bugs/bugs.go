// Package bugs holds the seeded bugs: the reference operator with one decision
// replaced by a wrong one that somebody really wrote or proposed.
package bugs

import (
	"slices"

	"github.com/seatrial/seatrial/reference"
)

// Bug is one wrong decision.
type Bug struct {
	Name string `json:"name"`
	// Mistake says what it decides.
	Mistake string `json:"mistake"`
	// CaughtBy is the invariant that must catch it.
	CaughtBy string `json:"caughtBy"`
	// BySearch says that it takes a search to catch it, since the catalog changes no field that it cannot know.
	BySearch bool `json:"bySearch,omitempty"`
	// NeedsVirtualTime says that it needs a longer wait, or a slower pod, than a run in real time has.
	NeedsVirtualTime bool `json:"needsVirtualTime,omitempty"`
	// Source is the public report or review that it comes from.
	Source  string                     `json:"source"`
	Replace func(*reference.Decisions) `json:"-"`
}

// All returns every seeded bug, lesson by lesson.
func All() []Bug {
	return slices.Concat(pilots(), joinMarker(), midFlight(), teardown(), ownMachine(), reported(), changedFields(),
		badTemplates(), budgets(), upgrades())
}

// from gives the bugs of one lesson their source.
func from(source string, bugs ...Bug) []Bug {
	for i := range bugs {
		bugs[i].Source = source
	}
	return bugs
}

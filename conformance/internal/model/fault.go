package model

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Fault is a fault or a hold, as far as it has come.
type Fault struct {
	trace.Fault
	ArmedAt      time.Duration
	Fired, Ended bool
}

// Faults returns all that were ever armed, in order.
func (w *World) Faults() []*Fault {
	return slices.SortedFunc(maps.Values(w.faults), func(a, b *Fault) int { return a.ID - b.ID })
}

// ofMember reports whether it strikes inside the cluster, and leaves the operator's own work alone.
func (f *Fault) ofMember() bool { return f.Member != nil && f.Kind != "member-errors" }

func (w *World) applyFault(e *trace.Event) {
	w.input()
	f := w.faults[e.Fault.ID]
	if f == nil {
		f = &Fault{Fault: *e.Fault, ArmedAt: e.At}
		w.faults[f.ID] = f
	}
	switch e.Fault.State {
	case trace.Armed:
		w.resource.remoteGone = w.resource.remoteGone || f.Variant == "gone"
		if !f.ofMember() {
			w.Sight.distractions++
		}
	case trace.Fired:
		f.Fired = true
	case trace.Ended:
		if !f.Ended && !f.ofMember() {
			w.Sight.distractions--
			w.Sight.earn(f.ArmedAt, e.At)
		}
		f.Ended = true
	}
}

func (w *World) applyStep(step *trace.Step) {
	if step.Text != (scenarios.Step{Change: "grow-volume"}).String() || w.resource.grown {
		return
	}
	w.resource.grown, w.since.outgrown = true, map[types.UID]int64{}
	for _, m := range w.members {
		for _, claim := range m.Claims() {
			w.since.outgrown[claim.UID] = claim.Spec.Resources.Requests.Storage().Value()
		}
	}
}

// strikes reports whether a fault of that kind is acting on a member.
func (w *World) strikes(m *Member, kind string) bool {
	for _, f := range w.faults {
		if !f.Ended && f.Kind == kind && f.Member != nil && *f.Member == m.Ordinal {
			return true
		}
	}
	return false
}

// Obstructed reports whether a settle might go better after a heal.
func (w *World) Obstructed() bool { return w.obstacle() != "" }

// obstacle names what makes it impossible to settle now, so that no progress is owed; empty if nothing does.
func (w *World) obstacle() string {
	for _, f := range w.Faults() {
		if !f.Ended && !f.Counted && !w.canBePassed(f) {
			return f.Text
		}
	}
	alive := w.Resource() != nil && w.Deletion() == nil
	switch {
	case alive && w.resource.remoteGone:
		return "a remote cluster that is gone"
	case alive && w.Upgrade != nil && w.Upgrade.Broken != "" && w.version() == w.Upgrade.Broken:
		return "the broken version"
	}
	return ""
}

// SharedObstacle names an active fault that stands in the neighbour's way too; empty if there is none.
func (w *World) SharedObstacle() string {
	for _, f := range w.Faults() {
		if !f.Ended && !f.Counted && f.Kind != "remote" {
			return f.Text
		}
	}
	return ""
}

// canBePassed reports whether a fault only keeps members from starting that are no longer wanted.
func (w *World) canBePassed(f *Fault) bool {
	keepsFromStarting := f.Kind == "no-room" || f.Kind == "crashloop" || f.Kind == "hold" && f.Variant == "pending"
	if !keepsFromStarting || f.Member == nil || !w.Has(scenarios.CancelsScaleUp) || *f.Member < w.Wanted() {
		return false
	}
	for _, m := range w.members {
		struck := m.Ordinal == *f.Member || f.Kind == "no-room" && m.Ordinal > *f.Member
		if struck && m.InRange() && (m.Life != nil || m.WasReady() || w.LostMemberObject(m)) {
			return false
		}
	}
	return true
}

package model

import (
	"cmp"

	"github.com/seatrial/seatrial/sim/trace"
)

// suspension is the removal of a member that may turn out to have been a restart. Deleting a bare Pod, or one of
// several StatefulSets, is the same request for both.
type suspension struct {
	// removal is what Removal was before.
	removal *trace.Event
}

// MayReturn reports whether the member has lost its place only because nothing runs it, and it is one too many.
func (m *Member) MayReturn() bool { return m.suspended != nil }

func (m *Member) beginRemoval(e *trace.Event) {
	if g := m.Group(); m.Removal == nil && g != nil {
		if g.Counted() {
			g.countRemoval(m)
		}
		m.Removal, m.Replaced = e, g.Counted() && g.Desired.Steady
		g.moveToEnd(m)
	}
}

func (m *Member) askToLeave(e *trace.Event) {
	if m.Removal == nil && m.Identity != nil {
		m.Identity.decommissionRequest = e
	}
	m.beginRemoval(e)
}

func (m *Member) scaleAway(e *trace.Event) {
	if m.beginRemoval(e); m.Identity != nil {
		m.Identity.ScaledAway = e
	}
}

func (m *Member) suspend(e *trace.Event) {
	m.suspended, m.placed = &suspension{removal: m.Removal}, false
	if m.beginRemoval(e); m.Replaced && len(m.Claims()) == 0 {
		m.confirmRemoval()
	}
}

func (m *Member) confirmRemoval() {
	if m.suspended != nil {
		m.suspended = nil
		m.scaleAway(m.Removal)
	}
}

// add gives the place to a new member. What is left of the last one may still be cleared away.
func (m *Member) add(e *trace.Event) {
	m.placed, m.Replaced = true, false
	defer m.Group().number(m)
	if m.suspended != nil {
		m.Removal, m.suspended = m.suspended.removal, nil
		m.Added = cmp.Or(m.Added, e)
		return
	}
	if m.Removal != nil {
		m.release(true)
	}
	m.Added, m.Removal = e, nil
	if !m.Available() {
		m.readyAt = nil
	}
	if m.Pod() == nil {
		m.Identity = nil
	}
}

func (m *Member) release(withClaims bool) {
	released := m.state.Period.Released
	for _, claim := range m.Claims() {
		if withClaims {
			released.Insert(claim.UID)
		}
	}
	if object := m.Object(); object != nil {
		released.Insert(object.GetUID())
	}
	if pod := m.Pod(); pod != nil {
		released.Insert(pod.UID)
	}
}

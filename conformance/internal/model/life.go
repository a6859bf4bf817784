package model

import (
	"cmp"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// Life is one identity in the database, which lasts as long as its volume.
type Life struct {
	Act      trace.MemberAct
	Database string
	// Joined is when it became part of a cluster; nil if it never did.
	Joined *time.Duration
	// ScaledAway is the write that took its ordinal away.
	ScaledAway *trace.Event
	// Overdue says that its volume should have been deleted by now.
	Overdue bool

	// dismissal is the write that last asked it to leave, and removal the one that it began to leave for.
	dismissal, removal *trace.Event
}

// Serves reports whether it has joined and has not left.
func (l *Life) Serves() bool { return l != nil && l.Joined != nil && l.Act != trace.Left }

// LifeOf returns what the volume with that ID remembers; nil if it is new.
func (w *World) LifeOf(id string) *Life { return w.lives[id] }

func (w *World) applyMember(e *trace.Event) {
	event := e.Member
	life := w.lives[event.ID]
	if life == nil {
		life = &Life{}
		w.lives[event.ID] = life
	}
	m := w.member(event.Pod)
	m.Life, life.Database = life, event.Database
	if event.Act == trace.Leaving && life.removal == nil {
		life.removal = cmp.Or(m.Removal, life.dismissal)
	}
	// Leaving cannot be undone: the removal goes on if the ordinal is given back to the same volume.
	m.Removal = cmp.Or(m.Removal, life.removal)
	switch event.Act {
	case trace.Booted:
		w.booted[event.PodUID] = true
		return
	case trace.Joined, trace.Founded:
		life.Joined = &e.At
	}
	life.Act = event.Act
}

// HasSpentVolume reports whether there has been a volume on which no new member may start.
func (w *World) HasSpentVolume() bool {
	for _, life := range w.lives {
		if life.Overdue || life.Act == trace.Left && life.ScaledAway != nil {
			return true
		}
	}
	return false
}

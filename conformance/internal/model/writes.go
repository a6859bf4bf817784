package model

import (
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// Writes are the operator's attempts to change something, housekeeping aside.
type Writes struct {
	// Last is nil if there are none.
	Last *trace.Event
	// byTarget holds, for each object, the times of the writes to it.
	byTarget map[trace.Request][]time.Duration
}

// IsWork reports whether an event is such an attempt, whatever came of it.
func IsWork(e *trace.Event) bool {
	return e.Request != nil && e.Actor == trace.ByOperator && e.Request.Writes() && !e.Request.IsHousekeeping()
}

func targetOf(r *trace.Request) trace.Request {
	return trace.Request{Group: r.Group, Resource: r.Resource, Name: r.Name}
}

func (w *Writes) add(e *trace.Event) {
	if !IsWork(e) {
		return
	}
	if w.byTarget == nil {
		w.byTarget = map[trace.Request][]time.Duration{}
	}
	w.Last = e
	w.byTarget[targetOf(e.Request)] = append(w.byTarget[targetOf(e.Request)], e.At)
}

// Like returns the times of the writes to the object that a request names.
func (w *Writes) Like(r *trace.Request) []time.Duration { return w.byTarget[targetOf(r)] }

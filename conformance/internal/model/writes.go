package model

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/sim/trace"
)

// Writes are the operator's attempts to change something, housekeeping aside.
type Writes struct {
	// Last is nil if there are none.
	Last     *trace.Event
	byTarget map[trace.Request]series
}

// series is the writes to one object.
type series struct {
	times []time.Duration
	// pauses counts the spells of timeouts.quiet between them.
	pauses int
}

// storesNothing lists the subresources at which a POST is a conversation, and no write.
var storesNothing = []string{"exec", "attach", "portforward", "proxy", "token"}

// IsWork reports whether an event is a write that must stop in the end.
func (w *World) IsWork(e *trace.Event) bool {
	return w.isAttempt(e) && w.effects.of(e) != noEffect
}

// ChangesNothing reports whether an event is a write that left its object as it was.
func (w *World) ChangesNothing(e *trace.Event) bool {
	return isWrite(e) && w.effects.of(e) != mayChange
}

// isAttempt reports whether an event is a write that the target does not declare as routine.
func (w *World) isAttempt(e *trace.Event) bool {
	if !isWrite(e) || e.Request.Subresource != "status" {
		return isWrite(e)
	}
	resync := w.StatusResync && e.Request.Resource == w.Header.Resource.Plural
	return !resync && w.beats.unanswered == 0 && w.beats.answer != e.Request
}

// heartbeats lets each of the members' excuse one write of a status. A hot loop outruns them.
type heartbeats struct {
	unanswered int
	// answer is the last write that was excused.
	answer *trace.Request
}

func (w *World) trackHeartbeats(e *trace.Event) {
	switch {
	case w.Members.Heartbeat == nil:
	case e.Change != nil && e.Change.Type == watch.Modified:
		// While the run goes on, a change has no author yet.
		if _, ok := w.Members.Object.PodOf(e.Change.Object); ok {
			w.beats.unanswered = min(w.beats.unanswered+1, w.Size())
		}
	case w.beats.unanswered > 0 && isWrite(e) && e.Request.Subresource == "status":
		w.beats = heartbeats{unanswered: w.beats.unanswered - 1, answer: e.Request}
	}
}

func isWrite(e *trace.Event) bool {
	r := e.Request
	return r != nil && e.Actor == trace.ByOperator && r.Writes() && !r.IsHousekeeping() && !slices.Contains(storesNothing, r.Subresource)
}

func targetOf(r *trace.Request) trace.Request {
	return trace.Request{Group: r.Group, Resource: r.Resource, Name: r.Name}
}

func (w *Writes) add(e *trace.Event, quiet time.Duration) {
	if w.byTarget == nil {
		w.byTarget = map[trace.Request]series{}
	}
	w.Last = e
	w.byTarget[targetOf(e.Request)] = series{pauses: w.Pauses(e, quiet), times: append(w.Like(e.Request), e.At)}
}

// Like returns the times of the writes to the object that a request names.
func (w *Writes) Like(r *trace.Request) []time.Duration { return w.byTarget[targetOf(r)].times }

// objectsLike counts the objects of a request's resource that have been written to since some time.
func (w *Writes) objectsLike(r *trace.Request, since time.Duration) int {
	n := 0
	for target, s := range w.byTarget {
		if target.Group == r.Group && target.Resource == r.Resource && s.times[len(s.times)-1] >= since {
			n++
		}
	}
	return n
}

// Pauses is how often the operator has come back to an object after a quiet spell, counting a write that has not been applied yet.
func (w *Writes) Pauses(e *trace.Event, quiet time.Duration) int {
	s := w.byTarget[targetOf(e.Request)]
	if len(s.times) > 0 && e.At-s.times[len(s.times)-1] >= quiet {
		return s.pauses + 1
	}
	return s.pauses
}

// Races reports whether the operator has just written to one object faster than any change of the spec calls for.
func (w *Writes) Races(now time.Duration) bool {
	const writes, within = 100, 10 * time.Second
	if w.Last == nil {
		return false
	}
	times := w.Like(w.Last.Request)
	return len(times) >= writes && now-times[len(times)-writes] <= within
}

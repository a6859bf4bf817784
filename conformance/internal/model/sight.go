package model

import (
	"net/http"
	"slices"
	"sort"
	"time"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/sim/trace"
)

// patience bounds what slow answers excuse, as a multiple of the allowance: an operator that never stops asking has heard.
const patience = 5

// Sight tracks when the operator could see, and so what it can be held to have known.
// Time does not count while it has no watch, nor while it waits for an answer.
type Sight struct {
	resource string
	timeouts target.Timeouts

	// Up says that the present process has begun to read its resource.
	Up bool
	// broken counts the watches, by resource, that were cut and have not been opened again.
	broken map[string]int
	// watches says that the operator watches its resource, and does not just poll it.
	watches bool
	// standsBy says that the present process has found its lease taken; acts, that it has since written anything.
	standsBy, acts bool
	// sighted holds the spans in which it could see; the last is open if it can now.
	sighted []span

	waits    []wait
	foreseen bool

	// distractions counts the active faults of the operator's own work.
	distractions int
	// relieved is when the last of them ended, and excused until when it may still be backing off from them.
	relieved, excused time.Duration
	backoff           backoff
}

type span struct{ from, to time.Duration }

const open = time.Duration(1<<63 - 1)

// wait is a span in which a request was out, and the length of all earlier ones.
type wait struct {
	span
	before time.Duration
}

// Foresee notes all of a trace's requests at once, so that one which is still unanswered counts too.
func (s *Sight) Foresee(events []trace.Event) {
	for i := range events {
		if e := &events[i]; e.Request != nil && e.Actor == trace.ByOperator {
			s.wait(e)
		}
	}
	s.foreseen = true
}

// Sees reports whether the operator is running, with all its watches, and is not waiting to be elected.
func (s *Sight) Sees() bool { return s.Up && len(s.broken) == 0 && (s.acts || !s.standsBy) }

// Knew reports whether a fact that became visible at one time may be held against a write sent at another.
func (s *Sight) Knew(fact, sent time.Duration) bool {
	for _, seen := range slices.Backward(s.sighted) {
		if seen.to <= fact {
			break
		}
		if s.Had(s.timeouts.Grace, max(seen.from, fact), min(seen.to, sent)) {
			return true
		}
	}
	return false
}

// Overlooked reports whether the operator has by now had all the time it gets to act on a fact.
func (s *Sight) Overlooked(fact, now time.Duration) bool {
	return s.OverlookedFor(s.StatusAllowance(), fact, now)
}

// StatusAllowance is the time that the operator gets to notice a change.
func (s *Sight) StatusAllowance() time.Duration {
	return s.timeouts.Status + s.timeouts.Slack(target.StatusTimeout)
}

// IsLate reports whether a prompt operator would by now have acted on a fact.
func (s *Sight) IsLate(fact, now time.Duration) bool {
	return s.OverlookedFor(s.timeouts.Status, fact, now)
}

// OverlookedFor is Overlooked with another allowance.
func (s *Sight) OverlookedFor(allowance, fact, now time.Duration) bool {
	return s.distractions == 0 && s.Sees() && s.Had(allowance, max(fact, s.Excused(), s.Since()), now)
}

// Since is when the operator last began to see.
func (s *Sight) Since() time.Duration {
	if len(s.sighted) == 0 {
		return 0
	}
	return s.sighted[len(s.sighted)-1].from
}

// Excused is until when it may be backing off from faults that have ended. That may be in the future.
func (s *Sight) Excused() time.Duration {
	if s.distractions > 0 {
		// Each try would fail, and earn another: no wait would end.
		return s.excused
	}
	return max(s.excused, s.backoff.until)
}

// Had reports whether the operator had an allowance of time to itself between two moments.
func (s *Sight) Had(allowance, from, to time.Duration) bool {
	return to > from && (to-from >= patience*allowance || to-from-(s.waitedUntil(to)-s.waitedUntil(from)) >= allowance)
}

// Lost is how much of the time between two moments does not count toward an allowance.
func (s *Sight) Lost(allowance, from, to time.Duration) time.Duration {
	return min(max(0, s.waitedUntil(to)-s.waitedUntil(from)), (patience-1)*allowance)
}

func (s *Sight) waitedUntil(t time.Duration) time.Duration {
	i := sort.Search(len(s.waits), func(i int) bool { return s.waits[i].from >= t })
	if i == 0 {
		return 0
	}
	last := s.waits[i-1]
	return last.before + min(last.to, t) - last.from
}

// earn allows for a back-off that doubles: after a fault, the next try may be as far off again, and more with jitter.
func (s *Sight) earn(from, to time.Duration) {
	s.relieved, s.excused = to, max(s.excused, to+2*(to-from))
}

func (s *Sight) wait(e *trace.Event) {
	next := wait{span: span{from: min(e.Request.Sent, e.At), to: e.At}}
	for len(s.waits) > 0 && s.waits[len(s.waits)-1].to >= next.from {
		last := s.waits[len(s.waits)-1]
		next.span, s.waits = span{from: min(next.from, last.from), to: max(next.to, last.to)}, s.waits[:len(s.waits)-1]
	}
	next.before = s.waitedUntil(next.from)
	s.waits = append(s.waits, next)
}

func (s *Sight) request(e *trace.Event) {
	r := e.Request
	if !s.foreseen {
		s.wait(e)
	}
	if e.Cluster != trace.Main {
		return
	}
	switch {
	case r.Broke:
		s.broken[r.Resource]++
	case isWrite(e), r.Resource == "leases" && r.Writes() && (r.Code == http.StatusOK || r.Code == http.StatusCreated):
		s.acts = true
	case r.Code != http.StatusOK:
	case r.Resource == "leases" && r.Verb == "get":
		s.standsBy = true
	case r.Verb == "watch":
		if s.broken[r.Resource]--; s.broken[r.Resource] <= 0 {
			delete(s.broken, r.Resource)
		}
		if r.Resource == s.resource {
			s.Up, s.watches = true, true
		}
	case (r.Verb == "list" || r.Verb == "get") && r.Resource == s.resource && !s.watches:
		s.Up = true
	}
	s.update(e.At)
}

func (s *Sight) process(e *trace.Event) {
	if e.Process.State != trace.Panicked {
		s.Up, s.standsBy, s.acts = false, false, false
		clear(s.broken)
		s.update(e.At)
	}
}

// settle gives up on watches, a lease and retries that the operator evidently does without.
func (s *Sight) settle(now time.Duration) {
	s.standsBy, s.backoff = false, backoff{}
	clear(s.broken)
	s.update(now)
}

func (s *Sight) update(now time.Duration) {
	saw := len(s.sighted) > 0 && s.sighted[len(s.sighted)-1].to == open
	if s.Sees() && !saw {
		s.sighted = append(s.sighted, span{from: now, to: open})
	} else if saw && !s.Sees() {
		s.sighted[len(s.sighted)-1].to = now
	}
}

package model

import (
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// The delays of client-go's stock rate limiter.
const (
	firstDelay   = 5 * time.Millisecond
	longestDelay = 1000 * time.Second
)

// backoff follows a delay that doubles with each failure. Events bring tries forward, so a short fault can earn a long one.
type backoff struct {
	// failures is an upper bound, since a trace does not say which of them one work item met in a row.
	failures int
	// last is what failed last, and at is when.
	last attempt
	at   time.Duration
	// until is when the operator came back from that, or else when it must.
	until time.Duration
}

// attempt is what a request or a call has in common with its retry.
type attempt struct{ cluster, verb, kind, name string }

func (s *Sight) trackBackoff(e *trace.Event) {
	switch r, c := e.Request, e.Call; {
	case r != nil && e.Actor == trace.ByOperator && r.Verb != "watch" && !r.IsHousekeeping():
		s.tried(e.At, attempt{e.Cluster, r.Verb, r.Resource + "/" + r.Subresource, r.Name}, r.Injected)
	case c != nil:
		s.tried(e.At, attempt{verb: c.Method, kind: c.Path, name: c.Pod}, c.Injected)
	case e.Process != nil && e.Process.State != trace.Panicked:
		s.backoff.failures, s.backoff.until = 0, min(s.backoff.until, e.At)
	}
}

func (s *Sight) tried(at time.Duration, what attempt, injected bool) {
	switch b := &s.backoff; {
	// A counted fault ends just before its last failure is recorded. A remote cluster that is gone fails for ever, and earns nothing.
	case injected && (s.distractions > 0 || at <= s.relieved+s.timeouts.Grace):
		b.last, b.at, b.until = what, at, at+min(firstDelay<<min(b.failures, 20), longestDelay)
		b.failures++
	// Another request just after a failure may be the end of the same reconcile.
	case what == b.last || at > b.at+s.timeouts.Grace:
		b.until = min(b.until, at)
	}
}

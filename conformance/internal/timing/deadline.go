// Package timing decides how much time an operator gets. All times count from the start of the run.
package timing

import (
	"math"
	"sort"
	"time"
)

// Never is later than any time.
const Never = time.Duration(math.MaxInt64)

const (
	// These are the first and the longest delay of client-go's stock rate limiter.
	firstRetry = 5 * time.Millisecond
	maxRetry   = 1000 * time.Second
	// reconnect is client-go's longest pause between two tries at a watch.
	reconnect = time.Minute
	// maxStretch bounds what slow answers excuse, as a multiple of the timeout.
	maxStretch = 4
)

// Span is a stretch of time.
type Span struct{ From, To time.Duration }

// Retry is the operator's last injected failure.
type Retry struct {
	// Failures is how many it had had by then.
	Failures int
	FailedAt time.Duration
	// At is when it came back; Never if it has not yet.
	At time.Duration
}

// History is what has delayed the operator so far.
type History struct {
	// Began is the earliest time from which the timeout can count.
	Began, Now time.Duration
	// Hindrances are the faults of the operator's own work that have ended. Hindered says that another is active.
	Hindrances []Span
	Hindered   bool
	Retry      Retry
	// Blind says that the operator is down, or lacks a watch. Otherwise it has seen the cluster since SeesSince.
	Blind     bool
	SeesSince time.Duration
	// Requests are the times in which it waited for the API server.
	Requests Requests
	// Progress is when something new last happened in the cluster.
	Progress time.Duration
	// Racing says that it is in a hot loop, and so is not slow.
	Racing bool
}

// Policy is what the target grants.
type Policy struct {
	Timeout time.Duration
	// Slack is how far a slow operator may overrun the timeout, after its last progress. It is 0 for a promise.
	Slack time.Duration
}

// Deadline is when the operator has had its time. It moves on as the history grows.
func Deadline(h History, p Policy) time.Duration {
	start := h.Began
	// After a fault, a back-off that doubles may put the next try as far off again, and more with jitter.
	for _, fault := range h.Hindrances {
		start = max(start, fault.To+2*(fault.To-fault.From))
	}
	// Events bring tries forward, so a short fault can earn a long back-off.
	// While one is active, each try would earn more.
	if r := h.Retry; r.Failures > 0 && !h.Hindered {
		start = max(start, min(r.At, r.FailedAt+min(firstRetry<<min(r.Failures-1, 20), maxRetry)))
	}
	if h.Blind {
		start += reconnect
	} else {
		start = max(start, min(start+reconnect, h.SeesSince))
	}
	if h.Racing {
		return start + p.Timeout
	}
	deadline := start + p.Timeout + min(h.Requests.between(start, h.Now), maxStretch*p.Timeout)
	if p.Slack == 0 {
		return deadline
	}
	return max(deadline, max(start, h.Progress)+p.Timeout+p.Slack)
}

// Requests are the times in which at least one request was unanswered, in order.
type Requests []request

type request struct {
	Span
	// before is the length of all the earlier ones.
	before time.Duration
}

// Add takes the next request to be answered.
func (rs *Requests) Add(next Span) {
	for ; len(*rs) > 0 && (*rs)[len(*rs)-1].To >= next.From; *rs = (*rs)[:len(*rs)-1] {
		last := (*rs)[len(*rs)-1]
		next = Span{From: min(next.From, last.From), To: max(next.To, last.To)}
	}
	*rs = append(*rs, request{Span: next, before: rs.until(next.From)})
}

func (rs Requests) between(from, to time.Duration) time.Duration {
	return max(0, rs.until(to)-rs.until(from))
}

func (rs Requests) until(t time.Duration) time.Duration {
	i := sort.Search(len(rs), func(i int) bool { return rs[i].From >= t })
	if i == 0 {
		return 0
	}
	return rs[i-1].before + min(rs[i-1].To, t) - rs[i-1].From
}

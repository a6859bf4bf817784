package model

import (
	"net/http"
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/timing"
	"github.com/seatrial/seatrial/sim/trace"
)

// Visibility tracks when the operator could see the cluster, and so what it can be held to have known.
type Visibility struct {
	// Up says that the present process has begun to read its resource.
	Up bool

	state *State
	// broken counts the watches, by resource, that were cut and have not been opened again.
	broken map[string]int
	// watches says that the operator watches its resource, and does not just poll it.
	watches bool
	// standsBy says that the present process has found its lease taken, and acts that it has since written anything.
	standsBy, acts bool
	// sighted holds the spans in which the operator could see. The last never ends if it can see now.
	sighted []timing.Span

	requests timing.Requests
	// foreseen says that requests has those of the whole trace already.
	foreseen bool

	// failures counts the injected errors since the last settle or start, and failed is the last request that got one.
	failures int
	failed   attempt
	retry    timing.Retry
}

// attempt is what a request or a call has in common with its retry.
type attempt struct{ cluster, verb, kind, name string }

func newVisibility(s *State) Visibility { return Visibility{state: s, broken: map[string]int{}} }

// Foresee notes all of a trace's requests at once, so that a request which is still unanswered counts too.
func (v *Visibility) Foresee(events []trace.Event) {
	for i := range events {
		if e := &events[i]; e.Request != nil && e.Actor == trace.ByOperator {
			v.requests.Add(timing.Span{From: min(e.Request.Sent, e.At), To: e.At})
		}
	}
	v.foreseen = true
}

// Sees reports whether the operator is running, with all its watches, and is not waiting to be elected.
func (v *Visibility) Sees() bool { return v.Up && len(v.broken) == 0 && (v.acts || !v.standsBy) }

// Since is when the operator last began to see.
func (v *Visibility) Since() time.Duration {
	if len(v.sighted) == 0 {
		return 0
	}
	return v.sighted[len(v.sighted)-1].From
}

// History is what has delayed the operator, for a wait that began then.
func (v *Visibility) History(began time.Duration) timing.History {
	faults := &v.state.Faults
	return timing.History{
		Began: began, Now: v.state.Now, Hindrances: faults.hindrances, Hindered: faults.hindering > 0, Retry: v.retry,
		Blind: !v.Sees(), SeesSince: v.Since(), Requests: v.requests,
	}
}

// HadTime reports whether the operator had an allowance of time to itself between two moments.
func (v *Visibility) HadTime(allowance, from, to time.Duration) bool {
	history := timing.History{Began: from, Now: to, Requests: v.requests}
	return to > from && to >= timing.Deadline(history, timing.Policy{Timeout: allowance})
}

// CouldHaveObserved reports whether a fact that became visible at one time may be held against a write sent at another.
func (v *Visibility) CouldHaveObserved(fact, sent time.Duration) bool {
	for _, seen := range slices.Backward(v.sighted) {
		if seen.To <= fact {
			break
		}
		if v.HadTime(v.state.Contract.Timeouts.Grace, max(seen.From, fact), min(seen.To, sent)) {
			return true
		}
	}
	return false
}

// ReactionDeadlinePassed reports whether the operator has by now had an allowance of time to act on a fact.
func (v *Visibility) ReactionDeadlinePassed(allowance, fact, now time.Duration) bool {
	history := v.History(max(fact, v.Since()))
	history.Now = now
	return !history.Hindered && !history.Blind && now >= timing.Deadline(history, timing.Policy{Timeout: allowance})
}

func (v *Visibility) apply(e *trace.Event) {
	switch r, c := e.Request, e.Call; {
	case r != nil && e.Actor == trace.ByOperator:
		if r.Verb != "watch" && !r.IsHousekeeping() {
			v.tried(e.At, attempt{e.Cluster, r.Verb, r.Resource + "/" + r.Subresource, r.Name}, r.Injected)
		}
		if !v.foreseen {
			v.requests.Add(timing.Span{From: min(r.Sent, e.At), To: e.At})
		}
		if e.Cluster == trace.Main {
			v.applyRequest(e)
		}
	case c != nil:
		v.tried(e.At, attempt{verb: c.Method, kind: c.Path, name: c.Pod}, c.Injected)
	case e.Process != nil && e.Process.State != trace.Panicked:
		v.Up, v.standsBy, v.acts, v.failures, v.retry.At = false, false, false, 0, min(v.retry.At, e.At)
		clear(v.broken)
		v.update(e.At)
	}
}

func (v *Visibility) applyRequest(e *trace.Event) {
	r, own := e.Request, e.Request.Resource == v.state.Header.Resource.Plural
	switch {
	case r.Broke:
		v.broken[r.Resource]++
	case isWrite(e), r.Resource == "leases" && r.Writes() && (r.Code == http.StatusOK || r.Code == http.StatusCreated):
		v.acts = true
	case r.Code != http.StatusOK:
	case r.Resource == "leases" && r.Verb == "get":
		v.standsBy = true
	case r.Verb == "watch":
		if v.broken[r.Resource]--; v.broken[r.Resource] <= 0 {
			delete(v.broken, r.Resource)
		}
		v.Up, v.watches = v.Up || own, v.watches || own
	case (r.Verb == "list" || r.Verb == "get") && own && !v.watches:
		v.Up = true
	}
	v.update(e.At)
}

// tried follows the operator's back-off. Its count is an upper bound: a trace does not say which failures one work
// item met in a row.
func (v *Visibility) tried(at time.Duration, what attempt, injected bool) {
	faults, grace := &v.state.Faults, v.state.Contract.Timeouts.Grace
	// A counted fault ends just before its last failure is recorded. A remote cluster that is gone earns nothing.
	justEnded := len(faults.hindrances) > 0 && at <= faults.hindrances[len(faults.hindrances)-1].To+grace
	switch {
	case injected && (faults.hindering > 0 || justEnded):
		v.failures++
		v.failed, v.retry = what, timing.Retry{Failures: v.failures, FailedAt: at, At: timing.Never}
	// Another request just after a failure may be the end of the same reconcile.
	case what == v.failed || at > v.retry.FailedAt+grace:
		v.retry.At = min(v.retry.At, at)
	}
}

// settle gives up on watches, a lease and retries that the operator evidently does without.
func (v *Visibility) settle() {
	v.standsBy, v.failures, v.failed, v.retry = false, 0, attempt{}, timing.Retry{}
	clear(v.broken)
	v.update(v.state.Now)
}

func (v *Visibility) update(now time.Duration) {
	saw := len(v.sighted) > 0 && v.sighted[len(v.sighted)-1].To == timing.Never
	if v.Sees() && !saw {
		v.sighted = append(v.sighted, timing.Span{From: now, To: timing.Never})
	} else if saw && !v.Sees() {
		v.sighted[len(v.sighted)-1].To = now
	}
}

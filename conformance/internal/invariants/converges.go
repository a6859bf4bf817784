package invariants

import (
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// Converges takes each failed settle that has no more telling cause, and an end that is not the baseline's.
var Converges = Invariant{
	Name:    "converges",
	Promise: "Once faults end, the members come to match the newest spec, and deleted children come back.",
	New:     func() Checker { return &converges{} },
}

type converges struct{ ending }

func (c *converges) Check(s *model.State, e Event) *Violation {
	if c.completes(e) {
		if v := unsettled(convergence.FromBaseline(s)); v != nil {
			return v.restingOn(contract.QuietTimeout)
		}
	}
	if !e.fails(model.Settle) || convergence.StuckDeletion(s) != nil || convergence.Leftover(s) != nil ||
		restless(s, e) != nil {
		return nil
	}
	mismatch, quiet := convergence.Mismatch(s), s.Contract.Timeouts.Quiet
	if mismatch == nil && convergence.Matches(s) && s.Now-s.Objects.ChangedAt < quiet {
		return blame(nil, "flapping", "The cluster matched the spec at times, but never for %s on end.", quiet).
			restingOn(contract.SettleTimeout)
	}
	return unsettled(mismatch)
}

func (*converges) Exercises(s *model.State, e Event) bool {
	return e.tests(model.Settle) && s.Resource.Deletion == nil
}

// ending notices the end of a run in which every step was played.
type ending struct{ implied, cutShort bool }

// completes must be given each event. It reports whether the event is the last settle of such a run.
func (n *ending) completes(e Event) bool {
	if e.Step != nil {
		n.implied = e.Step.Implied
	}
	n.cutShort = n.cutShort || e.Outcome != nil && !e.Outcome.Met
	return n.implied && !n.cutShort && e.Settles()
}

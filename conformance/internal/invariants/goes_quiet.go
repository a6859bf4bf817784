package invariants

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
)

// GoesQuiet takes hot loops, each settle that fails on writes, and writes too far apart for a settle to notice.
var GoesQuiet = Invariant{
	Name:    "goes-quiet",
	Promise: "With no input, the operator stops changing things, and nothing runs in a hot loop.",
	New:     func() Checker { return &goesQuiet{} },
}

type goesQuiet struct{ loops }

func (g *goesQuiet) Check(s *model.State, e Event) *Violation {
	g.observe(s, e)
	switch {
	case e.GivesUp(model.Flood):
		return g.loop(s)
	case e.fails(model.Settle) && convergence.StuckDeletion(s) == nil && convergence.Leftover(s) == nil:
		return restless(s, e)
	case e.IsWork() && !e.ChangesNothing() && s.Period.AtRest():
		return habitual(s, e)
	}
	return nil
}

func (*goesQuiet) Exercises(_ *model.State, e Event) bool { return e.tests(model.Settle) }

// habitual allows one late burst, which is work that was slow. Coming back to the same object twice is a habit.
func habitual(s *model.State, e Event) *Violation {
	pauses, next := 0, e.At
	for _, at := range slices.Backward(s.Writes.Work.To(e.Request)) {
		if next-at >= s.Contract.Timeouts.Quiet {
			pauses++
		} else if next == e.At && at != e.At {
			// This write goes on with a burst, whose first write has been judged.
			return nil
		}
		next = at
	}
	if pauses < 2 {
		return nil
	}
	return blame(e.Event, "writes-at-rest",
		"The operator keeps writing to %s, though nothing has changed since the cluster settled.",
		e.Request.Subject()).restingOn(contract.QuietTimeout)
}

// restless returns nil unless the operator's writes are why a settle gave up.
func restless(s *model.State, e Event) *Violation {
	mismatch, writes, since := convergence.Mismatch(s), &s.Writes.Work, e.Outcome.Since
	// A write without effect holds up no settle, but one that is repeated in vain may be why the cluster does not match.
	// Many operators send such writes on every pass, and those explain nothing.
	if last := s.Writes.Attempts.Last; mismatch != nil && last != nil && !s.Writes.IsHabit(last.Request) &&
		last.Request.Subresource != "status" {
		writes = &s.Writes.Attempts
	}
	last := writes.Last
	if last == nil || s.Now-last.At >= s.Contract.Timeouts.Quiet || mismatch != nil && s.Resource.Overwritten() {
		return nil
	}
	earlier, _ := slices.BinarySearch(writes.To(last.Request), since)
	times := len(writes.To(last.Request)) - earlier
	// While the cluster does not match, one late write may be slow progress. Only a repeat is restlessness.
	const minRepeats, repeatsPerMember = 10, 2
	if mismatch != nil && times < minRepeats+repeatsPerMember*s.Period.MaxSize {
		return nil
	}
	v := blame(last, "keeps-writing", "The operator keeps writing: %d times to %s while the scenario waited.", times,
		last.Request.Subject())
	if objects := writes.ObjectsLike(last.Request, since); objects > times {
		v.Message = fmt.Sprintf("The operator keeps writing: to %d different %s while the scenario waited.", objects,
			last.Request.Resource)
	}
	if mismatch != nil {
		v.Message += " " + mismatch.Message
	}
	return v.restingOn(contract.SettleTimeout)
}

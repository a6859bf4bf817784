package invariants

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/excuse"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// doubt makes the run inconclusive, unless it also has a violation.
func (j *judging) doubt(why string) {
	if why != "" && !slices.Contains(j.Inconclusive, why) {
		j.Inconclusive = append(j.Inconclusive, why)
	}
}

// observeDoubts notes what keeps a run from proving anything.
func (j *judging) observeDoubts(e Event) {
	s := j.state
	j.doubt(e.Excuse)
	if e.GivesUp(model.Neighbour) && j.ending.implied {
		j.withdrawStarvation()
	}
	if baseline := s.Header.Undisturbed; j.ending.completes(e) && baseline != nil && baseline.Failure != "" {
		j.doubt("The end cannot be compared with that of the same changes without faults: " + baseline.Failure)
	}
	if e.GivesUp(model.Settle) {
		j.Clues, j.NeverSettled = j.clues.list(), !j.settled
		// With no violation to tell it, nothing else says what the settle was waiting for.
		if unmet := cmp.Or(restless(s, e), unsettled(convergence.Mismatch(s))); e.Excuse != "" && unmet != nil {
			j.Clues = slices.Insert(j.Clues, 0, unmet.Message)
		}
	}
	switch {
	case e.fails(model.Settle) && len(j.Violations) == 0:
		j.doubt("The runner gave up on a settle, but the trace shows nothing wrong.")
	case e.GivesUp(model.Flood) && len(j.Violations) == 0:
		j.Refusal = "the run has outgrown the harness: " + e.Outcome.Condition
	}
	if (e.Outcome != nil || e.Step != nil) && !j.settled && s.Resource.Deletion == nil {
		j.shape = excuse.FindUnknownShape(s)
	}
	j.settled = j.settled || e.Settles()
}

// withdrawStarvation is for a neighbour that does not come up even when nothing is stuck.
func (j *judging) withdrawStarvation() {
	j.Violations = slices.DeleteFunc(j.Violations, func(v Violation) bool { return v.Invariant == NoStarvation.Name })
	delete(j.Exercised, NoStarvation.Name)
	j.doubt("A copy of the resource never became ready beside it, even with nothing stuck. " +
		"If a second one must differ in more than its name, say how in changes.neighbour.")
}

// withdrawForShape takes back what was said of members that could not be found.
func (j *judging) withdrawForShape() {
	if j.shape == nil || len(j.Violations)+len(j.Inconclusive) == 0 {
		return
	}
	j.Violations = slices.DeleteFunc(j.Violations, func(v Violation) bool { return v.Invariant != NoCrash.Name })
	maps.DeleteFunc(j.Exercised, func(name string, _ bool) bool { return name != NoCrash.Name })
	j.Inconclusive, j.Clues, j.NeverSettled = []string{j.shape.Reason}, nil, false
	if j.withdrawWarning(SlowStatus); j.shape.InTarget {
		j.Refusal = j.shape.Reason
	}
}

func (j *judging) withdrawWarning(kind string) {
	j.Warnings = slices.DeleteFunc(j.Warnings, func(w reports.Warning) bool { return w.Kind == kind })
}

// withdrawForTiming takes back the violations that the harness's own timing may have caused.
// In those that rest on a promise, it names the timeout.
func (j *judging) withdrawForTiming(suspensions []suspension) {
	timeouts, found := j.state.Contract.Timeouts, j.Violations
	j.Violations = nil
	for _, v := range found {
		why := suspendedAt(suspensions, v.Found.At)
		switch {
		case why != "":
		case v.Found.Outcome != nil && !v.Found.Outcome.Met && v.Found.Outcome.Timeout > 0:
			v.Message += fmt.Sprintf(" (The step's timeout is %s.)", v.Found.Outcome.Timeout)
		case timeouts.IsPromised(v.Timeout):
			v.Message += fmt.Sprintf(" (timeouts.%s is %s.)", v.Timeout, timeouts.Of(v.Timeout))
		case v.Timeout == contract.QuietTimeout && timeouts.Quiet < contract.PatientQuiet && !j.state.Header.Prompt:
			j.NeedsPatience = true
			why = "This may be late work of a slow operator, and has not been confirmed: " + v.Message
		}
		if j.doubt(why); why != "" {
			delete(j.Exercised, v.Invariant)
			continue
		}
		if j.Violations = append(j.Violations, v); v.Invariant == TruthfulStatus.Name {
			j.withdrawWarning(SlowStatus)
		}
	}
}

// suspension is a time in which the harness did not run, and the time after it until the cluster settled again.
type suspension struct{ from, resumed, to time.Duration }

// suspensionsIn reads the whole trace first, since a suspension is recorded only once it is over.
func suspensionsIn(t *trace.Trace) (all []suspension) {
	for i := range t.Events {
		switch e := &t.Events[i]; {
		case e.Suspension != nil:
			all = append(all, suspension{from: e.Suspension.Since, resumed: e.At, to: t.Events[len(t.Events)-1].At})
		case e.Outcome != nil && e.Outcome.Of == model.Settle && e.Outcome.Met:
			for i, s := range all {
				if e.Outcome.Since >= s.resumed {
					all[i].to = min(s.to, e.At)
				}
			}
		}
	}
	return all
}

// suspendedAt explains why nobody is blamed for what was found at a time; empty if the harness was running.
func suspendedAt(all []suspension, at time.Duration) string {
	i := slices.IndexFunc(all, func(s suspension) bool { return s.from <= at && at <= s.to })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("seatrial was suspended from %.1fs to %.1fs, so what followed says nothing of the operator.",
		all[i].from.Seconds(), all[i].resumed.Seconds())
}

package certify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// checkTrace judges a trace again, and notes what the report or the scenario has otherwise.
func (v *Verification) checkTrace(name string, e *evidence, t *trace.Trace) {
	run, h, progress := e.Run, t.Header, follow(t)
	if h.Scenario != run.Scenario || h.Seed != run.Seed {
		v.problem(name, "the trace is of %s with seed %d, and the report says %s with seed %d",
			h.Scenario, h.Seed, run.Scenario, run.Seed)
	}
	// A merged report lists several.
	if !slices.Contains(strings.Split(v.Report.Cluster, ", "), h.Cluster) {
		v.problem(name, "the trace was made on %s, and the report says %s", h.Cluster, v.Report.Cluster)
	}
	if !progress.fits(e.scenario) {
		v.problem(name, "its steps are not those of %s", store.Scenario)
	}
	if !progress.ended && run.Verdict == reports.Pass {
		v.problem(name, "it stops before the scenario's last settle, and the report says %s", run.Verdict)
	}
	if run.Rules == 1 && h.Format > 1 {
		v.problem(name, "the trace has format %d, which is later than the rules that the report names", h.Format)
	}

	again := conformance.Judge(t)
	// A trace does not say that the harness broke, which voids the verdict on what it has.
	if run.Verdict == reports.Error && (!progress.ended || again.Verdict != reports.Fail) {
		return
	}
	if !e.hasOtherRules() {
		for _, difference := range differences(again, run, true) {
			v.problem(name, "%s", difference)
		}
		return
	}
	e.today = onlyListed(again, run)
	// No rules have let a run pass that did not settle, unless by a waiver, nor with a violation.
	if run.Verdict == reports.Pass && (len(run.Violations) > 0 || progress.unsettled && len(run.Waived) == 0) {
		v.problem(name, "the run did not settle or broke a promise, and the report says %s", run.Verdict)
		return
	}
	for _, difference := range differences(e.today, run, false) {
		v.differs("%s: %s", run.Dir, difference)
	}
}

// onlyListed drops from a judgement the invariants that the stored run does not list, since its release had none such.
func onlyListed(again, stored reports.Run) reports.Run {
	listed := stored.Checked()
	isNew := func(v reports.Violation) bool { return !slices.Contains(listed, v.Invariant) }
	if stored.Verdict == reports.Error {
		return again
	}
	again.Violations, again.Waived = slices.DeleteFunc(again.Violations, isNew), slices.DeleteFunc(again.Waived, isNew)
	if again.Verdict == reports.Fail && len(again.Violations) == 0 {
		again.Verdict = stored.Verdict
		if stored.Verdict == reports.Fail {
			again.Verdict = reports.Pass
		}
	}
	return again
}

// differences compares two judgements of a trace and, if wholly, also the invariants that came to nothing.
// Messages are not compared: secrets were taken out of them, and their wording may improve.
func differences(again, stored reports.Run, wholly bool) (found []string) {
	if again.Verdict != stored.Verdict {
		text := fmt.Sprintf("the verdict on it is %s, and the report says %s", again.Verdict, stored.Verdict)
		if violated := reports.InvariantsOf(slices.Concat(again.Violations, stored.Violations)); len(violated) > 0 {
			text += " (" + strings.Join(violated, ", ") + ")"
		}
		return []string{text}
	}
	compare := func(what string, derived, stated []string) {
		if !slices.Equal(derived, stated) {
			found = append(found, fmt.Sprintf("it has %v %s, and the report says %v", derived, what, stated))
		}
	}
	compare("violated", reports.InvariantsOf(again.Violations), reports.InvariantsOf(stored.Violations))
	compare("waived", reports.InvariantsOf(again.Waived), reports.InvariantsOf(stored.Waived))
	if wholly {
		compare("not judged", slices.Sorted(maps.Keys(again.NotJudged)), slices.Sorted(maps.Keys(stored.NotJudged)))
		compare("judged", again.Judged, stored.Judged)
		compare("not exercised", again.NotExercised, stored.NotExercised)
	}
	return found
}

// progress is how far a run got through its scenario.
type progress struct {
	steps []string
	// missed says that a wait was not met, which ends the script early.
	missed bool
	// ended says that the last settle came to an outcome.
	ended bool
	// unsettled says that the runner gave up on it.
	unsettled bool
}

func follow(t *trace.Trace) progress {
	var c progress
	implied := false
	for _, e := range t.Events {
		switch {
		case e.Step != nil:
			if implied = e.Step.Implied; !implied {
				c.steps = append(c.steps, e.Step.Text)
			}
		case e.Outcome != nil:
			c.missed = c.missed || !e.Outcome.Met
			if e.Outcome.Of == "settle" {
				c.unsettled = !e.Outcome.Met
			}
			c.ended = c.ended || e.Outcome.Of == "settle" && (implied || !e.Outcome.Met)
		}
	}
	return c
}

func (c progress) fits(s *scenarios.Scenario) bool {
	steps := s.Steps
	if c.missed || !c.ended {
		steps = steps[:min(len(steps), len(c.steps))]
	}
	return slices.EqualFunc(steps, c.steps, func(step scenarios.Step, text string) bool { return step.String() == text })
}

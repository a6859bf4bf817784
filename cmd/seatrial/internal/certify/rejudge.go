package certify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// disagreements judges a trace again, and lists what the report or the scenario has otherwise.
// Messages are not compared: secrets were taken out of them, and their wording may improve.
func disagreements(report *reports.Report, run reports.Run, scenario *scenarios.Scenario, t *trace.Trace) []string {
	var found []string
	differ := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }

	if h := t.Header; h.Scenario != run.Scenario || h.Seed != run.Seed {
		differ("the trace is of %s with seed %d, and the report says %s with seed %d", h.Scenario, h.Seed, run.Scenario, run.Seed)
	}
	// A merged report lists several.
	if h := t.Header; !slices.Contains(strings.Split(report.Cluster, ", "), h.Cluster) {
		differ("the trace was made on %s, and the report says %s", h.Cluster, report.Cluster)
	}
	course := follow(t)
	if !course.fits(scenario) {
		differ("its steps are not those of %s", scenarioFile)
	}

	again := conformance.Judge(t)
	switch {
	// A trace does not say that the harness broke, which voids the verdict on what it has.
	case run.Verdict == reports.Error && (!course.ended || again.Verdict != reports.Fail):
	case again.Verdict != run.Verdict:
		differ("the verdict on it is %s, and the report says %s", again.Verdict, run.Verdict)
	case !course.ended && run.Verdict != reports.Fail:
		differ("it stops before the scenario's last settle, and the report says %s", run.Verdict)
	default:
		compare := func(what string, derived, stated []string) {
			if !slices.Equal(derived, stated) {
				differ("it has %v %s, and the report says %v", derived, what, stated)
			}
		}
		compare("violated", invariantsOf(again.Violations), invariantsOf(run.Violations))
		compare("waived", invariantsOf(again.Waived), invariantsOf(run.Waived))
		compare("not judged", slices.Sorted(maps.Keys(again.NotJudged)), slices.Sorted(maps.Keys(run.NotJudged)))
	}
	return found
}

// course is how far a run got through its scenario.
type course struct {
	steps []string
	// missed says that a wait was not met, which ends the script early.
	missed bool
	// ended says that the last settle came to an outcome.
	ended bool
}

func follow(t *trace.Trace) course {
	var c course
	implied := false
	for _, e := range t.Events {
		switch {
		case e.Step != nil:
			if implied = e.Step.Implied; !implied {
				c.steps = append(c.steps, e.Step.Text)
			}
		case e.Outcome != nil:
			c.missed = c.missed || !e.Outcome.Met
			c.ended = c.ended || e.Outcome.Of == "settle" && (implied || !e.Outcome.Met)
		}
	}
	return c
}

func (c course) fits(s *scenarios.Scenario) bool {
	steps := s.Steps
	if c.missed || !c.ended {
		steps = steps[:min(len(steps), len(c.steps))]
	}
	return slices.EqualFunc(steps, c.steps, func(step scenarios.Step, text string) bool { return step.String() == text })
}

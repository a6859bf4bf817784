package certify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// score fills in the score, its reasons and the sections. The runs are those of the plan, in its order.
func score(c *reports.Certificate, plan *Plan, runs []evidence) {
	short := func(format string, args ...any) { c.Shortfalls = append(c.Shortfalls, fmt.Sprintf(format, args...)) }

	for _, ending := range []struct {
		word  string
		match func(evidence) bool
	}{
		{"Failed", ended(reports.Fail)}, {"Ended in an error", ended(reports.Error)},
		{"Inconclusive", ended(reports.Inconclusive)}, {"Cut short by a waiver", evidence.CutShort},
		{"Skipped", func(run evidence) bool { return run.Verdict == reports.Skip && !run.CutShort() }},
	} {
		var names []string
		for _, run := range runs {
			if ending.match(run) {
				names = append(names, run.Scenario)
			}
		}
		if names != nil {
			short("%s: %s.", ending.word, strings.Join(names, ", "))
		}
	}
	var untested []string
	for _, name := range plan.sections() {
		s := section(name, plan, runs, c.NotExercised)
		if c.Sections = append(c.Sections, s); s.Scenarios == 0 {
			untested = append(untested, name)
		}
	}
	if untested != nil {
		short("Claimed, and tested by no scenario of the %s profile: %s.", plan.Profile, strings.Join(untested, ", "))
	}
	for _, invariant := range slices.Sorted(maps.Keys(c.NotJudged)) {
		if plan.mustJudge(invariant) {
			short("%s was not judged: %s.", invariant, c.NotJudged[invariant])
		}
	}
	for _, invariant := range c.NotExercised {
		if slices.ContainsFunc(plan.Scenarios, func(s *scenarios.Scenario) bool { return plan.mustExercise(invariant, s) }) {
			short("%s was not exercised: no run gave it a chance to fail.", invariant)
		}
	}
	for _, w := range plan.promises.Waivers {
		if plan.excusedBy(w) {
			short("%s is waived: %s", w.Invariant, w.Reason)
		}
	}
	if !c.Ready.SeenFalse {
		short("The target's ready was never seen false.")
	}
	if !c.Ready.SeenTrue {
		short("The target's ready was never seen true.")
	}

	switch {
	case slices.ContainsFunc(runs, ended(reports.Fail)) || !slices.ContainsFunc(runs, ended(reports.Pass)):
		c.Score = reports.Failure
	case len(c.Shortfalls) > 0:
		c.Score = reports.Partial
	default:
		c.Score = reports.Success
	}
}

func ended(verdict reports.Verdict) func(evidence) bool {
	return func(run evidence) bool { return run.Verdict == verdict }
}

func section(name string, plan *Plan, runs []evidence, notExercised []string) reports.Section {
	s := reports.Section{Name: name, Score: reports.Partial}
	failed, whole := false, 0
	for i, run := range runs {
		if !slices.Contains(plan.sectionsOf(plan.Scenarios[i]), name) {
			continue
		}
		s.Scenarios++
		failed = failed || run.Verdict == reports.Fail
		if run.Verdict == reports.Pass {
			s.Passed++
			owed := func(invariant string) bool { return plan.mustExercise(invariant, plan.Scenarios[i]) }
			unjudged := slices.ContainsFunc(slices.Collect(maps.Keys(run.NotJudged)), plan.mustJudge)
			if len(run.Waived) == 0 && !unjudged && !slices.ContainsFunc(notExercised, owed) {
				whole++
			}
		}
	}
	switch {
	case failed || s.Scenarios > 0 && s.Passed == 0:
		s.Score = reports.Failure
	case s.Scenarios > 0 && whole == s.Scenarios:
		s.Score = reports.Success
	}
	return s
}

package certify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
)

// score fills in the score, its reasons and the sections. The runs are those of the plan, in its order.
func score(c *reports.Certificate, plan *Plan, runs []evidence) {
	short := func(format string, args ...any) { c.Shortfalls = append(c.Shortfalls, fmt.Sprintf(format, args...)) }

	for _, other := range []struct {
		verdict reports.Verdict
		word    string
	}{{reports.Fail, "Failed"}, {reports.Error, "Ended in an error"}, {reports.Inconclusive, "Inconclusive"}, {reports.Skip, "Skipped"}} {
		var names []string
		for _, run := range runs {
			if run.Verdict == other.verdict {
				names = append(names, run.Scenario)
			}
		}
		if names != nil {
			short("%s: %s.", other.word, strings.Join(names, ", "))
		}
	}
	var untested []string
	for _, name := range plan.sections() {
		s := section(name, plan, runs)
		if c.Sections = append(c.Sections, s); s.Scenarios == 0 {
			untested = append(untested, name)
		}
	}
	if untested != nil {
		short("Claimed, and tested by no scenario of the %s profile: %s.", plan.Profile, strings.Join(untested, ", "))
	}
	for _, invariant := range slices.Sorted(maps.Keys(c.NotJudged)) {
		if plan.owes(invariant) {
			short("%s was not judged: %s.", invariant, c.NotJudged[invariant])
		}
	}
	for _, w := range c.Waivers {
		short("%s is waived: %s", w.Invariant, w.Reason)
	}
	if !c.Ready.SeenFalse {
		short("The target's ready was never seen false.")
	}
	if !c.Ready.SeenTrue {
		short("The target's ready was never seen true.")
	}

	has := func(verdict reports.Verdict) bool {
		return slices.ContainsFunc(runs, func(run evidence) bool { return run.Verdict == verdict })
	}
	switch {
	case has(reports.Fail) || !has(reports.Pass):
		c.Score = reports.Failure
	case len(c.Shortfalls) > 0:
		c.Score = reports.Partial
	default:
		c.Score = reports.Success
	}
}

// owes reports whether an invariant is of the core or of a claimed feature. A target's own invariants are owed too.
func (p *Plan) owes(invariant string) bool {
	return !slices.ContainsFunc(conformance.Invariants(), func(i conformance.Invariant) bool {
		return i.Name == invariant && i.Needs != "" && !p.promises.Has(i.Needs)
	})
}

func section(name string, plan *Plan, runs []evidence) reports.Section {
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
			if len(run.Waived) == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(run.NotJudged)), plan.owes) {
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

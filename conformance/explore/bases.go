package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/scenarios"
)

// chooseBases returns the scenarios that are searched systematically, in the order in which they are played.
func chooseBases(c *config) []*scenarios.Scenario {
	bases := slices.Clone(c.Scenarios)
	for _, steps := range c.generator.Plain() {
		// The catalog has some kinds of change only together with a fault.
		with := append(slices.Clip(bases), named(steps))
		if len(c.Scenarios) == 0 || c.Random && countLeading(with) == len(with) {
			bases = with
		}
	}
	bases = slices.DeleteFunc(bases, func(s *scenarios.Scenario) bool { return c.fit(s) == conformance.Skipped })
	for _, base := range bases {
		// A delete hides what a fault has lost before it, so the steps up to there are searched by themselves too.
		alive := beforeDelete(base.Steps)
		isKnown := func(s *scenarios.Scenario) bool { return probe.Hash(s.Steps) == probe.Hash(alive) }
		if isPlain(alive) && worthComparing(alive) && !slices.ContainsFunc(bases, isKnown) {
			bases = append(bases, named(alive))
		}
	}
	// Plain scenarios have the writes of each kind of change, and a waived one shows what need not be found again.
	// Of equivalent points the first is tried, and that should be the cheapest.
	lateness := func(s *scenarios.Scenario) int {
		if isPlain(s.Steps) || slices.Contains(c.waivedIn, s.Name) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(bases, func(a, b *scenarios.Scenario) int {
		return cmp.Or(lateness(a)-lateness(b), len(a.Steps)-len(b.Steps))
	})
	return bases
}

// countLeading returns how many of the first bases it takes to have each kind of change that a plain one has.
func countLeading(bases []*scenarios.Scenario) (n int) {
	seen := map[string]bool{}
	for i, base := range bases {
		for _, label := range probe.Labels(base.Steps) {
			if isPlain(base.Steps) && !seen[label] {
				seen[label], n = true, i+1
			}
		}
	}
	return n
}

func named(steps []scenarios.Step) *scenarios.Scenario {
	names := slices.DeleteFunc(probe.Labels(steps), func(name string) bool { return name == "settle" })
	return &scenarios.Scenario{Name: strings.ReplaceAll(strings.Join(names, "-"), " ", "-"), Steps: steps}
}

// isPlain reports whether there are steps, and only changes and settles.
func isPlain(steps []scenarios.Step) bool {
	return len(steps) > 0 &&
		!slices.ContainsFunc(steps, func(step scenarios.Step) bool { return !step.ChangesSpec() && !step.Settles() })
}

// beforeDelete returns the steps up to the settle before the first delete; nil if there is no such pair.
func beforeDelete(steps []scenarios.Step) []scenarios.Step {
	i := slices.IndexFunc(steps, func(step scenarios.Step) bool { return step.Delete != "" })
	if i < 1 || !steps[i-1].Settles() {
		return nil
	}
	return steps[: i-1 : i-1]
}

// worthComparing is false if the resource is gone at the end, since then nothing may be left anyway.
func worthComparing(steps []scenarios.Step) bool {
	baseline, err := (&scenarios.Scenario{Steps: steps}).Baseline()
	return err == nil && baseline.Steps[len(baseline.Steps)-1].Delete == ""
}

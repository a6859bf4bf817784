package certify

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/scenarios"
)

// occasions says which scenarios must exercise an invariant that needs no feature. An operator that only grows may
// never take a member down, for example, so only a rollout has to put the budget to the test. An invariant that is not
// listed here is owed in any scenario.
var occasions = map[string]func(invariant string, s *scenarios.Scenario) bool{
	"disruption-budget": func(_ string, s *scenarios.Scenario) bool {
		return slices.Contains(s.Features(), scenarios.RollingUpdate)
	},
	"no-starvation": hasStepFor,
	"expectation":   hasStepFor,
	// The catalog changes no field that it cannot know.
	"history-independent": hasStepFor,
	"runs-current-config": hasStepFor,
	// Members that have no volumes can never start on a spent one, so no step is sure to exercise this one.
	"no-resurrection": hasStepFor,
}

func hasStepFor(invariant string, s *scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool { return step.Traits().Exercises == invariant })
}

// mustExercise reports whether a plan with that scenario must give an invariant a chance to fail in some run.
func (p *Plan) mustExercise(invariant string, s *scenarios.Scenario) bool {
	if feature := p.featureOf(invariant); feature != "" {
		return p.mustJudge(invariant) && slices.Contains(s.Features(), feature)
	}
	occasion, listed := occasions[invariant]
	return p.mustJudge(invariant) && (!listed || occasion(invariant, s))
}

// featureOf is empty for an invariant that needs none, and for a target's own.
func (p *Plan) featureOf(invariant string) scenarios.Feature {
	for _, i := range invariants.BuiltInFor(p.promises) {
		if i.Name == invariant {
			return i.Needs
		}
	}
	return ""
}

// mustJudge reports whether every run must be able to judge an invariant. The core profile asks that only of the
// core's; the others also of those of the claimed features, and of the target's own.
func (p *Plan) mustJudge(invariant string) bool {
	feature := p.featureOf(invariant)
	if p.Profile == Core {
		isOwn := slices.ContainsFunc(p.promises.Invariants, func(i contract.Invariant) bool { return i.Name == invariant })
		return feature == "" && !isOwn
	}
	return feature == "" || p.promises.Has(feature)
}

// excusedBy reports whether a waiver counts against the score. In the core profile it must be able to excuse the core.
func (p *Plan) excusedBy(w contract.Waiver) bool {
	if p.Profile != Core {
		return true
	}
	covers := func(s *scenarios.Scenario) bool { return len(w.Scenarios) == 0 || slices.Contains(w.Scenarios, s.Name) }
	return slices.ContainsFunc(p.Scenarios, covers)
}

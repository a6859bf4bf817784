package certify

import (
	"slices"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/scenarios"
)

// occasions says which scenarios must exercise an invariant that needs no feature. An operator that only grows may
// never take a member down, for example, so only a rollout has to put the budget to the test. An invariant that is not
// listed here is owed in any scenario.
var occasions = map[string]func(*scenarios.Scenario) bool{
	"disruption-budget": needs(scenarios.RollingUpdate),
	"no-starvation":     hasStep(func(step scenarios.Step) bool { return step.Settle != nil && !step.Settles() }),
	"expectation":       hasStep(func(step scenarios.Step) bool { return step.Expect != "" }),
	// Members that have no volumes can never start on a spent one, whatever the scenario.
	"no-resurrection": func(*scenarios.Scenario) bool { return false },
}

func needs(feature scenarios.Feature) func(*scenarios.Scenario) bool {
	return func(s *scenarios.Scenario) bool { return slices.Contains(s.Features(), feature) }
}

func hasStep(match func(scenarios.Step) bool) func(*scenarios.Scenario) bool {
	return func(s *scenarios.Scenario) bool { return slices.ContainsFunc(s.Steps, match) }
}

// featureOf is empty for an invariant that needs none, and for a target's own.
func featureOf(invariant string) scenarios.Feature {
	for _, i := range conformance.Invariants() {
		if i.Name == invariant {
			return i.Needs
		}
	}
	return ""
}

// mustJudge reports whether every run must be able to judge an invariant. The core profile asks that only of the
// core's; the others also of those of the claimed features, and of the target's own.
func (p *Plan) mustJudge(invariant string) bool {
	feature := featureOf(invariant)
	if p.Profile == Core {
		isOwn := slices.ContainsFunc(p.promises.Invariants, func(i contract.Invariant) bool { return i.Name == invariant })
		return feature == "" && !isOwn
	}
	return feature == "" || p.promises.Has(feature)
}

// mustExercise reports whether a plan with that scenario must give an invariant a chance to fail in some run.
func (p *Plan) mustExercise(invariant string, s *scenarios.Scenario) bool {
	if !p.mustJudge(invariant) {
		return false
	}
	if feature := featureOf(invariant); feature != "" {
		return needs(feature)(s)
	}
	occasion, listed := occasions[invariant]
	return !listed || occasion(s)
}

// excusedBy reports whether a waiver counts against the score. In the core profile it must be able to excuse the core.
func (p *Plan) excusedBy(w contract.Waiver) bool {
	if p.Profile != Core {
		return true
	}
	covers := func(s *scenarios.Scenario) bool { return len(w.Scenarios) == 0 || slices.Contains(w.Scenarios, s.Name) }
	return slices.ContainsFunc(p.Scenarios, covers)
}

package scenarios

import (
	"errors"
	"fmt"
	"slices"
)

// Baseline returns the scenario that Compare holds this one to: its changes of the spec, each followed by a settle.
// The error says why there can be none.
func (s *Scenario) Baseline() (*Scenario, error) {
	// A size that is taken back may be one for which there was never meant to be room.
	const maxInPassing = 12
	baseline := &Scenario{Name: "undisturbed"}
	for i, step := range s.Steps {
		if step.Apply != nil || step.DeleteObject != nil {
			return nil, fmt.Errorf("%s may change what the resource's children should be", step.Name())
		}
		if !step.ChangesSpec() {
			continue
		}
		next := slices.IndexFunc(s.Steps[i+1:], func(later Step) bool { return later.ChangesSpec() || later.Settles() })
		inPassing := next >= 0 && !s.Steps[i+1+next].Settles()
		switch {
		case step.Breaks():
			return nil, errors.New("the broken version never settles")
		case inPassing && (step.Patch != nil || step.Field() != "" || step.Change != "" && step.Change != GrowVolume ||
			step.Scale != nil && step.Scale.To > maxInPassing):
			return nil, fmt.Errorf("nothing shows that %q can settle; put a settle after it", step.String())
		}
		baseline.Steps = append(baseline.Steps, step, Step{Settle: &Settle{}})
	}
	baseline.Steps = baseline.Steps[:max(len(baseline.Steps)-1, 0)]
	return baseline, nil
}

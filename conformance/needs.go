package conformance

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/scenarios"
)

// isExclusive reports whether a scenario disturbs other runs on the cluster. Run makes it wait for its turn.
func (r *Runner) isExclusive(s *scenarios.Scenario) bool {
	traits := r.options.Cluster.Traits()
	switch {
	case r.whySkip(s) != "":
		return false
	case s.UpgradesOperator() && !traits.InMemory && r.options.Target.Operator.Previous.ReplacesClusterWide():
		return true
	}
	return slices.ContainsFunc(s.Capabilities(), func(c fault.Capability) bool { return traits.Exclusive[c] })
}

// whySkip says what the target or the cluster lacks for a scenario; empty if nothing.
func (r *Runner) whySkip(s *scenarios.Scenario) string {
	t, traits := r.options.Target, r.options.Cluster.Traits()
	if missing := t.Lacks(s); len(missing) > 0 {
		return "the target does not claim " + scenarios.Join(missing)
	}
	if s.UpgradesOperator() && r.options.Operator != nil {
		if previous := t.Operator.Previous; previous.HasOwnProgram() {
			return "the previous release is a program, and the runner has only an Operator function"
		}
	}
	for _, capability := range s.Capabilities() {
		if reason, cannot := traits.Cannot[capability]; cannot {
			return fmt.Sprintf("%s cannot %s: %s", traits.Name, capability, reason)
		}
	}
	for _, step := range s.Steps {
		if err := t.CheckGroup(step); err != nil {
			return err.Error()
		}
		if step.Change != "" && t.Changes[step.Change] == nil {
			return fmt.Sprintf("the target has no change called %s", step.Change)
		}
		if step.Blocks() && !traits.Members && slices.Contains(step.Traits().Features, scenarios.Decommission) {
			return "the members run their own images, and do not report that they leave"
		}
		if inspect := t.Members.Inspect; !traits.Members && (inspect == nil || inspect.Primary == nil) &&
			slices.Contains(step.Traits().Features, scenarios.HasPrimary) {
			return "the members run their own images, and members.inspect does not read their roles"
		}
		if !traits.Members && step.MemberErrors != nil {
			return "the members run their own images, and the operator's calls to them do not pass seatrial"
		}
		for _, fact := range expr.Scenario.Selects(step.Traits().Condition, "facts") {
			if t.Facts[fact] == "" {
				return fmt.Sprintf("the target has no fact called %s", fact)
			}
		}
	}
	return ""
}

func needs(s *scenarios.Scenario) (features []string) {
	for _, feature := range s.Needs {
		features = append(features, string(feature))
	}
	return features
}

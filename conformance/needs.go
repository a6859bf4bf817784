package conformance

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/play"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/scenarios"
)

// Alone reports whether a scenario disturbs other runs on the cluster. Run makes it wait for its turn.
func (r *Runner) Alone(s *scenarios.Scenario) bool {
	alone := r.options.Cluster.Traits().Alone
	return r.whySkip(s) == "" && slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool { return alone[abilityFor(s, step)] })
}

// Skips reports whether the target or the cluster lacks something that a scenario needs.
func (r *Runner) Skips(s *scenarios.Scenario) bool { return r.whySkip(s) != "" }

// whySkip says what the target or the cluster lacks for a scenario; empty if nothing.
func (r *Runner) whySkip(s *scenarios.Scenario) string {
	t, traits := r.options.Target, r.options.Cluster.Traits()
	if missing := t.Lacks(s); len(missing) > 0 {
		return "the target does not claim " + scenarios.Join(missing)
	}
	for _, step := range s.Steps {
		if reason, cannot := traits.Cannot[abilityFor(s, step)]; cannot {
			return fmt.Sprintf("%s cannot %s: %s", traits.Name, abilityFor(s, step), reason)
		}
		if step.Change != "" && t.Changes[step.Change] == nil {
			return fmt.Sprintf("the target has no change called %s", step.Change)
		}
		condition := step.Expect
		if step.Await != nil {
			condition = step.Await.Condition
			if !traits.Members && (step.Await.Is == "leaving" || step.Await.Is == "left") {
				return "the members run their own images, and do not report that they leave"
			}
		}
		for _, fact := range expr.Scenario.Selects(condition, "facts") {
			if t.Facts[fact] == "" {
				return fmt.Sprintf("the target has no fact called %s", fact)
			}
		}
	}
	return ""
}

// dozen is how many pods without room a cluster may start and hold, where it cannot leave them unscheduled.
const dozen = 12

func abilityFor(s *scenarios.Scenario, step scenarios.Step) clusters.Ability {
	switch {
	case step.NoRoom != nil && play.LargestSize(s)-step.NoRoom.From > dozen:
		return clusters.LackRoom
	case step.Hold != nil, step.NoRoom != nil:
		return clusters.HoldMembers
	case step.CrashLoop != nil:
		return clusters.CrashMembers
	case step.Partition != nil:
		return clusters.Partition
	case step.LoseNode != nil && len(play.LostMembers(s)) > 1:
		return clusters.LoseSeveralNodes
	case step.LoseNode != nil:
		return clusters.LoseNodes
	case step.APIRestart != nil:
		return clusters.RestartAPI
	case step.Pause != nil:
		return clusters.PauseController
	}
	return ""
}

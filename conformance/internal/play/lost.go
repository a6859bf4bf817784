package play

import (
	"slices"

	"github.com/seatrial/seatrial/scenarios"
)

// LostMembers returns the ordinals whose nodes a scenario loses, each once.
func LostMembers(s *scenarios.Scenario) (ordinals []int) {
	for _, step := range s.Steps {
		if step.LoseNode != nil && !slices.Contains(ordinals, step.LoseNode.Member) {
			ordinals = append(ordinals, step.LoseNode.Member)
		}
	}
	return ordinals
}

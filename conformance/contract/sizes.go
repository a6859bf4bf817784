package contract

import (
	"slices"

	"github.com/seatrial/seatrial/scenarios"
)

// Fit returns the scenario with the first group's sizes moved to those in Sizes, and its members moved with them.
// A growth stays a growth, and a member that it adds stays one that it adds. Fit returns s itself if its sizes are
// allowed, or if the allowed ones are too few.
func (c *Contract) Fit(s *scenarios.Scenario) *scenarios.Scenario {
	var asked []int
	for _, step := range s.Steps {
		if t := step.Traits(); t.Size != nil && *t.Size > 0 && c.FindGroup(t.Group) == 0 {
			asked = append(asked, *t.Size)
		}
	}
	slices.Sort(asked)
	moves := newSizeMoves(slices.Compact(asked), c.Sizes)
	if moves.to == nil || slices.Equal(moves.from, moves.to) {
		return s
	}
	// The traits point into their steps, so this edits a deep copy.
	fitted, err := scenarios.Parse(s.Name, s.YAML())
	if err != nil {
		return s
	}
	for _, step := range fitted.Steps {
		for _, n := range c.numbersIn(step) {
			var fits bool
			if *n, fits = moves.move(*n); !fits {
				return s
			}
		}
	}
	return fitted
}

// numbersIn points to the step's size and member in the first group. A role in place of a member is left out.
func (c *Contract) numbersIn(step scenarios.Step) []*int {
	t := step.Traits()
	return slices.DeleteFunc([]*int{t.Size, t.Member}, func(n *int) bool {
		return n == nil || *n < 0 || c.FindGroup(t.Group) != 0
	})
}

// sizeMoves takes each size in from to the one at its place in to. Both rise, and to is nil if there is no such list.
type sizeMoves struct{ from, to []int }

// newSizeMoves rounds each size up. If that runs out of allowed sizes, it takes the largest ones.
func newSizeMoves(asked, allowed []int) sizeMoves {
	allowed = slices.DeleteFunc(slices.Sorted(slices.Values(allowed)), func(n int) bool { return n == 0 })
	moves := sizeMoves{from: asked}
	if len(asked) > len(allowed) {
		return moves
	}
	next := 0
	for i, size := range asked {
		roundedUp, _ := slices.BinarySearch(allowed, size)
		next = min(max(next, roundedUp), len(allowed)-len(asked)+i)
		moves.to = append(moves.to, allowed[next])
		next++
	}
	return moves
}

// move keeps a size or a member's index as far above the next smaller size as it was. It reports false if the index
// would then pass the next larger one.
func (m sizeMoves) move(n int) (moved int, fits bool) {
	above, _ := slices.BinarySearch(m.from, n+1)
	if moved = n; above > 0 {
		moved += m.to[above-1] - m.from[above-1]
	}
	return moved, above == len(m.to) || moved < m.to[above]
}

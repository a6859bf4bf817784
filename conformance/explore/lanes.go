package explore

import (
	"cmp"
	"slices"
)

// lane is one source of trials.
type lane struct {
	// weight is its share of the runs, for as long as it has trials.
	weight float64
	// next returns nil if the lane has nothing now. It passes over what is bound to fail in a known way.
	next func(known *knownFailures) *trial
	// due is when it next has a turn.
	due float64
}

// lanes take turns, so that none waits for another to finish.
type lanes []*lane

// next returns nil if no lane has anything.
func (ls lanes) next(known *knownFailures) *trial {
	order := slices.SortedStableFunc(slices.Values(ls), func(a, b *lane) int { return cmp.Compare(a.due, b.due) })
	for i, l := range order {
		t := l.next(known)
		if t == nil {
			continue
		}
		// A lane does not save up the turns that it had no use for.
		for _, idle := range order[:i] {
			idle.due = l.due
		}
		l.due += 1 / l.weight
		return t
	}
	return nil
}

package explore

import (
	"encoding/json"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/scenarios"
)

// variant is a scenario that a shrink tries.
type variant struct {
	steps   []scenarios.Step
	compare bool
}

func (v variant) key() uint64 { return probe.Hash(v.steps, v.compare) }

// variants returns what is simpler than a scenario, the boldest first. Some may not be valid.
func variants(g generate.Generator, of variant) []variant {
	var all []variant
	steps, n := of.steps, len(of.steps)
	add := func(simpler []scenarios.Step) {
		if len(simpler) > 0 && probe.Hash(simpler) != probe.Hash(steps) {
			all = append(all, variant{steps: simpler, compare: of.compare})
		}
	}
	if of.compare {
		all = append(all, variant{steps: steps})
	}
	// Only the beginning; then only the end, from a cluster that is made at the size that it had by then.
	for end := 1; end < n; end++ {
		if steps[end].Settles() || steps[end].ChangesSpec() {
			add(steps[:end])
		}
	}
	for from := n - 1; from > 1; from-- {
		if size := sizeAfter(steps[:from]); steps[from].Settles() && size > 0 {
			add(slices.Concat([]scenarios.Step{{Create: &size}}, steps[from:]))
		}
	}
	// The first change of size, taken into the creation.
	if first := slices.IndexFunc(steps, func(s scenarios.Step) bool { return s.Scale != nil }); first > 0 {
		add(edited(slices.Delete(slices.Clone(steps), first, first+1), func(s *scenarios.Step) {
			if s.Create != nil {
				*s.Create = steps[first].Scale.To
			}
		}))
	}
	for _, length := range []int{2, 1} {
		for from := n - length; from >= 0; from-- {
			add(without(g, steps, from, length))
		}
	}
	add(edited(steps, fewerMembers))
	for i := range steps {
		for _, simplify := range simplifications {
			add(slices.Concat(steps[:i], edited(steps[i:i+1], simplify), steps[i+1:]))
		}
	}
	return all
}

// without takes some steps away, and with them the one later step that cannot stand alone, such as the way back from a
// change.
func without(g generate.Generator, steps []scenarios.Step, from, length int) []scenarios.Step {
	rest := slices.Delete(slices.Clone(steps), from, from+length)
	for i := from; i < len(rest) && g.Fair(steps) && !g.Fair(rest); i++ {
		if shorter := slices.Delete(slices.Clone(rest), i, i+1); g.Fair(shorter) {
			return shorter
		}
	}
	return rest
}

func sizeAfter(steps []scenarios.Step) int {
	for _, step := range slices.Backward(steps) {
		switch {
		case step.Delete != "":
			return 0
		case step.ChangesSpec() && step.Traits().Size != nil:
			return *step.Traits().Size
		}
	}
	return 0
}

// edited returns changed copies. A step's fields are pointers, which other scenarios share.
func edited(steps []scenarios.Step, edit func(*scenarios.Step)) []scenarios.Step {
	var copies []scenarios.Step
	data, _ := json.Marshal(steps) // steps always encode
	_ = json.Unmarshal(data, &copies)
	for i := range copies {
		edit(&copies[i])
	}
	return copies
}

func lower(n *int, least int) {
	if n != nil && *n > least {
		*n--
	}
}

// fewerMembers takes one from the bottom, so that the steps still name those at the top.
func fewerMembers(s *scenarios.Step) {
	lower(s.Traits().Size, 1)
	lower(s.Traits().Member, 0)
}

// simplifications each make one step plainer, or leave it as it is.
var simplifications = []func(*scenarios.Step){
	func(s *scenarios.Step) {
		if s.Scale != nil && s.Scale.To > 6 {
			s.Scale.To /= 2
		}
	},
	func(s *scenarios.Step) { lower(s.Traits().Size, 1) },
	func(s *scenarios.Step) {
		switch {
		case s.Delete == "foreground":
			s.Delete = "background"
		case s.Traits().After != nil:
			*s.Traits().After = 0
		case s.CrashOperator != nil:
			s.CrashOperator.AfterWrites = min(s.CrashOperator.AfterWrites, 1)
		}
	},
}

func texts(steps []scenarios.Step) []string {
	all := make([]string, len(steps))
	for i, step := range steps {
		all[i] = step.String()
	}
	return all
}

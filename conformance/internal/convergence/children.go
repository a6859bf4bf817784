package convergence

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// childrenOf lists "Kind name" of each child that does not depend on the way there.
// A kind alone stands for children that serve members whom the operator chooses.
func childrenOf(s *model.State) []string {
	var names []string
	for _, obj := range s.Objects.Main.All() {
		kind := kube.KindOf(obj)
		retained := kind == kube.ClaimKind &&
			(s.Contract.Volumes.Scaled != contract.Delete || s.Contract.Volumes.Deleted != contract.Delete)
		history := kind == kube.RevisionKind || kind.Kind == "ReplicaSet" || kind.Kind == "Job"
		switch {
		case retained, history, obj.GetGenerateName() != "", kube.Terminating(obj):
		case len(obj.GetOwnerReferences()) == 0, !s.Objects.Owned(obj):
		case s.Members.IsInterchangeable(obj):
			names = append(names, kind.Kind)
		default:
			names = append(names, kind.Kind+" "+strings.ReplaceAll(obj.GetName(), s.Header.Namespace, "NAMESPACE"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// History is the children at each settle of a baseline run, and so after each change.
type History [][]string

// ReadHistory returns the history in a trace.
func ReadHistory(t *trace.Trace) History {
	s, err := model.New(t.Header)
	if err != nil {
		return nil
	}
	var history History
	for _, e := range s.Replay(t.Events) {
		if e.Settles() {
			history = append(history, childrenOf(s))
		}
	}
	return history
}

// Expect says how a scenario must end, given two histories of its changes.
func Expect(s *scenarios.Scenario, first, second History) *trace.Undisturbed {
	last := len(first) - 1
	// Where changes overlap, the operator may have skipped a spec.
	// Then only what no spec since the last settle touches must be there.
	from := last
	if overlap := firstOverlap(s); overlap >= 0 {
		from = max(overlap-1, 0)
	}
	expected := &trace.Undisturbed{}
	// A kind whose names differ between two runs has random ones.
	for i := range first {
		for _, name := range slices.Concat(first[i], second[i]) {
			if name == kindOf(name) || !slices.Contains(first[i], name) || !slices.Contains(second[i], name) {
				expected.Optional = append(expected.Optional, kindOf(name))
			}
		}
	}
	for _, name := range slices.Concat(first[from], first[last]) {
		switch {
		case slices.Contains(expected.Optional, kindOf(name)):
		case slices.ContainsFunc(first[from:], func(children []string) bool { return !slices.Contains(children, name) }):
			expected.Optional = append(expected.Optional, name)
		default:
			expected.Children = append(expected.Children, name)
		}
	}
	for _, list := range []*[]string{&expected.Children, &expected.Optional} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return expected
}

// firstOverlap is the number of the first change that the next follows with no settle between; -1 if there is none.
func firstOverlap(s *scenarios.Scenario) int {
	changes, settled := 0, true
	for _, step := range s.Steps {
		switch {
		case step.Settles():
			settled = true
		case step.ChangesSpec() && !settled:
			return changes - 1
		case step.ChangesSpec():
			changes, settled = changes+1, false
		}
	}
	return -1
}

func kindOf(name string) string {
	kind, _, _ := strings.Cut(name, " ")
	return kind
}

// FromBaseline finds a child that is missing or surplus, by the baseline in the trace's header.
func FromBaseline(s *model.State) *Difference {
	expected := s.Header.Undisturbed
	if expected == nil || expected.Failure != "" {
		return nil
	}
	have := childrenOf(s)
	for _, name := range expected.Children {
		if !slices.Contains(have, name) && !slices.Contains(have, kindOf(name)) {
			return differs("missing/"+kindOf(name), "%s is missing, though the same changes without faults end with it.", name)
		}
	}
	for _, name := range have {
		if !slices.Contains(expected.Children, name) && !slices.Contains(expected.Optional, name) &&
			!slices.Contains(expected.Optional, kindOf(name)) && !slices.Contains(have, kindOf(name)) {
			return differs("surplus/"+kindOf(name), "%s is there, though the same changes without faults end without it.", name)
		}
	}
	return nil
}

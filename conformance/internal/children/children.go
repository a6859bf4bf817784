// Package children compares what a resource owns at the end of a run with what it owns after the same changes without faults.
package children

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// of lists "Kind name" of each child that does not depend on the way there.
func of(w *model.World) []string {
	var names []string
	for _, obj := range w.Main.All() {
		kind := kube.KindOf(obj)
		retained := kind == kube.ClaimKind && (w.Volumes.Scaled != target.Delete || w.Volumes.Deleted != target.Delete)
		history := kind == kube.RevisionKind || kind.Kind == "ReplicaSet" || kind.Kind == "Job"
		if !retained && !history && obj.GetGenerateName() == "" && !kube.Terminating(obj) && len(obj.GetOwnerReferences()) > 0 && w.Owns(obj) {
			names = append(names, kind.Kind+" "+strings.ReplaceAll(obj.GetName(), w.Header.Namespace, "NAMESPACE"))
		}
	}
	slices.Sort(names)
	return names
}

// History is the children at each settle of an undisturbed run, and so after each change.
type History [][]string

// Read returns the history in a trace.
func Read(t *trace.Trace) History {
	w, err := model.New(t.Header)
	if err != nil {
		return nil
	}
	var history History
	for i := range t.Events {
		e := &t.Events[i]
		w.Apply(e)
		if e.Outcome != nil && e.Outcome.Of == model.Settle && e.Outcome.Met {
			history = append(history, of(w))
		}
	}
	return history
}

// Expect says how a scenario must end, given two histories of its changes.
func Expect(s *scenarios.Scenario, first, second History) *trace.Undisturbed {
	last := len(first) - 1
	// Where changes overlap, the operator may have skipped a spec. Then only what no spec since the last settle touches must be there.
	from := last
	if overlap := firstOverlap(s); overlap >= 0 {
		from = max(overlap-1, 0)
	}
	expected := &trace.Undisturbed{}
	// A kind whose names differ between two runs has random ones.
	for i := range first {
		for _, name := range slices.Concat(first[i], second[i]) {
			if !slices.Contains(first[i], name) || !slices.Contains(second[i], name) {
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

// Difference names a child that is missing or surplus by the trace's header; empty if none is.
func Difference(w *model.World) string {
	expected := w.Header.Undisturbed
	if expected == nil || expected.Failure != "" {
		return ""
	}
	have := of(w)
	for _, name := range expected.Children {
		if !slices.Contains(have, name) {
			return fmt.Sprintf("%s is missing, though the same changes without faults end with it.", name)
		}
	}
	for _, name := range have {
		if !slices.Contains(expected.Children, name) && !slices.Contains(expected.Optional, name) && !slices.Contains(expected.Optional, kindOf(name)) {
			return fmt.Sprintf("%s is there, though the same changes without faults end without it.", name)
		}
	}
	return ""
}

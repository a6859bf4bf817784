// Package finding groups the failures of a search by their cause.
package finding

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// Case is a shrunk failure.
type Case struct {
	Run     reports.Run
	Steps   []scenarios.Step
	Example reports.Example
	// Failures is how many runs failed in this way, and Symptom that of the one that it was shrunk from, if it is known.
	Failures int
	Symptom  Symptom
	// Folder is the one that Run.Dir starts from.
	Folder string
}

// Symptom tells failures apart. Two that have the same are taken to have one cause.
type Symptom struct {
	Invariant string
	Cause     reports.Cause
	Reason    string
}

// CauseOf is what shrinking keeps: the invariant, and the verb and kind of the write at fault, or the crash.
func CauseOf(v reports.Violation) Symptom {
	return Symptom{Invariant: v.Invariant, Cause: reports.Cause{Verb: v.Cause.Verb, Kind: probe.Unnumbered(v.Cause.Kind)}}
}

// SymptomOf tells apart failures that have not been shrunk. Where no write is at fault, it goes by what never happened.
func SymptomOf(v reports.Violation) Symptom {
	symptom := CauseOf(v)
	if v.Cause.Verb == "" {
		// A report of format 1 has only the message.
		symptom.Reason = cmp.Or(v.Reason, probe.Unnumbered(v.Message))
	}
	return symptom
}

// Symptoms are those of the case's violations, and of the failure that it came from.
func (c Case) Symptoms() []Symptom {
	var all []Symptom
	if c.Symptom != (Symptom{}) {
		all = append(all, c.Symptom)
	}
	for _, v := range c.Run.Violations {
		all = append(all, SymptomOf(v))
	}
	return all
}

// Trigger is what steps do to the cluster, without those that only choose the moment.
func Trigger(steps []scenarios.Step) []string {
	var trigger []string
	for i, name := range probe.Labels(steps) {
		switch step := steps[i]; {
		case step.Delete != "":
			trigger = append(trigger, step.Name())
		case !step.Blocks() && step.Traits().Class != scenarios.Timing:
			trigger = append(trigger, name)
		}
	}
	return trigger
}

// explains reports whether another case is taken to have this one's cause: it shows the same
// symptom, or it cannot do without all that brings this one about, and blames no other write. Writes that go wrong
// in the same way, to children of different kinds, count as one.
func (c Case) explains(other Case) bool {
	if slices.ContainsFunc(other.Symptoms(), func(symptom Symptom) bool {
		return slices.Contains(c.Symptoms(), symptom)
	}) {
		return true
	}
	for _, mine := range c.Run.Violations {
		for _, theirs := range other.Run.Violations {
			if mine.Invariant == theirs.Invariant && mine.Cause.Verb != "" && theirs.Cause.Verb != "" &&
				(mine.Reason == "" || mine.Reason != theirs.Reason || mine.Cause.Verb != theirs.Cause.Verb) {
				return false
			}
		}
	}
	// Every scenario begins with a creation, so that alone says nothing about a cause.
	trigger := Trigger(c.Steps)
	return len(trigger) > 1 && IsSubsequence(trigger, Trigger(other.Steps))
}

// Group sorts cases into findings, and returns those that the findings need: for each symptom, the surest and
// shortest. The grouping is a guess, so it must not cost the only example of a failure.
func Group(cases []Case) (findings []reports.Finding, kept []Case) {
	cases = slices.Clone(cases)
	slices.SortStableFunc(cases, func(a, b Case) int { return len(Trigger(a.Steps)) - len(Trigger(b.Steps)) })
	var groups [][]Case
	for _, c := range cases {
		i := slices.IndexFunc(groups, func(group []Case) bool {
			return slices.ContainsFunc(group, func(earlier Case) bool { return earlier.explains(c) })
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	findings = []reports.Finding{}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b Case) int { return cmp.Or(doubt(a)-doubt(b), len(a.Steps)-len(b.Steps)) })
		var found reports.Finding
		shown := map[Symptom]bool{}
		for _, c := range group {
			found.Failures += c.Failures
			known := len(shown)
			for _, v := range c.Run.Violations {
				shown[SymptomOf(v)] = true
				if !slices.Contains(found.Invariants, v.Invariant) {
					found.Invariants = append(found.Invariants, v.Invariant)
				}
			}
			if len(shown) > known {
				c.Example.Dir, c.Example.Steps = c.Run.Dir, len(c.Steps)
				found.Examples, kept = append(found.Examples, c.Example), append(kept, c)
			}
		}
		findings = append(findings, found)
	}
	return findings, kept
}

// doubt ranks a case by how much use it is to a reader.
func doubt(c Case) int {
	switch {
	case !c.Example.Shrunk:
		return 2
	case !c.Example.Sure:
		return 1
	}
	return 0
}

// IsSubsequence reports whether the whole has the items of the part in their order, perhaps with others between.
func IsSubsequence(part, whole []string) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}

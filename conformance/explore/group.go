package explore

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Case is a shrunk failure.
type Case struct {
	Run     reports.Run
	Steps   []scenarios.Step
	Example reports.Example
	// Failures is how many runs failed in this way, and Symptom that of the one that it was shrunk from, if it is known.
	Failures int
	Symptom  string
	// Folder is the one that Run.Dir starts from.
	Folder string
}

// causeOf is what shrinking keeps: the invariant, and the verb and kind of the write at fault, or the panic.
func causeOf(v reports.Violation) string {
	if v.Invariant == "no-crash" {
		return v.Invariant + " " + unnumbered(v.Message)
	}
	for _, line := range v.Story {
		if words := strings.Fields(line.What); line.AtFault && line.Who == trace.ByOperator {
			return v.Invariant + " " + strings.Join(words[:min(len(words), 2)], " ")
		}
	}
	return v.Invariant
}

// symptomOf tells apart failures that have not been shrunk. Where no write is at fault, it goes by what never happened.
func symptomOf(v reports.Violation) string {
	if cause := causeOf(v); cause != v.Invariant {
		return cause
	}
	return v.Invariant + " " + unnumbered(v.Message)
}

func (c Case) symptoms() []string {
	var all []string
	if c.Symptom != "" {
		all = append(all, c.Symptom)
	}
	for _, v := range c.Run.Violations {
		all = append(all, symptomOf(v))
	}
	return all
}

// trigger is what a case does to the cluster, without the steps that only choose the moment.
func (c Case) trigger() []string {
	var trigger []string
	for i, name := range labels(c.Steps) {
		switch step := c.Steps[i]; {
		case step.Delete != "":
			trigger = append(trigger, step.Name())
		case !step.Blocks() && step.Traits().Class != scenarios.Timing:
			trigger = append(trigger, name)
		}
	}
	return trigger
}

// explains reports whether another case is taken to have this one's cause: it shows the same
// symptom, or it cannot do without all that brings this one about, and blames no other write.
func (c Case) explains(other Case) bool {
	if slices.ContainsFunc(other.symptoms(), func(symptom string) bool { return slices.Contains(c.symptoms(), symptom) }) {
		return true
	}
	for _, mine := range c.Run.Violations {
		for _, theirs := range other.Run.Violations {
			if mine.Invariant == theirs.Invariant && causeOf(mine) != mine.Invariant && causeOf(theirs) != theirs.Invariant {
				return false
			}
		}
	}
	return isSubsequence(c.trigger(), other.trigger())
}

// Group sorts cases into findings, and returns those that the findings need: for each invariant, the surest and shortest.
func Group(cases []Case) (findings []reports.Finding, kept []Case) {
	cases = slices.Clone(cases)
	slices.SortStableFunc(cases, func(a, b Case) int { return len(a.trigger()) - len(b.trigger()) })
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
		var finding reports.Finding
		for _, c := range group {
			finding.Failures += c.Failures
			known := len(finding.Invariants)
			for _, v := range c.Run.Violations {
				if !slices.Contains(finding.Invariants, v.Invariant) {
					finding.Invariants = append(finding.Invariants, v.Invariant)
				}
			}
			if len(finding.Invariants) > known {
				c.Example.Dir, c.Example.Steps = c.Run.Dir, len(c.Steps)
				finding.Examples, kept = append(finding.Examples, c.Example), append(kept, c)
			}
		}
		findings = append(findings, finding)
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

// CopyFolder copies a run's files over those of an earlier run of the same name.
func CopyFolder(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		name, err := filepath.Rel(from, path)
		if err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(to, name), data)
	})
}

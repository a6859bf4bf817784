package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// heading says what was tested, and where.
func (r *Report) heading() string {
	if len(r.Cells) > 0 {
		return "the matrix"
	}
	heading := strings.TrimSpace(fmt.Sprintf("%s on %s %s", r.Target, r.Cluster, r.Kubernetes))
	if r.Shard != "" {
		heading += ", shard " + r.Shard
	}
	return heading
}

// outcome is the verdict that the exit status stands for, and the counts behind it.
func (r *Report) outcome() (Verdict, string) {
	verdict := []Verdict{Pass, Fail, Error, Inconclusive}[r.ExitStatus()]
	if r.Exploration != nil {
		return verdict, r.Exploration.Summary(r.Explored)
	}
	return verdict, r.Summary()
}

// gravest orders the verdicts as the exit status does.
var gravest = []Verdict{Fail, Error, Inconclusive, Pass, Skip}

func byGravity(a, b *Run) int {
	return cmp.Compare(slices.Index(gravest, a.Verdict), slices.Index(gravest, b.Verdict))
}

// group is the runs that have a name in common, in the report's order.
type group struct {
	Name string
	Runs []*Run
}

// groupBy files each run under each of its names. Groups come in the order of their first runs.
func groupBy(runs []*Run, names func(*Run) []string) []group {
	var groups []group
	index := map[string]int{}
	for _, run := range runs {
		for _, name := range names(run) {
			if _, known := index[name]; !known {
				index[name], groups = len(groups), append(groups, group{Name: name})
			}
			groups[index[name]].Runs = append(groups[index[name]].Runs, run)
		}
	}
	return groups
}

func (r *Report) all() []*Run {
	runs := make([]*Run, len(r.Runs))
	for i := range r.Runs {
		runs[i] = &r.Runs[i]
	}
	return runs
}

func where(runs []*Run, keep func(*Run) bool) []*Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { return !keep(run) })
}

func cellOf(run *Run) []string     { return []string{run.Cell} }
func scenarioOf(run *Run) []string { return []string{run.Scenario} }
func violatedIn(run *Run) []string { return InvariantsOf(run.Violations) }
func waivedIn(run *Run) []string   { return InvariantsOf(run.Waived) }

// InvariantsOf names the invariant of each violation.
func InvariantsOf(violations []Violation) (names []string) {
	for _, v := range violations {
		names = append(names, v.Invariant)
	}
	return names
}

// troubleIn names a run that came to no verdict by the first line of its reason, which many may share.
func troubleIn(run *Run) []string {
	if run.Verdict != Error && run.Verdict != Inconclusive {
		return nil
	}
	return []string{string(run.Verdict) + ": " + firstLine(run.Reason)}
}

func notJudgedIn(run *Run) []string { return slices.Sorted(maps.Keys(run.NotJudged)) }

// Checked names every invariant that the run lists, whatever came of it.
func (r Run) Checked() (names []string) {
	for _, name := range slices.Concat(r.Judged, r.NotExercised, notJudgedIn(&r), violatedIn(&r), waivedIn(&r)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// NotExercised names the invariants that were checked, and that no run gave a chance to fail.
func (r *Report) NotExercised() []string {
	idle, exercised := map[string]bool{}, map[string]bool{}
	for _, run := range r.all() {
		for _, name := range run.NotExercised {
			idle[name] = true
		}
		for _, name := range slices.Concat(run.Judged, violatedIn(run), waivedIn(run)) {
			exercised[name] = true
		}
	}
	maps.DeleteFunc(idle, func(name string, _ bool) bool { return exercised[name] })
	return slices.Sorted(maps.Keys(idle))
}

// violation finds one that groupBy filed the run under.
func violation(violations []Violation, invariant string) Violation {
	return violations[slices.IndexFunc(violations, func(v Violation) bool { return v.Invariant == invariant })]
}

// result words how some runs ended: the gravest verdict, with all the invariants that were violated.
func result(runs []*Run) string {
	var violated []string
	for _, run := range runs {
		violated = append(violated, violatedIn(run)...)
	}
	slices.Sort(violated)
	return strings.TrimSpace(string(slices.MinFunc(runs, byGravity).Verdict) + " " +
		strings.Join(slices.Compact(violated), ", "))
}

// disagree reports whether a scenario's runs ended differently in two cells. One that skipped it has no opinion.
func disagree(runs []*Run) bool {
	cells := groupBy(where(runs, func(run *Run) bool { return run.Verdict != Skip }), cellOf)
	return slices.ContainsFunc(cells, func(cell group) bool { return result(cell.Runs) != result(cells[0].Runs) })
}

// label tells a run from the report's others.
func (r *Run) label() string {
	label := fmt.Sprintf("%s, seed %d", r.Scenario, r.Seed)
	if r.Cell != "" {
		label += ", " + r.Cell
	}
	return label
}

func countRuns(n int) string { return english.Plural(n, "run", "") }

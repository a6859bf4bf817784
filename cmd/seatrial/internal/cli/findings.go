package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

// showSearch prints the findings, what was covered, and the sum.
func (t *terminal) showSearch(report *reports.Report) {
	e := report.Exploration
	if e == nil {
		return
	}
	for i, finding := range e.Findings {
		fmt.Fprintf(t.w, "\nFinding %d: %s, in %s\n", i+1, strings.Join(finding.Invariants, ", "),
			count(finding.Failures, "run"))
		for _, example := range finding.Examples {
			t.showExample(report, example)
		}
	}
	for _, run := range report.Runs {
		if run.Verdict != reports.Fail {
			fmt.Fprintln(t.w)
			t.show(run)
		}
	}

	table := tabwriter.NewWriter(t.w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nkind of run\ttried\tleft\tequivalent")
	for _, c := range e.Coverage {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\n", c.Kind, c.Tried, c.Left, c.Equivalent)
	}
	table.Flush()
	t.showFields(e.Fields)
	t.showCode(e.Code)
	fmt.Fprint(t.w, remarks(t.w, report))
	fmt.Fprintf(t.w, "%s in %s, %s%s\n", e.Summary(report.Explored),
		time.Duration(e.Seconds*float64(time.Second)).Round(100*time.Millisecond),
		count(e.States, "state"), t.see())
}

func (t *terminal) showExample(report *reports.Report, example reports.Example) {
	i := slices.IndexFunc(report.Runs, func(run reports.Run) bool { return run.Dir == example.Dir })
	if i < 0 {
		return
	}
	t.show(report.Runs[i])
	file := filepath.Join(t.out, example.Dir, store.Scenario)
	if s, err := scenarios.Load(file); err == nil {
		fmt.Fprintf(t.w, "  steps     %s\n", shellescape.Quote(file))
		for _, step := range s.Steps {
			fmt.Fprintf(t.w, "              - %s\n", step)
		}
	}
	fmt.Fprintf(t.w, "  %s\n", example)
}

// showCode lists the packages of which most was reached. The report has them all.
func (t *terminal) showCode(packages []reports.PackageCoverage) {
	const shown = 8
	if len(packages) == 0 {
		return
	}
	table := tabwriter.NewWriter(t.w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\npackage\tstatements\treached")
	byReach := func(a, b reports.PackageCoverage) int { return b.Reached - a.Reached }
	for _, c := range slices.SortedStableFunc(slices.Values(packages), byReach)[:min(len(packages), shown)] {
		fmt.Fprintf(table, "%s\t%d\t%d%%\n", c.Package, c.Statements, c.Percent())
	}
	table.Flush()
	if len(packages) > shown {
		fmt.Fprintf(t.w, "and %d more\n", len(packages)-shown)
	}
}

// showFields names the first few fields with each outcome. The report has them all.
func (t *terminal) showFields(fields []reports.FieldResult) {
	const shown = 3
	if len(fields) == 0 {
		return
	}
	table := tabwriter.NewWriter(t.w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s tried\n", count(len(fields), "field"))
	for _, outcome := range reports.FieldOutcomes() {
		var paths []string
		for _, field := range fields {
			if field.Outcome == outcome {
				paths = append(paths, field.Path)
			}
		}
		n := len(paths)
		if n > shown {
			paths = append(paths[:shown], "...")
		}
		if n > 0 {
			fmt.Fprintf(table, "  %s\t%d\t%s\n", outcome, n, strings.Join(paths, ", "))
		}
	}
	table.Flush()
}

package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/reports/store"
)

// Cell is one command of a matrix, and how it ended. The runs that it made, if any, bear its name.
type Cell struct {
	Name string `json:"name"`
	// Verdict is Skip for a cell that did not run.
	Verdict Verdict `json:"verdict"`
	// Note sums up the result, or says why there is none.
	Note    string  `json:"note,omitempty"`
	Seconds float64 `json:"seconds"`
	// Seed is set if the command was given one.
	Seed    int64  `json:"seed,omitempty"`
	Command string `json:"command,omitempty"`
	// Log is the file of its output, and Dir the folder of its own report, if it has one.
	// Both are from the report's folder.
	Log string `json:"log,omitempty"`
	Dir string `json:"dir,omitempty"`
}

// String is the cell as a terminal shows it.
func (c Cell) String() string {
	switch c.Verdict {
	case Pass:
		return inert.Text(strings.TrimSpace(fmt.Sprintf("ok    %s  %s  %s", c.Name, round(c.Seconds), c.Note)))
	case Skip:
		return inert.Text(fmt.Sprintf("skip  %s  %s", c.Name, c.Note))
	}
	return inert.Text(fmt.Sprintf("%s  %s  %s", strings.ToUpper(string(c.Verdict)), c.Name, c.Note))
}

func (r *Report) countCells(verdict Verdict) (n int) {
	for _, c := range r.Cells {
		if c.Verdict == verdict {
			n++
		}
	}
	return n
}

// cellsStatus is the exit status of a matrix. A cell that did not run counts neither way.
func (r *Report) cellsStatus() int {
	switch {
	case r.countCells(Fail) > 0 || r.Count(Fail) > 0:
		return 1
	case r.countCells(Error) > 0 || r.Count(Error) > 0 || r.Error != "":
		return 2
	case r.countCells(Pass) == 0 || r.countCells(Pass)+r.countCells(Skip) < len(r.Cells):
		return 3
	}
	return 0
}

func (r *Report) cellsSummary() string {
	passed, skipped := r.countCells(Pass), r.countCells(Skip)
	return fmt.Sprintf("of %s, %d passed, %d did not pass, %d did not run", english.Plural(len(r.Cells), "cell", ""),
		passed, len(r.Cells)-passed-skipped, skipped)
}

func (c Cell) word() string {
	if c.Verdict == Skip {
		return "did not run"
	}
	return string(c.Verdict)
}

func (r *Report) addCellCases(suite *junitSuite) {
	for _, c := range r.Cells {
		test := junitCase{Name: c.Name, Class: "cells", Time: fmt.Sprintf("%.3f", c.Seconds), Output: c.Command}
		problem := &junitProblem{Type: string(c.Verdict), Message: firstLine(c.Note), Text: c.Note}
		switch c.Verdict {
		case Pass:
		case Skip:
			test.Skipped, suite.Skipped = &junitProblem{Message: firstLine(c.Note)}, suite.Skipped+1
		case Fail:
			test.Failure, suite.Failures = problem, suite.Failures+1
		default:
			test.Error, suite.Errors = problem, suite.Errors+1
		}
		suite.Cases = append(suite.Cases, test)
	}
}

// These bound the cells' part of summary.md, which names the gravest first.
const (
	maxCellLines = 40
	maxCellNotes = 3
)

func (r *Report) writeCells(md *strings.Builder) {
	if len(r.Cells) == 0 {
		return
	}
	md.WriteString("\n### Cells\n\n")
	cells := slices.Clone(r.Cells)
	slices.SortStableFunc(cells, func(a, b Cell) int {
		return slices.Index(gravest, a.Verdict) - slices.Index(gravest, b.Verdict)
	})
	cells = foldSkips(cells)
	for _, c := range cells[:min(len(cells), maxCellLines)] {
		fmt.Fprintf(md, "- %s: **%s**", span(c.Name), c.word())
		if c.Seconds > 0 {
			fmt.Fprintf(md, ", %s", round(c.Seconds))
		}
		if c.Seed != 0 {
			fmt.Fprintf(md, ", seed %d", c.Seed)
		}
		if headline := firstLine(c.Note); headline != "" {
			md.WriteString(": " + span(headline))
		}
		md.WriteString("\n")
	}
	if len(cells) > maxCellLines {
		fmt.Fprintf(md, "- and %d more\n", len(cells)-maxCellLines)
	}
	cells = slices.DeleteFunc(cells, func(c Cell) bool { return c.Verdict == Pass || !strings.Contains(c.Note, "\n") })
	for _, c := range cells[:min(len(cells), maxCellNotes)] {
		fmt.Fprintf(md, "\n%s:\n\n%s", span(c.Name), block("$ "+c.Command+"\n"+c.Note))
	}
}

// foldSkips puts cells that did not run for one reason on one line, as far as it has room for their names.
func foldSkips(cells []Cell) (folded []Cell) {
	for _, c := range cells {
		i := slices.IndexFunc(folded, func(earlier Cell) bool {
			return earlier.Verdict == Skip && c.Verdict == Skip && earlier.Note == c.Note &&
				len(earlier.Name+", "+c.Name) <= spanBytes
		})
		if i < 0 {
			folded = append(folded, c)
		} else {
			folded[i].Name += ", " + c.Name
		}
	}
	return folded
}

// cellRow is a cell as the overview shows it.
type cellRow struct {
	Cell
	Word, Time, LogPage, Page string
}

func (r *Report) cellRows() (rows []cellRow) {
	for _, c := range r.Cells {
		row := cellRow{Cell: c, Word: c.word(), LogPage: address(c.Log, ""), Page: address(c.Dir, store.Page)}
		if c.Seconds > 0 {
			row.Time = round(c.Seconds).String()
		}
		rows = append(rows, row)
	}
	return rows
}

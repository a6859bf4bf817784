package reports

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/internal/webpage"
	"github.com/seatrial/seatrial/reports/store"
)

var (
	//go:embed overview.html
	overviewBody string
	//go:embed overview.css
	overviewStyle string

	overviewLayout = sync.OnceValue(func() *webpage.Layout { return webpage.New(overviewBody, overviewStyle, "") })
)

// maxLinks is how many runs are named in one place. A scenario may have thousands of seeds.
const maxLinks = 12

type overview struct {
	*Report
	Heading, Counts string
	Verdict         Verdict
	Certificate     *certificateView
	Disagreements   int
	Cards           []card
	Findings        []card
	Tables          []table
	CellRows        []cellRow
}

// card tells of some runs that ended alike, by the first of them.
type card struct {
	Class, Title, Note, Text string
	Clues                    []string
	Links                    []link
	More                     int
}

type link struct{ Text, Page, Note string }

// table has a column for each cell of the report.
type table struct {
	Title, Subject string
	Columns        []string
	Rows           []row
}

type row struct {
	Name     string
	Disagree bool
	Entries  []entry
}

type entry struct {
	Class, Word, Note, Page string
}

func (r *Report) overview() ([]byte, error) {
	o := overview{Report: r, Heading: r.heading(), CellRows: r.cellRows()}
	o.Verdict, o.Counts = r.outcome()
	runs := r.all()
	if r.Exploration != nil {
		o.Findings = findingCards(r.Exploration, runs)
	} else {
		for _, g := range groupBy(runs, violatedIn) {
			o.Cards = append(o.Cards, newCard(string(Fail), g, violation(g.Runs[0].Violations, g.Name).Message))
		}
		o.Tables = r.tables(runs)
		o.Disagreements = len(slices.DeleteFunc(slices.Clone(o.Tables[0].Rows), func(r row) bool { return !r.Disagree }))
	}
	for _, g := range groupBy(runs, troubleIn) {
		g.Name = string(g.Runs[0].Verdict)
		o.Cards = append(o.Cards, newCard(g.Name, g, g.Runs[0].Reason))
	}
	for _, g := range groupBy(runs, waivedIn) {
		v := violation(g.Runs[0].Waived, g.Name)
		g.Name += ", waived"
		o.Cards = append(o.Cards, newCard("waived", g, v.Message+"\nWaived because: "+v.Waiver))
	}
	for _, g := range r.Warnings() {
		o.Cards = append(o.Cards, warningCard(g, runs))
	}
	title := fmt.Sprintf("%s: %s", o.Verdict, o.Heading)
	if c := r.certificate; c != nil {
		o.Certificate = &certificateView{Certificate: c, Subject: c.subject(), Conditions: c.conditions()}
		title = fmt.Sprintf("%s: %s", c.Score, c.subject())
	}
	return overviewLayout().Render(title, o)
}

func newCard(class string, g group, text string) card {
	c := card{Class: class, Title: g.Name, Note: "in " + countRuns(len(g.Runs)), Text: text, Clues: g.Runs[0].Clues}
	c.linkTo(g.Runs)
	return c
}

func warningCard(g WarningGroup, runs []*Run) card {
	c := card{Class: "warning", Title: "Warning: " + g.Kind, Note: g.Where(), Text: g.Text()}
	c.linkTo(where(runs, func(run *Run) bool {
		return slices.ContainsFunc(run.Warnings, func(w Warning) bool { return w.Kind == g.Kind })
	}))
	return c
}

func (c *card) linkTo(runs []*Run) {
	c.More = max(0, len(runs)-maxLinks)
	for _, run := range runs[:len(runs)-c.More] {
		c.Links = append(c.Links, link{Text: run.label(), Page: run.page()})
	}
}

func findingCards(e *Exploration, runs []*Run) (cards []card) {
	for i, finding := range e.Findings {
		c := card{Class: string(Fail), Title: fmt.Sprintf("Finding %d: %s", i+1, commas(finding.Invariants)),
			Note: "in " + countRuns(finding.Failures)}
		for _, example := range finding.Examples {
			for _, run := range where(runs, func(run *Run) bool { return run.Dir == example.Dir && len(run.Violations) > 0 }) {
				if c.Text == "" {
					c.Text, c.Clues = run.Violations[0].Message, run.Clues
				}
				c.Links = append(c.Links,
					link{Text: run.label(), Page: run.page(), Note: fmt.Sprintf("Steps: %d. %s", example.Steps, example)})
			}
		}
		cards = append(cards, c)
	}
	return cards
}

// page is the address of the run's timeline; empty if it has none.
func (r *Run) page() string { return address(r.Dir, store.Page) }

// address leads to a file or a folder of the report, and below it. It is empty for a name outside the report's folder.
func address(name, below string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	return "./" + (&url.URL{Path: path.Join(name, below)}).EscapedPath()
}

// tables returns that of the scenarios first.
func (r *Report) tables(runs []*Run) []table {
	cells := namesOf(groupBy(runs, cellOf))
	build := func(title, subject string, groups []group, fill func(name string, runs []*Run) entry) table {
		t := table{Title: title, Subject: subject}
		for _, cell := range cells {
			t.Columns = append(t.Columns, cmp.Or(cell, r.Cluster))
		}
		for _, g := range groups {
			line := row{Name: g.Name, Entries: make([]entry, len(cells))}
			for _, cell := range groupBy(g.Runs, cellOf) {
				line.Entries[slices.Index(cells, cell.Name)] = fill(g.Name, cell.Runs)
			}
			t.Rows = append(t.Rows, line)
		}
		return t
	}
	// What needs a look comes first.
	byScenario := groupBy(runs, scenarioOf)
	slices.SortStableFunc(byScenario, func(a, b group) int {
		return byGravity(slices.MinFunc(a.Runs, byGravity), slices.MinFunc(b.Runs, byGravity))
	})
	scenarios := build("Scenarios", "Scenario", byScenario, scenarioEntry)
	for i, g := range byScenario {
		scenarios.Rows[i].Disagree = disagree(g.Runs)
	}
	byFeature := groupBy(runs, featuresOf)
	slices.SortFunc(byFeature, func(a, b group) int { return cmp.Compare(a.Name, b.Name) })
	byInvariant := groupBy(runs, (*Run).Checked)
	return []table{scenarios, build("Features", "Feature", byFeature, featureEntry),
		build("Invariants", "Invariant", byInvariant, invariantEntry)}
}

package reports

import (
	"fmt"

	"github.com/dustin/go-humanize/english"
)

// Exploration is what a search covered, and what it found.
type Exploration struct {
	Seed int64 `json:"seed"`
	// Seconds is wall time; for shards, that of the slowest.
	Seconds float64 `json:"seconds"`
	// Inconclusive counts the runs that neither passed nor failed, and Errors those in which the harness broke.
	Inconclusive int `json:"inconclusive"`
	Errors       int `json:"errors"`
	// Injected counts the runs in which a fault took effect; nil in format 1.
	Injected *int `json:"injected,omitempty"`
	// Waived counts the runs that had only violations that the target waives.
	Waived int `json:"waived,omitempty"`
	// Repeated counts the runs that shrank and repeated failures. They are not among those explored.
	Repeated int `json:"repeated"`
	// States counts the distinct situations in which something happened; for shards, the most that one reached.
	States   int        `json:"states"`
	Coverage []Coverage `json:"coverage"`
	// Fields are those of the resource that were changed.
	Fields []FieldResult `json:"fields,omitempty"`
	// Code is set for a binary that was built with -cover. For shards it has the most that one reached of each package.
	Code     []PackageCoverage `json:"code,omitempty"`
	Findings []Finding         `json:"findings"`
	// Warnings are those of all the runs explored.
	Warnings Warnings  `json:"warnings,omitempty"`
	Waivers  WaiverUse `json:"waivers,omitempty"`
}

// Coverage counts the runs of one kind, such as "crash after a write".
type Coverage struct {
	Kind  string `json:"kind"`
	Tried int    `json:"tried"`
	// Left is how many are known and were not tried, and Equivalent how many were skipped as the same as another.
	Left       int `json:"left"`
	Equivalent int `json:"equivalent"`
}

// PackageCoverage is how many statements of one of the operator's Go packages a search has reached.
type PackageCoverage struct {
	Package    string `json:"package"`
	Statements int    `json:"statements"`
	Reached    int    `json:"reached"`
}

// Percent is rounded down, so that 100 means all.
func (c PackageCoverage) Percent() int { return 100 * c.Reached / max(c.Statements, 1) }

// Finding is the failures that seem to have one cause.
type Finding struct {
	Invariants []string `json:"invariants"`
	// Failures counts the explored runs that failed in this way.
	Failures int `json:"failures"`
	// Examples show between them each way in which an invariant was violated.
	Examples []Example `json:"examples"`
}

// Example is one of the report's runs, and how far it can be trusted.
type Example struct {
	// Dir is the run's.
	Dir   string `json:"dir"`
	Steps int    `json:"steps"`
	// FoundAfter is how many runs had been explored when it first failed, and Seconds how long the search had taken once
	// it was shrunk.
	FoundAfter int     `json:"foundAfter"`
	Seconds    float64 `json:"seconds"`
	// Shrunk says that no simpler variant failed, and Sure that it failed under two seeds.
	Shrunk bool `json:"shrunk"`
	Sure   bool `json:"sure"`
	// Repeats are on the search's own cluster, and Confirmed on envtest.
	Repeats   Repeats  `json:"repeats"`
	Confirmed *Repeats `json:"confirmed,omitempty"`
}

// Repeats says how often a failure came back when its scenario was run again.
type Repeats struct {
	Tried    int `json:"tried"`
	CameBack int `json:"cameBack"`
}

func (e *Exploration) injectedNothing() bool { return e.Injected != nil && *e.Injected == 0 }

// Summary counts the findings and the runs on one line.
func (e *Exploration) Summary(explored int) string {
	summary := fmt.Sprintf("%s, %d explored", english.Plural(len(e.Findings), "finding", ""), explored)
	if e.Inconclusive > 0 {
		summary += fmt.Sprintf(", %d inconclusive", e.Inconclusive)
	}
	if e.Waived > 0 {
		summary += fmt.Sprintf(", %d waived", e.Waived)
	}
	if e.injectedNothing() {
		summary += ", no fault injected"
	}
	if e.Errors > 0 {
		summary += fmt.Sprintf(", %d ended in an error", e.Errors)
	}
	return summary + e.Warnings.summary()
}

// String says how far the example can be trusted.
func (e Example) String() string {
	text := "It was not run again."
	if e.Repeats.Tried > 0 {
		text = fmt.Sprintf("It came back in %d of %d.", e.Repeats.CameBack, e.Repeats.Tried)
	}
	switch {
	case !e.Shrunk:
		text += " It may not be as short as it could be."
	case !e.Sure:
		text += " It rests on a race."
	}
	switch c := e.Confirmed; {
	case c == nil:
	case c.Tried == 0:
		text += " It could not be played on envtest."
	case c.CameBack == 0:
		text += fmt.Sprintf(" On envtest it did not hold: 0 of %d.", c.Tried)
	default:
		text += fmt.Sprintf(" On envtest it held: %d of %d.", c.CameBack, c.Tried)
	}
	return text
}

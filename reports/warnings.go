package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/inert"
)

// maxMessages is how many different messages of one kind are listed. A message may name a time or an object, and so
// differ in each of a search's thousands of runs.
const maxMessages = 10

// Warning is something odd that breaks no promise.
type Warning struct {
	// Kind is a stable code, such as "forbidden", by which warnings can be grouped.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// WarningGroup sums up the warnings of one kind in many runs.
type WarningGroup struct {
	Kind string `json:"kind"`
	// Runs counts the runs with a warning of this kind.
	Runs int `json:"runs"`
	// Example is the scenario of the first of those runs.
	Example string `json:"example"`
	// Messages has the first different ones, and More says that there were others.
	Messages []string `json:"messages"`
	More     bool     `json:"more,omitempty"`
}

// Warnings has a group for each kind, in the order in which the kinds were first seen.
type Warnings []WarningGroup

// Add counts the warnings of a run, and returns those whose messages it has added to the list.
func (w *Warnings) Add(run Run) (added []Warning) {
	counted := map[string]bool{}
	for _, warning := range run.Warnings {
		g := w.group(warning.Kind, run.Scenario)
		if !counted[g.Kind] {
			counted[g.Kind] = true
			g.Runs++
		}
		if g.list(warning.Message) {
			added = append(added, warning)
		}
	}
	return added
}

// Join adds the warnings of other runs.
func (w *Warnings) Join(others Warnings) {
	for _, other := range others {
		g := w.group(other.Kind, other.Example)
		g.Runs, g.More = g.Runs+other.Runs, g.More || other.More
		for _, message := range other.Messages {
			g.list(message)
		}
	}
}

func (w *Warnings) group(kind, example string) *WarningGroup {
	i := slices.IndexFunc(*w, func(g WarningGroup) bool { return g.Kind == kind })
	if i < 0 {
		i, *w = len(*w), append(*w, WarningGroup{Kind: kind, Example: example})
	}
	return &(*w)[i]
}

// list reports whether the message was new, and had room.
func (g *WarningGroup) list(message string) bool {
	if slices.Contains(g.Messages, message) {
		return false
	}
	if len(g.Messages) == maxMessages {
		g.More = true
		return false
	}
	g.Messages = append(g.Messages, message)
	return true
}

// Where says which runs had the warning.
func (g WarningGroup) Where() string {
	switch g.Runs {
	case 0:
		return "in the target"
	case 1:
		return "in " + g.Example
	}
	return fmt.Sprintf("in %s, such as %s", countRuns(g.Runs), g.Example)
}

// Text has a line for each message.
func (g WarningGroup) Text() string {
	text := strings.Join(g.Messages, "\n")
	if g.More {
		text += "\nand others of this kind"
	}
	return text
}

// String is the warnings as a terminal shows them; empty if there are none.
func (w Warnings) String() string {
	var text strings.Builder
	for _, g := range w {
		fmt.Fprintf(&text, "warn  %s  %s\n%s", oneLine(g.Kind), oneLine(g.Where()), indent(g.Text()))
	}
	return inert.Text(text.String())
}

// summary is what the warnings add to a line of counts.
func (w Warnings) summary() string {
	if len(w) == 0 {
		return ""
	}
	return fmt.Sprintf("; kinds of warning: %d", len(w))
}

// Warnings groups those of all runs. A search has grouped them already, since it keeps only the runs that failed.
func (r *Report) Warnings() (all Warnings) {
	if r.Exploration != nil {
		return slices.Concat(r.Exploration.Warnings, r.Exploration.Waivers.warnings())
	}
	var waivers WaiverUse
	for _, run := range r.Runs {
		all.Add(run)
		waivers.Join(run.Waivers)
	}
	return append(all, waivers.warnings()...)
}

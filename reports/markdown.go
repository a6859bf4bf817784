package reports

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/internal/inert"
)

// These keep summary.md under 64 KiB, which is what a comment on a pull request may have.
const (
	maxStories = 6
	maxItems   = 10
	spanBytes  = 200
	blockBytes = 2500
	// certificateBytes is for a certificate, whose report has no cells to list.
	certificateBytes = 6000
	namesBytes       = 800
)

// markdown puts all text that is not its own in code spans and blocks, and has no tables, where a pipe would end a
// span.
func (r *Report) markdown() []byte {
	var md strings.Builder
	verdict, counts := r.outcome()
	if c := r.certificate; c != nil {
		fmt.Fprintf(&md, "## seatrial certificate: %s\n\n%s: %s\n\n", c.Score, span(c.subject()), counts)
		md.WriteString(fenced(cut(c.details(), certificateBytes)))
	} else {
		fmt.Fprintf(&md, "## seatrial: %s\n\n%s: %s\n", verdict, span(r.heading()), counts)
	}
	if r.Error != "" {
		fmt.Fprintf(&md, "\nNot all runs were made:\n\n%s", block(r.Error))
	}
	r.writeCells(&md)
	runs := r.all()
	violated := groupBy(runs, violatedIn)
	for _, g := range violated[:min(len(violated), maxStories)] {
		first := g.Runs[0]
		v := violation(first.Violations, g.Name)
		var story strings.Builder
		story.WriteString(first.label() + "\n" + indent(v.Message))
		writeStory(&story, v.Story)
		fmt.Fprintf(&md, "\n### %s was violated in %s\n\n%s", span(g.Name), countRuns(len(g.Runs)), block(story.String()))
		if first.Dir != "" {
			fmt.Fprintf(&md, "\nIn the report's folder: %s\n", span("seatrial replay "+shellescape.Quote(first.Dir)))
		}
		if others := groupBy(g.Runs, scenarioOf)[1:]; len(others) > 0 {
			fmt.Fprintf(&md, "\nAlso in %s\n", span(commas(namesOf(others))))
		}
	}
	list(&md, "Also violated", violated[min(len(violated), maxStories):], counted)
	list(&md, "Cells disagree",
		slices.DeleteFunc(groupBy(runs, scenarioOf), func(g group) bool { return !disagree(g.Runs) }), disagreement)
	list(&md, "No verdict", groupBy(runs, troubleIn), counted)
	list(&md, "Waived", groupBy(runs, waivedIn), func(g group) string {
		return counted(g) + ", because " + span(violation(g.Runs[0].Waived, g.Name).Waiver)
	})
	list(&md, "Cut short by a waiver, and so not passed", groupBy(where(runs, (*Run).CutShort), waivedIn), counted)
	if warnings := r.Warnings(); len(warnings) > 0 {
		fmt.Fprintf(&md, "\n### Warnings\n\n%s", block(warnings.String()))
	}
	// A search keeps only its failures, which say nothing of what the other runs exercised.
	if names := r.NotExercised(); len(names) > 0 && r.Exploration == nil {
		fmt.Fprintf(&md, "\n### Not exercised\n\nNo run gave these a chance to fail:\n\n%s",
			fenced(cut(commas(names), namesBytes)))
	}
	list(&md, "Not judged", groupBy(runs, notJudgedIn), func(g group) string {
		return fmt.Sprintf("%s in %s: %s", span(g.Name), countRuns(len(g.Runs)), span(g.Runs[0].NotJudged[g.Name]))
	})
	md.WriteString("\nThe report's `index.html` has the rest, with timelines.\n")
	return []byte(inert.Text(md.String()))
}

func namesOf(groups []group) (names []string) {
	for _, g := range groups {
		names = append(names, g.Name)
	}
	return names
}

func counted(g group) string {
	if len(g.Runs) == 1 {
		return fmt.Sprintf("%s in %s", span(g.Name), span(g.Runs[0].label()))
	}
	return fmt.Sprintf("%s in %s, such as %s", span(g.Name), countRuns(len(g.Runs)), span(g.Runs[0].label()))
}

// disagreement names the odd cells out first, and only so many camps.
func disagreement(g group) string {
	const maxCamps = 3
	var camps []group
	for _, cell := range groupBy(g.Runs, cellOf) {
		name := result(cell.Runs)
		i := slices.IndexFunc(camps, func(camp group) bool { return camp.Name == name })
		if i < 0 {
			i, camps = len(camps), append(camps, group{Name: name})
		}
		camps[i].Runs = append(camps[i].Runs, cell.Runs[0])
	}
	slices.SortStableFunc(camps, func(a, b group) int { return len(a.Runs) - len(b.Runs) })
	var parts []string
	for _, camp := range camps[:min(len(camps), maxCamps)] {
		parts = append(parts, span(camp.Name)+" in "+span(commas(namesOf(groupBy(camp.Runs, cellOf)))))
	}
	if len(camps) > maxCamps {
		parts = append(parts, "and more")
	}
	return span(g.Name) + ": " + strings.Join(parts, "; ")
}

func list(md *strings.Builder, heading string, groups []group, item func(group) string) {
	if len(groups) == 0 {
		return
	}
	fmt.Fprintf(md, "\n### %s\n\n", heading)
	for _, g := range groups[:min(len(groups), maxItems)] {
		fmt.Fprintf(md, "- %s\n", item(g))
	}
	if len(groups) > maxItems {
		fmt.Fprintf(md, "- and %d more\n", len(groups)-maxItems)
	}
}

func span(text string) string {
	text = cut(oneLine(text), spanBytes)
	fence := fenceFor(text, "`")
	if text == "" || len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func block(text string) string { return fenced(cut(strings.TrimRight(text, "\n"), blockBytes)) }

func fenced(text string) string {
	text = strings.TrimRight(text, "\n")
	fence := fenceFor(text, "```")
	return fence + "text\n" + text + "\n" + fence + "\n"
}

// fenceFor is longer than any row of backticks in the text.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

// cut also shortens rows of backticks, since two fences grow with them.
func cut(text string, most int) string {
	const longestRow = "````````"
	text = inert.Text(text)
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	for strings.Contains(text, longestRow+"`") {
		text = strings.ReplaceAll(text, longestRow+"`", longestRow)
	}
	return text
}

package reports

import (
	"fmt"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/inert"
)

// String is the run as a terminal shows it: one line, and for a failure the story of each violation.
func (r Run) String() string {
	var text strings.Builder
	label := strings.ToUpper(string(r.Verdict))
	switch r.Verdict {
	case Pass:
		fmt.Fprintf(&text, "ok    %s  %s\n", r.Scenario, round(r.Seconds))
	case Skip:
		fmt.Fprintf(&text, "skip  %s  %s\n", r.Scenario, oneLine(r.Reason))
	case Fail:
		if len(r.Violations) == 0 {
			fmt.Fprintf(&text, "%s  %s\n", label, r.Scenario)
		}
		for _, v := range r.Violations {
			fmt.Fprintf(&text, "%s  %s  %s\n%s", label, r.Scenario, v.Invariant, indent(v.Message))
			writeStory(&text, v.Story)
		}
		if r.Reason != "" {
			text.WriteString(indent("The run was cut short: " + r.Reason))
		}
	default:
		fmt.Fprintf(&text, "%s  %s\n%s", label, r.Scenario, indent(r.Reason))
	}
	for _, v := range r.Waived {
		text.WriteString(indent(fmt.Sprintf("waived %s: %s\n  because: %s", v.Invariant, v.Message, oneLine(v.Waiver))))
	}
	for _, w := range r.Warnings {
		text.WriteString(indent(fmt.Sprintf("warning (%s): %s", w.Kind, w.Message)))
	}
	for _, clue := range r.Clues {
		text.WriteString(indent("clue: " + clue))
	}
	return inert.Text(text.String())
}

func writeStory(text *strings.Builder, story []Line) {
	timeWidth, whoWidth := 0, 0
	for _, line := range story {
		timeWidth, whoWidth = max(timeWidth, len(fmt.Sprintf("%.1f", line.Seconds))), max(whoWidth, len(line.Who))
	}
	for _, line := range story {
		mark := ' '
		if line.AtFault {
			mark = '>'
		}
		fmt.Fprintf(text, "  %c %*.1fs  %-*s  %s\n", mark, timeWidth, line.Seconds, whoWidth, line.Who, oneLine(line.What))
	}
}

// Summary counts the verdicts on one line.
func (r *Report) Summary() string {
	if len(r.Cells) > 0 {
		return r.cellsSummary() + r.Warnings().summary()
	}
	summary := fmt.Sprintf("%d passed, %d failed", r.Count(Pass), r.Count(Fail))
	for _, other := range []struct {
		verdict Verdict
		word    string
	}{{Skip, "skipped"}, {Inconclusive, "inconclusive"}, {Error, "ended in an error"}} {
		if n := r.Count(other.verdict); n > 0 {
			summary += fmt.Sprintf(", %d %s", n, other.word)
		}
	}
	waived := 0
	for _, run := range r.Runs {
		waived += len(run.Waived)
	}
	if waived > 0 {
		summary += fmt.Sprintf("; violations waived: %d", waived)
	}
	if cutShort := where(r.all(), (*Run).CutShort); len(cutShort) > 0 {
		summary += ", which cut " + countRuns(len(cutShort)) + " short"
	}
	return summary + r.Warnings().summary()
}

func round(seconds float64) time.Duration {
	d := time.Duration(seconds * float64(time.Second))
	if d >= time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Millisecond)
}

func oneLine(text string) string {
	return strings.NewReplacer("\r\n", " ", "\n", " ").Replace(text)
}

func indent(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ") + "\n"
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/internal/shard"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

// storiesEach is how many stories are told for one invariant. One bug often fails dozens of scenarios.
const storiesEach = 3

var (
	verdictColours = map[reports.Verdict]console.Colour{
		reports.Pass: console.Green, reports.Fail: console.Red, reports.Error: console.Red,
		reports.Inconclusive: console.Yellow, reports.Skip: console.Faint,
	}
	statusColours = []console.Colour{console.Green, console.Red, console.Red, console.Yellow}
)

// terminal prints results as they come.
type terminal struct {
	w     io.Writer
	out   string
	seeds int
	start time.Time
	told  map[string]int
	// results counts each scenario's runs by verdict, so that its seeds fold into one line.
	results map[outcome]int
	shard   shard.Shard
	// due counts each scenario's runs in this shard.
	due map[string]int
}

type outcome struct {
	scenario string
	verdict  reports.Verdict
}

func newTerminal(w io.Writer, out string, seeds int) *terminal {
	return &terminal{w: w, out: out, seeds: seeds, start: time.Now(), told: map[string]int{}, results: map[outcome]int{}}
}

// share says which of the runs are made here.
func (t *terminal) share(s shard.Shard, jobs []conformance.Job) {
	t.shard, t.due = s, map[string]int{}
	for _, job := range jobs {
		t.due[job.Scenario.Name]++
	}
}

// headline says what is tested, where, and how.
func (t *terminal) headline(b *batch, how string) {
	if b.Cluster == onSim && !b.virtual() {
		how += ", in real time"
	}
	if t.shard.Of > 0 {
		how += ", shard " + t.shard.String()
	}
	fmt.Fprintf(t.w, "%s on %s: %s\n", b.operatorName(), b.title(), how)
}

func (t *terminal) begin(b *batch, scenarios int, seed int64) {
	seeds := fmt.Sprintf("seed %d", seed)
	if t.seeds > 1 {
		seeds = fmt.Sprintf("seeds %d to %d", seed, seed+int64(t.seeds)-1)
	}
	t.headline(b, count(scenarios, "scenario")+", "+seeds)
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func (t *terminal) show(run reports.Run) {
	if t.seeds > 1 && t.fold(run) {
		return
	}
	// Warnings come at the end, each once.
	run.Violations, run.Warnings = slices.Clone(run.Violations), nil
	for i, v := range run.Violations {
		if t.told[v.Invariant]++; t.told[v.Invariant] > storiesEach {
			run.Violations[i].Story = nil
		}
	}
	// An operator that cannot start fails every run in the same way.
	if t.told[string(run.Verdict)]++; run.Verdict == reports.Error && t.told[string(run.Verdict)] > storiesEach {
		run.Reason = run.Headline()
	}
	t.print(run)
	if run.Dir == "" || run.Verdict == reports.Pass {
		return
	}
	if page := t.page(run.Dir); page != "" {
		fmt.Fprintf(t.w, "  timeline  %s\n", page)
	}
	fmt.Fprintf(t.w, "  again     seatrial replay %s\n", shellescape.Quote(filepath.Join(t.out, run.Dir)))
}

func (t *terminal) print(run reports.Run) {
	fmt.Fprint(t.w, paint(t.w, verdictColours[run.Verdict], run.String()))
}

// paint colours the first word of each line that is not indented, and the line of a story that is at fault.
func paint(w io.Writer, colour console.Colour, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if label, rest, _ := strings.Cut(line, " "); label != "" {
			lines[i] = console.Paint(w, colour, label) + " " + rest
		} else if strings.HasPrefix(line, "  > ") {
			lines[i] = console.Paint(w, console.Red, line)
		}
	}
	return strings.Join(lines, "\n")
}

// fold reports whether a run needs no lines of its own, and sums up its scenario if it is the last.
func (t *terminal) fold(run reports.Run) bool {
	key := outcome{run.Scenario, run.Verdict}
	t.results[key]++
	sofar := t.results[key]
	if due := t.due[run.Scenario]; run.Verdict == reports.Pass && sofar == due {
		fmt.Fprintf(t.w, "%s    %s  %s\n", console.Paint(t.w, console.Green, "ok"), run.Scenario, count(due, "seed"))
	}
	return run.Verdict == reports.Pass || run.Verdict == reports.Skip && sofar > 1
}

// end sums up a report. unsaved is the error from saving it, and is added to it.
func (t *terminal) end(report *reports.Report, unsaved error) {
	report.AddError(unsaved)
	if len(report.Runs) == 0 {
		return
	}
	fmt.Fprint(t.w, remarks(t.w, report))
	fmt.Fprintf(t.w, "%s in %s%s\n", console.Paint(t.w, statusColours[report.ExitStatus()], report.Summary()),
		time.Since(t.start).Round(100*time.Millisecond), t.see())
}

// remarks are what changes no verdict: the warnings, and the invariants that had no chance to fail.
func remarks(w io.Writer, report *reports.Report) string {
	text := paint(w, console.Yellow, report.Warnings().String())
	// A search keeps only its failures, which say nothing of what the other runs exercised.
	if names := report.NotExercised(); len(names) > 0 && report.Exploration == nil {
		text += "not exercised: " + inert.Text(strings.Join(names, ", ")) + "\n"
	}
	return text
}

// see points to the report's page, if it could be written.
func (t *terminal) see() string {
	if page := t.page(""); page != "" {
		return "; see " + page
	}
	return ""
}

// page is the path of the page in a folder of the report; empty if there is none.
func (t *terminal) page(dir string) string {
	path := filepath.Join(t.out, dir, store.Page)
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return shellescape.Quote(path)
}

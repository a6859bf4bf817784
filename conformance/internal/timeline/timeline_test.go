package timeline

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// failing has a write at fault, and a failure with none.
func failing(t testing.TB) Run {
	s := tracetest.New()
	s.Claims(scenarios.Decommission)
	s.Running(2)
	s.Strike("crashloop", 0)
	s.Heal()
	s.Scale(1)
	s.Operator.Dismiss(1)
	s.Member(1, trace.Leaving)
	s.Operator.Resize(1)
	s.Kubernetes.Terminate(tracetest.Pod(1))
	s.Kubernetes.Delete(tracetest.Pod(1))
	s.Scale(2)
	s.Operator.Resize(2)
	s.SaysReady(false)
	s.Step("settle")
	s.GiveUp(model.Settle, "")

	recorded, _ := s.Trace()
	judgement, err := invariants.Judge(recorded)
	var lines bytes.Buffer
	if err != nil || trace.Write(&lines, recorded) != nil {
		t.Fatal(err)
	}
	run := Run{Trace: recorded, Lines: lines.Bytes(), Violations: judgement.Violations, About: "It shrinks and grows."}
	run.Trace.Header.Cluster = "sim"
	run.Result = reports.Run{Scenario: "regrow", Seed: 1, Verdict: reports.Fail, Clues: []string{"get secrets login: 403"}}
	for _, v := range judgement.Violations {
		run.Result.Violations = append(run.Result.Violations, reports.Violation{
			Invariant: v.Invariant, Reason: v.Reason, Message: v.Message,
		})
	}
	return run
}

func compareWithGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s (-update rewrites it): %v\n%s", path, err, diff)
	}
}

// body is the part of a page that is read without a script.
func body(t *testing.T, run Run) string {
	t.Helper()
	page, err := Page(run)
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "<body>\n")
	text, _, _ = strings.Cut(text, `<p id="loading"`)
	return text
}

func TestGoldenPages(t *testing.T) {
	compareWithGolden(t, "testdata/failing.html", body(t, failing(t)))
	compareWithGolden(t, "testdata/never-began.html",
		body(t, Run{Result: reports.Run{Scenario: "regrow", Verdict: reports.Error, Reason: "no such namespace"}}))
}

func TestThePageOfARunThatAWaiverCutShort(t *testing.T) {
	compareWithGolden(t, "testdata/cut-short.html", body(t, Run{Result: reports.Run{
		Scenario: "regrow", Verdict: reports.Skip, Reason: "2 steps were not played",
		Waived: []reports.Violation{
			{Invariant: "converges", Message: "db-1 never became ready.", Waiver: "slow on CI"},
		},
		Warnings:     []reports.Warning{{Kind: "forbidden", Message: "Its roles refused create events."}},
		NotExercised: []string{"disruption-budget", "no-starvation"},
	}}))
}

func TestGoldenChart(t *testing.T) {
	c := draw(failing(t).Trace, nil)
	var got strings.Builder
	for i, e := range c.Events {
		fmt.Fprintf(&got, "%2d %-7s %-10s %s", i, map[bool]string{true: "-", false: e.Kind}[e.Routine], e.Who, e.What)
		if e.Before != nil {
			fmt.Fprintf(&got, " (after %d)", *e.Before)
		}
		got.WriteString("\n")
	}
	for _, f := range c.Faults {
		fmt.Fprintln(&got, f.Text, f.Armed, *f.Fired, *f.Ended)
	}
	for _, m := range c.Members {
		fmt.Fprintln(&got, m.Pod, m.Phases)
	}
	fmt.Fprintf(&got, "%+v\n", c.Sizes)
	compareWithGolden(t, "testdata/chart.txt", got.String())
}

func TestTextStaysText(t *testing.T) {
	const hostile = "</script></title><stray>\x1b\u202e"
	run := failing(t)
	run.About, run.Result.Scenario, run.Result.Reason, run.Result.Clues = hostile, hostile, hostile, []string{hostile}
	run.Result.Violations[0].Message, run.Result.Violations[0].Waiver = hostile, hostile
	run.Result.NotJudged, run.Log = map[string]string{hostile: hostile}, []Output{{Text: hostile}}
	for _, e := range run.Trace.Events {
		if e.Step != nil {
			e.Step.Text = hostile
		}
	}
	page, err := Page(run)
	if err != nil || bytes.Contains(page, []byte("<stray")) || bytes.ContainsAny(page, "\x1b\u202e") ||
		!bytes.Contains(page, []byte("&lt;stray&gt;\uFFFD\uFFFD")) {
		t.Errorf("%v\n%s", err, body(t, run))
	}
}

func TestDateDoesNotCutInsideASecret(t *testing.T) {
	scrub := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("BEGIN\nkey\nEND"), []byte("REDACTED")) }
	var now time.Duration
	log := operator.Log{Clock: func() time.Duration { now += time.Second; return now }}
	for _, text := range []string{"first\n", "got BEGIN\n", "key\n", "END\n", "BEGIN\nkey\nEND again\n", "last"} {
		fmt.Fprint(&log, text)
	}
	clean, outputs := Date(log.Bytes(), log.Marks(), scrub)
	want := []Output{{Seconds: 1, Text: "first\n"}, {Seconds: 2, Text: "got REDACTED\n"},
		{Seconds: 5, Text: "REDACTED again\n"}, {Seconds: 6, Text: "last"}}
	if diff := cmp.Diff(want, outputs); diff != "" || string(clean) != "first\ngot REDACTED\nREDACTED again\nlast" {
		t.Errorf("%q\n%s", clean, diff)
	}
}

func BenchmarkPage(b *testing.B) {
	run := failing(b)
	for b.Loop() {
		if _, err := Page(run); err != nil {
			b.Fatal(err)
		}
	}
}

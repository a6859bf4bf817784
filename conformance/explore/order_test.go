package explore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

func catalog(t *testing.T) []*scenarios.Scenario {
	t.Helper()
	all, err := scenarios.Catalog()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (p *pretend) count(part string) (n int) {
	for _, steps := range p.played {
		if strings.Contains(steps, part) {
			n++
		}
	}
	return n
}

func TestTheSecondRunHasAFaultOnAnyClock(t *testing.T) {
	for _, realTime := range []bool{false, true} {
		for _, parallel := range []int{1, 32} {
			p := pretend{realTime: realTime, parallel: parallel}
			report, _ := p.explore(t, Options{Scenarios: catalog(t), Random: true, Runs: 2})
			if p.count("crash-operator") != 1 || report.ExitStatus() != 0 {
				t.Errorf("real time %t, %d at once: status %d after %q", realTime, parallel, report.ExitStatus(), p.played)
			}
		}
	}
}

func TestASearchThatInjectedNothingDoesNotPass(t *testing.T) {
	report, _ := new(pretend).explore(t, Options{Scenarios: catalog(t), Runs: 1})
	if summary := report.Exploration.Summary(1); report.ExitStatus() != 3 || !strings.Contains(summary, "no fault") {
		t.Errorf("status %d: %s", report.ExitStatus(), summary)
	}
}

func TestEachDistinctWriteOfEachChangeGetsItsCrashAndItsErrorEarly(t *testing.T) {
	var p pretend
	p.explore(t, Options{Scenarios: catalog(t), Random: true, Runs: 250})
	for _, change := range []string{"create", "scale: 5", "scale: 3", "upgrade: next", "change: grow-volume", "delete"} {
		for _, fault := range []string{
			"crash-operator: {afterWrites: 1}", "crash-operator: {afterWrites: 3}",
			"api-error: {verb: create, resource: services, times: 1}",
			"api-error: {verb: update, resource: statefulsets, times: 1}",
		} {
			if steps := fmt.Sprint(fault, "; ", change); p.count(steps) == 0 {
				t.Errorf("never played: %s", steps)
			}
		}
	}
}

func TestLittleIsSpentOnAKnownFailure(t *testing.T) {
	o := Options{Random: true, Runs: 400}
	const change = "upgrade: next"
	var sound pretend
	sound.explore(t, o)
	waives := pretend{judge: func(job conformance.Job) reports.Run {
		run := failsOn(map[string][]string{"converges": {"upgrade next"}})(job)
		return reports.Run{Verdict: reports.Pass, Waived: run.Violations}
	}}
	report, _ := waives.explore(t, o)
	if n := waives.count(change); n > sound.count(change)/3 || report.Exploration.Waived != n {
		t.Errorf("%d runs, %d of them waived, against %d", n, report.Exploration.Waived, sound.count(change))
	}
	fails := pretend{judge: failsOn(map[string][]string{"converges": {"upgrade next"}})}
	report, _ = fails.explore(t, o)
	if n := report.Exploration.Findings[0].Failures; n > sound.count(change)/3 {
		t.Errorf("%d runs failed, against %d", n, sound.count(change))
	}
}

func TestAWaiverCoversTheSameFailureBehindTheSameSteps(t *testing.T) {
	base := parse(t, "create: 3; settle; scale: 4")
	for trigger, findings := range map[string]int{"grow": 0, "create": 1} {
		p := pretend{judge: func(job conformance.Job) reports.Run {
			if !finding.IsSubsequence([]string{trigger}, probe.Labels(job.Scenario.Steps)) {
				return reports.Run{Verdict: reports.Pass}
			}
			violations := []reports.Violation{{Invariant: "truthful-status", Reason: "overstated"}}
			if job.Scenario.Name == base.Name {
				return reports.Run{Verdict: reports.Pass, Waived: violations}
			}
			return reports.Run{Verdict: reports.Fail, Violations: violations}
		}}
		report, _ := p.explore(t, Options{Scenarios: []*scenarios.Scenario{base}, Random: true, Runs: 60})
		if got := report.Exploration.Findings; len(got) != findings {
			t.Errorf("a failure after each %s: %+v", trigger, got)
		}
		if !slices.Contains(p.played, "create: 3; settle; crash-operator: {afterWrites: 1}; scale: 4") {
			t.Errorf("the waived scenario was not searched: %q", p.played)
		}
	}
}

func TestEachKindOfChangeIsPlayedAmongTheFirstRuns(t *testing.T) {
	var p pretend
	p.explore(t, Options{Scenarios: catalog(t), Random: true, Runs: 30})
	for _, change := range []string{"upgrade: next", "delete: background", "delete: foreground"} {
		if !slices.Contains(p.played, "create: 3; settle; "+change) {
			t.Errorf("%s is not among %q", change, p.played)
		}
	}
}

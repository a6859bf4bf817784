package explore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/internal/shard"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

func parse(t *testing.T, steps string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("f", []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: mine\nsteps:\n- "+strings.ReplaceAll(steps, "; ", "\n- ")))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// pretend stands in for an operator: it answers each change with the same requests, and judges a run by its steps.
type pretend struct {
	judge  func(conformance.Job) reports.Run
	mu     sync.Mutex
	played []string
}

func (p *pretend) run(_ context.Context, job conformance.Job, detail Detail) (reports.Run, Digest) {
	// Runs end out of order.
	time.Sleep(time.Duration(rand.IntN(100)) * time.Microsecond)
	p.mu.Lock()
	p.played = append(p.played, strings.Join(texts(job.Scenario.Steps), "; "))
	p.mu.Unlock()
	run := reports.Run{Verdict: reports.Pass}
	if p.judge != nil {
		run = p.judge(job)
	}
	run.Scenario, run.Seed = job.Scenario.Name, job.Seed
	if run.Verdict == reports.Fail || run.Verdict == reports.Error {
		run.Dir = fmt.Sprintf("runs/%s-%d", run.Scenario, run.Seed)
		if err := atomicfile.Write(filepath.Join(job.Out, run.Dir, "scenario.yaml"), job.Scenario.YAML()); err != nil {
			panic(err)
		}
	}
	digest := Digest{States: combinations(job.Scenario.Steps)}
	for i, step := range job.Scenario.Steps {
		if step.ChangesSpec() && detail == Acts {
			digest.Acts = append(digest.Acts,
				Act{Step: i, Verb: "get", Resource: "pods", Object: "db-0"}, Act{Step: i, Verb: "get", Resource: "pods", Object: "db-0"},
				Act{Step: i, Verb: "create", Resource: "services", Object: "db-0", Landed: true},
				Act{Step: i, Verb: "create", Resource: "services", Object: "db-1", Landed: true},
				Act{Step: i, Verb: "update", Resource: "statefulsets", Object: "db", Landed: true},
				Act{Step: i, Verb: "update", Resource: "statefulsets", Object: "db", Landed: true, Idle: true})
		}
	}
	return run, digest
}

func (p *pretend) explore(t *testing.T, o Options) (report *reports.Report, out string) {
	t.Helper()
	o.Run, o.Out, o.Seed, o.Virtual, o.Overtime = p.run, t.TempDir(), 1, true, time.Hour
	o.Parallel, o.Generator = max(o.Parallel, 2), generate.Generator{Features: scenarios.Features()}
	o.Suits, o.Alone = func(*scenarios.Scenario) bool { return true }, func(*scenarios.Scenario) bool { return false }
	report = &reports.Report{}
	if err := New(o).Explore(t.Context(), report); err != nil {
		t.Fatal(err)
	}
	return report, o.Out
}

// failsOn violates an invariant in each scenario that has some kinds of step in that order.
func failsOn(triggers map[string][]string) func(conformance.Job) reports.Run {
	return func(job conformance.Job) reports.Run {
		run := reports.Run{Verdict: reports.Pass}
		for _, invariant := range []string{"converges", "no-leftovers", "one-cluster"} {
			if trigger := triggers[invariant]; trigger != nil && isSubsequence(trigger, labels(job.Scenario.Steps)) {
				run.Verdict, run.Violations = reports.Fail, append(run.Violations, reports.Violation{Invariant: invariant, Message: "It is wrong."})
			}
		}
		return run
	}
}

func TestASearchKeepsTheWarningsOfRunsThatPass(t *testing.T) {
	p := pretend{judge: func(conformance.Job) reports.Run {
		return reports.Run{Verdict: reports.Pass, Warnings: []reports.Warning{{Kind: "forbidden", Message: "It was refused."}}}
	}}
	report, _ := p.explore(t, Options{Random: true, Runs: 20})
	if got := report.Warnings(); len(got) != 1 || got[0].Runs != 20 || len(got[0].Messages) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestASearchRepeatsHoweverManyRunsGoAtOnce(t *testing.T) {
	var few, many pretend
	few.explore(t, Options{Random: true, Runs: 300})
	many.explore(t, Options{Random: true, Runs: 300, Parallel: 8})
	slices.Sort(few.played)
	slices.Sort(many.played)
	if diff := cmp.Diff(few.played, many.played); diff != "" || len(few.played) != 300 {
		t.Errorf("%d runs: %s", len(few.played), diff)
	}
}

func TestShardsTryBetweenThemWhatTheWholeDoes(t *testing.T) {
	o := Options{Scenarios: []*scenarios.Scenario{parse(t, "create: 1")}}
	var whole, parts pretend
	report, _ := whole.explore(t, o)
	explored := 0
	for index := 1; index <= 3; index++ {
		o.Shard = shard.Shard{Index: index, Of: 3}
		part, _ := parts.explore(t, o)
		if explored += part.Explored; part.Explored < report.Explored/5 {
			t.Errorf("shard %d has only %d of %d runs", index, part.Explored, report.Explored)
		}
	}
	// Each shard plays the undisturbed run.
	want := append(slices.Clone(whole.played), whole.played[0], whole.played[0])
	slices.Sort(want)
	slices.Sort(parts.played)
	if diff := cmp.Diff(want, parts.played); diff != "" || explored != report.Explored {
		t.Errorf("%d runs against %d: %s", explored, report.Explored, diff)
	}
	for _, c := range report.Exploration.Coverage {
		if c.Left != 0 {
			t.Errorf("something is left: %+v", c)
		}
	}
}

func TestDistinctPointsComeBeforeRepeatsAndEquivalentOnesNever(t *testing.T) {
	base := parse(t, "create: 3")
	s := newSystematic(&Options{Scenarios: []*scenarios.Scenario{base}, Suits: func(*scenarios.Scenario) bool { return true }})
	defer s.stop()
	first := s.undisturbed()
	first.run, first.digest = new(pretend).run(t.Context(), conformance.Job{Scenario: base}, Acts)
	s.learn(first)
	var got []string
	for _, p := range s.queue {
		if p.kind == crash || p.kind == refusedWrite || p.kind == refusedRead {
			got = append(got, p.before[0].String())
		}
	}
	want := []string{
		"crash-operator: {afterWrites: 1}", "api-error: {verb: create, resource: services, times: 1}", "crash-operator: {afterWrites: 3}",
		"api-error: {verb: get, resource: pods, times: 1}", "api-error: {verb: update, resource: statefulsets, times: 1}",
		"crash-operator: {afterWrites: 2}",
		"api-error: {verb: create, resource: services, after: 1, times: 1}", "api-error: {verb: update, resource: statefulsets, after: 1, times: 1}",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFailuresAreShrunkAndGroupedByCause(t *testing.T) {
	p := pretend{judge: failsOn(map[string][]string{
		"no-leftovers": {"shrink"}, "converges": {"shrink", "kill-pod"}, "one-cluster": {"crashloop", "grow"},
	})}
	report, out := p.explore(t, Options{Random: true, Runs: 300})
	var got []string
	for _, finding := range report.Exploration.Findings {
		for _, example := range finding.Examples {
			s, err := scenarios.Load(filepath.Join(out, example.Dir, "scenario.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprint(finding.Invariants, labels(s.Steps), example.Repeats))
		}
	}
	want := []string{
		"[no-leftovers converges] [create shrink] {1 1}", "[no-leftovers converges] [create shrink kill-pod] {1 1}",
		"[one-cluster] [create crashloop grow] {1 1}",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	kept, _ := os.ReadDir(filepath.Join(out, "runs"))
	if all, _ := os.ReadDir(out); len(all) != 1 || len(kept) != len(report.Runs) || report.Explored != 300 {
		t.Errorf("%d runs left %v and %v", report.Explored, all, kept)
	}
}

func TestAnExpectationKeepsTheStepsThatItRestsOn(t *testing.T) {
	base := parse(t, "create: 3; settle; scale: 4; settle; expect: wanted == 4")
	p := pretend{judge: func(job conformance.Job) reports.Run {
		if steps := labels(job.Scenario.Steps); slices.Contains(steps, "expect") && (slices.Contains(steps, "crash-operator") || !slices.Contains(steps, "grow")) {
			return reports.Run{Verdict: reports.Fail, Violations: []reports.Violation{{Invariant: "expectation"}}}
		}
		return reports.Run{Verdict: reports.Pass}
	}}
	report, _ := p.explore(t, Options{Scenarios: []*scenarios.Scenario{base}, First: Any})
	if steps := report.Exploration.Findings[0].Examples[0].Steps; steps != len(base.Steps)+1 {
		t.Errorf("the example has %d steps", steps)
	}
}

func TestErrors(t *testing.T) {
	breaksOn := func(name, reason string) *pretend {
		return &pretend{judge: func(job conformance.Job) reports.Run {
			if slices.Contains(labels(job.Scenario.Steps), name) {
				return reports.Run{Verdict: reports.Error, Reason: fmt.Sprintf("%s after %d", reason, job.Seed)}
			}
			return reports.Run{Verdict: reports.Pass}
		}}
	}
	o := Options{Random: true, Runs: 200}
	if report, _ := breaksOn("kill-pod", "the run hung").explore(t, o); report.Explored != 200 || len(report.Runs) != 1 || report.ExitStatus() != 2 {
		t.Errorf("a hang must be reported once, and not end the search: %+v", report)
	}
	if report, _ := breaksOn("create", "the operator exited").explore(t, o); report.Explored > 50 || report.ExitStatus() != 2 {
		t.Errorf("an operator that never starts must end the search: %+v", report)
	}
	if report, _ := breaksOn("kill-pod", "the API server refused").explore(t, o); report.Exploration.Inconclusive == 0 || report.ExitStatus() != 0 {
		t.Errorf("a generated step that is refused must be inconclusive: %+v", report)
	}
}

func TestDifferentWritesAtFaultAreDifferentFindings(t *testing.T) {
	blames := func(steps, write string) Case {
		story := []reports.Line{{Who: "operator", What: write, AtFault: true}}
		return Case{Steps: parse(t, steps).Steps, Run: reports.Run{Violations: []reports.Violation{{Invariant: "no-unrequested-destruction", Story: story}}}}
	}
	findings, kept := Group([]Case{
		blames("create: 2; scale: 1", "delete Pilot db-0"), blames("create: 3; settle; upgrade: next", "delete Pilot db-2"),
		blames("create: 2; scale: 1; kill-pod: {member: 0}", "delete PersistentVolumeClaim data-db-0"),
	})
	if len(findings) != 2 || len(kept) != 2 {
		t.Errorf("got %+v", findings)
	}
}

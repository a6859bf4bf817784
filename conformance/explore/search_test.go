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
	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/internal/shard"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

func parse(t *testing.T, steps string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("f", []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: mine\nsteps:\n- "+
		strings.ReplaceAll(steps, "; ", "\n- ")))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// pretend stands in for an operator: it answers each change with the same requests, and judges a run by its steps.
type pretend struct {
	parallel int
	judge    func(conformance.Job) reports.Run
	realTime bool
	mu       sync.Mutex
	played   []string
}

func (p *pretend) run(_ context.Context, job conformance.Job) reports.Run {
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
	digest := job.Taps.Digest
	digest.States = combinations(job.Scenario.Steps)
	for i, step := range job.Scenario.Steps {
		digest.Injected = digest.Injected || step.Traits().Class == scenarios.Disturbance
		if step.ChangesSpec() && digest.Detail == probe.Acts {
			digest.Acts = append(digest.Acts,
				probe.Act{Step: i, Verb: "get", Resource: "pods", Object: "db-0"},
				probe.Act{Step: i, Verb: "get", Resource: "pods", Object: "db-0"},
				probe.Act{Step: i, Verb: "create", Resource: "services", Object: "db-0", Landed: true},
				probe.Act{Step: i, Verb: "create", Resource: "services", Object: "db-1", Landed: true},
				probe.Act{Step: i, Verb: "update", Resource: "statefulsets", Object: "db", Landed: true},
				probe.Act{Step: i, Verb: "update", Resource: "statefulsets", Object: "db", Landed: true, Idle: true})
		}
	}
	return run
}

func (p *pretend) explore(t *testing.T, o Options) (report *reports.Report, out string) {
	t.Helper()
	o.Out, o.Seed, o.Overtime = t.TempDir(), 1, time.Hour
	c := config{Options: o, execute: p.run, fit: shared, virtual: !p.realTime, parallel: max(p.parallel, 1)}
	// The tests count on how often a step is drawn, which each further feature would change.
	c.generator.Features = []scenarios.Feature{
		scenarios.ScaleIn, scenarios.Decommission, scenarios.CancelsScaleUp, scenarios.HasMemberObject,
		scenarios.MemberCalls, scenarios.JoinMarker, scenarios.RollingUpdate, scenarios.Rollback, scenarios.VolumeResize,
		scenarios.RepairsChildren, scenarios.Machines, scenarios.RemoteTeardown, scenarios.SelfProtection,
	}
	report = &reports.Report{}
	if err := newSearch(c).Explore(t.Context(), report); err != nil {
		t.Fatal(err)
	}
	return report, o.Out
}

func shared(*scenarios.Scenario) conformance.Fit { return conformance.Shared }

// failsOn violates an invariant in each scenario that has some kinds of step in that order.
func failsOn(triggers map[string][]string) func(conformance.Job) reports.Run {
	return func(job conformance.Job) reports.Run {
		run := reports.Run{Verdict: reports.Pass}
		for _, invariant := range []string{"converges", "no-leftovers", "one-cluster"} {
			if trigger := triggers[invariant]; trigger != nil &&
				finding.IsSubsequence(trigger, probe.Labels(job.Scenario.Steps)) {
				run.Verdict, run.Violations = reports.Fail,
					append(run.Violations, reports.Violation{Invariant: invariant, Message: "It is wrong."})
			}
		}
		return run
	}
}

func TestASearchKeepsTheWarningsOfRunsThatPass(t *testing.T) {
	p := pretend{judge: func(conformance.Job) reports.Run {
		return reports.Run{
			Verdict: reports.Pass, Warnings: []reports.Warning{{Kind: "forbidden", Message: "It was refused."}},
		}
	}}
	report, _ := p.explore(t, Options{Random: true, Runs: 20})
	if got := report.Warnings(); len(got) != 1 || got[0].Runs != 20 || len(got[0].Messages) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestASearchRepeatsHoweverManyRunsGoAtOnce(t *testing.T) {
	var few, many = pretend{}, pretend{parallel: 8}
	few.explore(t, Options{Random: true, Runs: 300})
	many.explore(t, Options{Random: true, Runs: 300})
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
	want := append(slices.Clone(whole.played), "create: 1", "create: 1")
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
	s := newSystematic(&config{Options: Options{Scenarios: []*scenarios.Scenario{base}}, fit: shared})
	defer s.stop()
	first := s.nextUndisturbed(nil)
	first.run = new(pretend).run(t.Context(), conformance.Job{Scenario: base, Taps: probe.Taps{Digest: &first.digest}})
	s.learn(first)
	var got []string
	for _, p := range slices.Concat(s.writes, s.others) {
		if p.kind == crash || p.kind == refusedWrite || p.kind == refusedRead {
			got = append(got, p.before[0].String())
		}
	}
	want := []string{
		"crash-operator: {afterWrites: 1}", "crash-operator: {afterWrites: 2}",
		"api-error: {verb: create, resource: services, times: 1}", "crash-operator: {afterWrites: 3}",
		"api-error: {verb: update, resource: statefulsets, times: 1}", "api-error: {verb: get, resource: pods, times: 1}",
		"api-error: {verb: create, resource: services, after: 1, times: 1}",
		"api-error: {verb: update, resource: statefulsets, after: 1, times: 1}",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFailuresAreShrunkAndGroupedByCause(t *testing.T) {
	p := pretend{judge: failsOn(map[string][]string{
		"no-leftovers": {"shrink"}, "converges": {"shrink", "grow"}, "one-cluster": {"crashloop", "grow"},
	})}
	report, out := p.explore(t, Options{Random: true, Runs: 600})
	var got []string
	for _, found := range report.Exploration.Findings {
		for _, example := range found.Examples {
			s, err := scenarios.Load(filepath.Join(out, example.Dir, "scenario.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprint(found.Invariants, probe.Labels(s.Steps), example.Repeats))
		}
	}
	want := []string{
		"[no-leftovers converges] [create shrink] {1 1}", "[no-leftovers converges] [create shrink grow] {1 1}",
		"[one-cluster] [create crashloop grow] {1 1}",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	kept, _ := os.ReadDir(filepath.Join(out, "runs"))
	if all, _ := os.ReadDir(out); len(all) != 1 || len(kept) != len(report.Runs) || report.Explored != 600 {
		t.Errorf("%d runs left %v and %v", report.Explored, all, kept)
	}
}

func TestAnExpectationKeepsTheStepsThatItRestsOn(t *testing.T) {
	base := parse(t, "create: 3; settle; scale: 4; settle; expect: wanted == 4")
	p := pretend{judge: func(job conformance.Job) reports.Run {
		if steps := probe.Labels(job.Scenario.Steps); slices.Contains(steps, "expect") &&
			(slices.Contains(steps, "crash-operator") || !slices.Contains(steps, "grow")) {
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
	breaksOn := func(name string, code reports.ErrorCode) *pretend {
		return &pretend{judge: func(job conformance.Job) reports.Run {
			if slices.Contains(probe.Labels(job.Scenario.Steps), name) {
				return reports.Run{
					Verdict: reports.Error, Error: reports.RunError{Code: code, Message: fmt.Sprint("after ", job.Seed)},
				}
			}
			return reports.Run{Verdict: reports.Pass}
		}}
	}
	o := Options{Random: true, Runs: 200}
	if report, _ := breaksOn("kill-pod", reports.Hung).explore(t, o); report.Explored != 200 || len(report.Runs) != 1 ||
		report.ExitStatus() != 2 {
		t.Errorf("a hang must be reported once, and not end the search: %+v", report)
	}
	if report, _ := breaksOn("create", reports.OtherError).explore(t, o); report.Explored > 50 ||
		report.ExitStatus() != 2 {
		t.Errorf("an operator that never starts must end the search: %+v", report)
	}
	for _, code := range []reports.ErrorCode{reports.StepRefused, reports.NotSimulated} {
		if report, _ := breaksOn("kill-pod", code).explore(t, o); report.Exploration.Inconclusive == 0 ||
			report.ExitStatus() != 0 {
			t.Errorf("%s in a generated scenario must be inconclusive: %+v", code, report)
		}
	}
}

func TestFailuresAreToldApartByTypedCauses(t *testing.T) {
	one := func(steps string, v reports.Violation) finding.Case {
		return finding.Case{Steps: parse(t, steps).Steps, Run: reports.Run{Violations: []reports.Violation{v}}}
	}
	blames := func(verb, kind string) reports.Violation {
		return reports.Violation{Invariant: "i", Cause: reports.Cause{Verb: verb, Kind: kind}}
	}
	never := func(reason, message string) reports.Violation {
		return reports.Violation{Invariant: "i", Reason: reason, Message: message}
	}
	for name, c := range map[string]struct {
		a, b reports.Violation
		want int
	}{
		"one kind of write":        {blames("delete", "Pilot"), blames("delete", "Pilot"), 1},
		"two kinds of write":       {blames("delete", "Pilot"), blames("delete", "PersistentVolumeClaim"), 2},
		"one panic":                {blames("crash", "index 3 out of range"), blames("crash", "index 4 out of range"), 1},
		"two panics":               {blames("crash", "nil map"), blames("crash", "index 4 out of range"), 2},
		"one reason, in two words": {never("wrong-size", "Too few."), never("wrong-size", "Too many."), 1},
		"two reasons, in one word": {never("wrong-size", "Wrong."), never("finalizer", "Wrong."), 2},
		"one message of format 1":  {never("", "db-1 is there."), never("", "db-2 is there."), 1},
		"two messages of format 1": {never("", "db-1 is there."), never("", "db-1 is gone."), 2},
	} {
		findings, _ := finding.Group([]finding.Case{one("create: 2; scale: 1", c.a), one("create: 3; upgrade: next", c.b)})
		if len(findings) != c.want {
			t.Errorf("%s: got %+v", name, findings)
		}
	}
	findings, _ := finding.Group([]finding.Case{
		one("create: 2; scale: 1", blames("delete", "Pilot")),
		one("create: 2; scale: 1; kill-pod: {member: 0}", blames("delete", "PersistentVolumeClaim")),
	})
	if len(findings) != 2 {
		t.Errorf("a shared trigger hid another write at fault: %+v", findings)
	}
	remakes := func(kind string) reports.Violation {
		return reports.Violation{Invariant: "i", Reason: "child-remade", Cause: reports.Cause{Verb: "create", Kind: kind}}
	}
	findings, _ = finding.Group([]finding.Case{
		one("create: 2; delete: foreground", remakes("Service")), one("create: 1; delete: foreground", remakes("Secret")),
	})
	if len(findings) != 1 || len(findings[0].Examples) != 2 {
		t.Errorf("one fault needs one finding, with an example for each kind of child: %+v", findings)
	}
}

func TestOneFindingHidesNoOther(t *testing.T) {
	one := func(steps, invariant, reason string) finding.Case {
		return finding.Case{Steps: parse(t, steps).Steps,
			Run: reports.Run{Violations: []reports.Violation{{Invariant: invariant, Reason: reason}}}}
	}
	findings, _ := finding.Group([]finding.Case{
		one("create: 2; hold: {member: 1, at: pending}", "truthful-status", "said-ready"),
		one("create: 2; scale: 1", "hands-over", "scaled-away"),
	})
	if len(findings) != 2 {
		t.Errorf("the creation was taken for a shared cause: %+v", findings)
	}
	findings, kept := finding.Group([]finding.Case{
		one("create: 2; scale: 1", "converges", "wrong-size"),
		one("create: 3; settle; scale: 1", "converges", "wrong-size"),
		one("create: 2; scale: 1; scale: 2", "converges", "member-left"),
	})
	if len(findings) != 1 || len(kept) != 2 || kept[1].Run.Violations[0].Reason != "member-left" {
		t.Errorf("each symptom needs one example: %+v", kept)
	}
}

package conformance

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// Suite is an operator and the scenarios to put it through, in the simulator.
type Suite struct {
	// Target is the path of the target file.
	Target string
	// Operator, if set, is run in place of the target's program.
	Operator Operator
	// Protocols has the Go code for each port that the target lists under members.coded.
	Protocols map[int]member.Protocol
	// Clock is by default the virtual one, unless the target's command is an ordinary program.
	Clock reports.Clock
	// Scenarios are names from the catalog, and paths of files. With none, the whole catalog is run.
	Scenarios []string
	// Seeds is how many orders of events to try for each scenario, from seed 1 up; 0 is 1.
	Seeds int
	// Out is a folder for the trace and the operator's log of each run that does not pass.
	Out string
}

// Test runs a subtest for each scenario. One that does not pass fails with its story, and one that the target lacks a
// feature for is skipped.
// The warnings of all scenarios are logged once, at the end.
func Test(t *testing.T, suite Suite) {
	t.Helper()
	cases, err := suite.Cases()
	if err != nil {
		t.Fatal(err)
	}
	var warnings reports.Warnings
	for _, c := range cases {
		t.Run(c.Scenario.Name, func(t *testing.T) {
			t.Helper()
			result := c.Run(t.Context(), t)
			warnings.Add(result)
			result.Warnings = nil
			switch {
			case result.Verdict == reports.Pass:
				if len(result.Waived) > 0 {
					t.Log("\n" + c.Explain(result))
				}
			case result.CutShort():
				t.Skip("\n" + c.Explain(result))
			case result.Verdict == reports.Skip:
				t.Skip(result.Reason)
			default:
				t.Error("\n" + c.Explain(result))
			}
		})
	}
	if len(warnings) > 0 {
		t.Log("\n" + warnings.String())
	}
}

// Case is one scenario of a Suite, for those who check results themselves.
type Case struct {
	Scenario *scenarios.Scenario
	suite    Suite
	runner   *Runner
}

// Cases reads the suite's files, builds its operator if need be, and returns a Case for each scenario.
func (s Suite) Cases() ([]Case, error) {
	if s.Target == "" || s.Seeds < 0 {
		return nil, errors.New("a Suite needs the path of a Target, and Seeds must not be negative")
	}
	t, targetErr := target.Load(s.Target)
	load := scenarios.Load
	if targetErr == nil {
		load = t.LoadScenario
	}
	chosen, err := scenarios.Choose(s.Scenarios, load)
	if err := errors.Join(targetErr, err); err != nil {
		return nil, err
	}
	t.Members.Protocols = s.Protocols
	if s.Operator == nil && !t.Operator.CanStart() {
		return nil, fmt.Errorf("%s:1: the target needs operator.command or operator.build, or the Suite an Operator",
			s.Target)
	}
	if s.Clock, err = ChooseClock(s.Clock, t, s.Operator); err == nil && s.Operator == nil {
		t, err = Build(context.Background(), t, BuildOptions{Clock: s.Clock})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Target, err)
	}
	cluster, err := memory.NewFor(kube.DefaultVersion, t.Manifests.ClusterWide)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Target, err)
	}
	runner, err := NewRunner(Options{Target: t, Cluster: cluster, Operator: s.Operator})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Target, err)
	}
	cases := make([]Case, len(chosen))
	for i, scenario := range chosen {
		cases[i] = Case{Scenario: scenario, suite: s, runner: runner}
	}
	return cases, nil
}

// Run plays the scenario with each seed. It returns the first run that does not pass, or else the last, with the
// warnings of all. A run that a waiver cut short is returned only if no other seed does worse.
// ctx ends a run in real time. t is used as by Runner.Simulate, and is never failed.
func (c Case) Run(ctx context.Context, t *testing.T) (result reports.Run) {
	var options ExecutorOptions
	if c.suite.Clock == reports.VirtualClock {
		options.T = t
	}
	executor := NewExecutor(c.runner, options)
	var warnings []reports.Warning
	for seed := range int64(max(1, c.suite.Seeds)) {
		job := Job{Scenario: c.Scenario, Seed: seed + 1, Out: c.suite.Out, Keep: KeepNotPassed}
		if t != nil {
			job.goTest = t.Name()
		}
		run := executor.execute(ctx, nil, job)
		for _, warning := range run.Warnings {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		if run.Verdict != reports.Pass && !run.CutShort() {
			result = run
			break
		}
		if !result.CutShort() {
			result = run
		}
	}
	result.Warnings = warnings
	return result
}

// Explain is the story of a result, as the command line tells it, with its seed and the place of its files.
func (c Case) Explain(result reports.Run) string {
	text := fmt.Sprintf("%s  seed   %d", result, result.Seed)
	if result.Dir != "" {
		text += "\n  files  " + filepath.Join(c.suite.Out, result.Dir)
	}
	return text
}

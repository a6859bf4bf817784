package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

// confirmations is how often each example is played. In real time a race may need more than one try.
const confirmations = 3

// confirm plays a search's examples on envtest. Those runs get a report of their own, in the folder confirm.
// kubernetes is the flag of the search; with none, sim and envtest have the same default.
func confirm(cmd *cobra.Command, s subject, kubernetes string, report *reports.Report, out string) error {
	folder := filepath.Join(out, "confirm")
	b, err := newBatch(cmd, batchFlags{
		subject: s, clusterFlags: clusterFlags{Cluster: onEnvtest, Kubernetes: kubernetes}, out: folder,
	})
	if err == nil {
		err = b.build()
	}
	if err != nil {
		return fmt.Errorf("--confirm: %w", err)
	}
	var jobs []conformance.Job
	for _, run := range report.Runs {
		if run.Verdict != reports.Fail {
			continue
		}
		scenario, err := scenarios.Load(filepath.Join(out, run.Dir, store.Scenario))
		if err != nil {
			return fmt.Errorf("--confirm: %w", err)
		}
		for i := range int64(confirmations) {
			jobs = append(jobs, conformance.Job{Scenario: scenario, Seed: 1 + i, Out: folder})
		}
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "confirming on %s: %s\n", b.title(), count(len(jobs), "run"))
	played := b.run(jobs, func(reports.Run) {})

	for _, finding := range report.Exploration.Findings {
		for i, example := range finding.Examples {
			found := slices.IndexFunc(report.Runs, func(run reports.Run) bool { return run.Dir == example.Dir })
			finding.Examples[i].Confirmed = repeatsOf(report.Runs[found], played.Runs)
		}
	}
	if played.Error != "" {
		err = errors.New("--confirm: " + played.Error)
	}
	return errors.Join(err, played.Save(folder))
}

// repeatsOf counts the runs that came to a verdict on a failure's scenario, and those that violated one of its
// invariants.
func repeatsOf(failure reports.Run, runs []reports.Run) *reports.Repeats {
	var repeats reports.Repeats
	for _, run := range runs {
		if run.Scenario != failure.Scenario || run.Verdict == reports.Skip || run.Verdict == reports.Error {
			continue
		}
		repeats.Tried++
		if slices.ContainsFunc(failure.Violations, func(v reports.Violation) bool { return run.Violates(v.Invariant) }) {
			repeats.CameBack++
		}
	}
	return &repeats
}

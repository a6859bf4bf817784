package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/trial"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// firstScenario is what a new target must pass before any other is worth running.
const firstScenario = "scale-up"

// tryDraft saves the draft however far the trial gets, and exits as a run of the first scenario would.
func tryDraft(cmd *cobra.Command, draft *scaffold.Draft, file string) error {
	scratch, err := os.MkdirTemp("", "seatrial-try-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	first, err := scenarios.Choose([]string{firstScenario}, scenarios.Load)
	if err != nil {
		return err
	}
	w, p := cmd.OutOrStdout(), &draftPlayer{cmd: cmd, scratch: scratch}
	fmt.Fprintf(w, "trying %s on sim, in virtual time\n", inert.Text(draft.Build))
	var outcome trial.Outcome
	if err = trial.Correct(draft, p.play,
		func(finding string) { fmt.Fprintln(w, "seen ", inert.Text(finding)) }); err == nil {
		outcome, err = p.play(draft, first[0])
	}
	if err != nil {
		draft.Seen.Tried, draft.Missing = false, nil
		return errors.Join(err, saveDraft(cmd, draft, file))
	}
	if err := saveDraft(cmd, draft, file); err != nil {
		return err
	}
	run := outcome.Run
	run.Reason, run.Warnings = run.Headline(), nil
	fmt.Fprint(w, paint(w, verdictColours[run.Verdict], run.String()))
	if run.Verdict == reports.Pass {
		sayWhatIsNext(cmd, draft, "run"+targetFlag(file), "explore"+targetFlag(file))
	} else {
		sayWhatIsNext(cmd, draft, "run "+firstScenario+targetFlag(file))
	}
	return exitWith(cmd, &reports.Report{Runs: []reports.Run{run}})
}

// draftPlayer makes runs with drafts of one operator, which it builds once.
type draftPlayer struct {
	cmd     *cobra.Command
	scratch string
	program string
}

func (p *draftPlayer) play(draft *scaffold.Draft, s *scenarios.Scenario) (o trial.Outcome, err error) {
	dir, err := os.MkdirTemp(p.scratch, "")
	if err != nil {
		return o, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, targetFile)
	if _, err := draft.Save(file); err != nil {
		return o, err
	}
	b, err := newBatch(p.cmd, batchFlags{
		subject: subject{Target: file}, clusterFlags: clusterFlags{Cluster: onSim}, clock: reports.VirtualClock,
		parallel: 1, out: dir,
	})
	if err != nil {
		o.Run = reports.Run{Scenario: s.Name, Verdict: reports.Error, Reason: err.Error()}
		return o, nil
	}
	if p.program == "" {
		b.Target = draft.Build // errors name this, since the draft's file is not the user's
		if err := b.build(); err != nil {
			return o, err
		}
		p.program = b.target.Operator.Command[0]
	}
	b.target = b.target.WithCommand(slices.Concat([]string{p.program}, draft.Args))
	report := b.run([]conformance.Job{{Scenario: s, Seed: 1, Out: dir}}, func(reports.Run) {})
	if report.Error != "" || len(report.Runs) == 0 {
		return o, errors.New(report.Error)
	}
	o.Run = report.Runs[0]
	// A run that could not begin has no files.
	o.Trace, _ = trace.Load(filepath.Join(dir, o.Run.Dir, store.Trace))
	log, _ := os.ReadFile(filepath.Join(dir, o.Run.Dir, store.Log))
	o.Log = string(log)
	return o, nil
}

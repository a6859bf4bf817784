package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/internal/shard"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

// maxRuns keeps a slip in --seeds from exhausting memory.
const maxRuns = 1_000_000

type runFlags struct {
	batchFlags
	seed  int64
	seeds int
	shard shard.Shard
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [NAME or FILE]...",
		Short: "Run scenarios; with none, the whole catalog",
		Example: `  seatrial run
  seatrial run reverse-scale-down --bug keep-decommissioned-member
  seatrial run --target orders.yaml --cluster envtest my-scenario.yaml`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.addFlags(flags, "the report and the files of each run")
	flags.Int64Var(&f.seed, "seed", 1, "decides the order of events in the simulator; a scenario may name its own default")
	flags.Var(&f.shard, "shard", "make only this part of the runs; merge joins the reports")
	flags.IntVar(&f.seeds, "seeds", 1,
		"run each scenario with this many seeds, from --seed up; with several, runs that pass leave no files")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	b, batchErr := newBatch(cmd, f.batchFlags)
	chosen, err := scenarios.Choose(args, b.loadScenario)
	if f.seeds < 1 || f.seeds > maxRuns/max(1, len(chosen)) {
		err = errors.Join(err, fmt.Errorf("--seeds must be at least 1, and make at most %d runs", maxRuns))
	}
	if err := errors.Join(batchErr, err); err != nil {
		return err
	}
	jobs := f.jobs(chosen, cmd.Flags().Changed("seed"))
	release, err := b.prepare(store.Due{Run: foldersOf(jobs...)})
	if err != nil {
		return err
	}
	defer release()
	if len(chosen) == 1 && !cmd.Flags().Changed("seed") {
		f.seed = cmp.Or(chosen[0].Seed, f.seed)
	}
	terminal := newTerminal(cmd.OutOrStdout(), f.out, f.seeds)
	terminal.share(f.shard, jobs)
	terminal.begin(b, len(chosen), f.seed)
	report := b.run(jobs, terminal.show)
	report.Shard = f.shard.String()
	terminal.end(report, report.Save(f.out))
	return exitWith(cmd, report)
}

// jobs returns this shard's.
func (f *runFlags) jobs(chosen []*scenarios.Scenario, seedIsGiven bool) (jobs []conformance.Job) {
	keep := conformance.KeepAll
	if f.seeds > 1 {
		keep = conformance.KeepNotPassed
	}
	for n, s := range chosen {
		first := f.seed
		if !seedIsGiven {
			first = cmp.Or(s.Seed, first)
		}
		for i := range f.seeds {
			if f.shard.Owns(uint64(n*f.seeds + i)) {
				jobs = append(jobs, conformance.Job{Scenario: s, Seed: first + int64(i), Out: f.out, Keep: keep})
			}
		}
	}
	return jobs
}

// exitWith prints the report's error, and returns its exit status.
func exitWith(cmd *cobra.Command, report *reports.Report) error {
	if report.Error != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), inert.Text(report.Error))
	}
	if status := report.ExitStatus(); status != 0 {
		return exitStatus(status)
	}
	return nil
}

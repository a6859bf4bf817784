package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/internal/shard"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

// These keep a slip in --seeds or --parallel from exhausting memory.
const (
	mostRuns   = 1_000_000
	mostAtOnce = 1024
)

type runFlags struct {
	subject
	place
	seed            int64
	seeds, parallel int
	out             string
	shard           shard.Shard
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [NAME or FILE]...",
		Short: "Run scenarios; with none, the whole catalogue",
		Example: `  seatrial run
  seatrial run reverse-scale-down --bug keep-decommissioned-member
  seatrial run --target orders.yaml --cluster envtest my-scenario.yaml`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.subject.addFlags(flags)
	f.place.addFlags(flags)
	flags.Int64Var(&f.seed, "seed", 1, "decides the order of events in the simulator; a scenario may name its own default")
	flags.Var(&f.shard, "shard", "make only this part of the runs; merge joins the reports")
	flags.IntVar(&f.seeds, "seeds", 1, "run each scenario with this many seeds, from --seed up; with several, runs that pass leave no files")
	flags.IntVar(&f.parallel, "parallel", 0, "how many runs to make at once (default: by the number of cores)")
	flags.StringVar(&f.out, "out", filepath.Join("reports", "out"), "the folder for the report and the files of each run")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	b, batchErr := newBatch(cmd, f.subject, f.place)
	chosen, err := choose(args, b)
	if err := errors.Join(batchErr, err, f.check(len(chosen))); err != nil {
		return err
	}
	jobs := f.jobs(chosen, cmd.Flags().Changed("seed"))
	release, err := claim(cmd, f.out, store.Due{Run: foldersOf(jobs...)})
	if err != nil {
		return err
	}
	defer release()
	if f.parallel > 0 {
		b.parallel = f.parallel
	}
	if len(chosen) == 1 && !cmd.Flags().Changed("seed") {
		f.seed = cmp.Or(chosen[0].Seed, f.seed)
	}
	terminal := newTerminal(cmd.OutOrStdout(), f.out, f.seeds)
	terminal.share(f.shard, jobs)
	terminal.begin(b, len(chosen), f.seed)
	b.done = func(run reports.Run) error {
		terminal.show(run)
		return saveOrigin(f.out, run, b)
	}
	report := b.run(cmd.Context(), jobs)
	report.Shard = f.shard.String()
	terminal.end(report, report.Save(f.out))
	return conclude(cmd, report)
}

// jobs returns this shard's.
func (f *runFlags) jobs(chosen []*scenarios.Scenario, seedIsGiven bool) (jobs []conformance.Job) {
	for n, s := range chosen {
		first := f.seed
		if !seedIsGiven {
			first = cmp.Or(s.Seed, first)
		}
		for i := range f.seeds {
			if f.shard.Owns(uint64(n*f.seeds + i)) {
				jobs = append(jobs, conformance.Job{Scenario: s, Seed: first + int64(i), Out: f.out, Brief: f.seeds > 1})
			}
		}
	}
	return jobs
}

func addError(report *reports.Report, err error) {
	if err != nil {
		report.Error = strings.TrimSpace(report.Error + "\n" + err.Error())
	}
}

func conclude(cmd *cobra.Command, report *reports.Report) error {
	if report.Error != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), inert.Text(report.Error))
	}
	if status := report.ExitStatus(); status != 0 {
		return exitStatus(status)
	}
	return nil
}

func (f *runFlags) check(scenarios int) error {
	if f.seeds < 1 || f.seeds > mostRuns/max(1, scenarios) {
		return fmt.Errorf("--seeds must be at least 1, and make at most %d runs", mostRuns)
	}
	return checkPlacement(f.parallel, f.out)
}

func checkPlacement(parallel int, out string) error {
	switch {
	case parallel < 0 || parallel > mostAtOnce:
		return fmt.Errorf("--parallel must be at least 1, and at most %d", mostAtOnce)
	case out == "":
		return errors.New("--out needs a folder")
	}
	return nil
}

// choose returns the scenarios that the arguments name, or the catalogue if there are none.
func choose(args []string, b *batch) ([]*scenarios.Scenario, error) {
	catalog, err := scenarios.Catalog()
	if err != nil || len(args) == 0 {
		return catalog, err
	}
	var chosen []*scenarios.Scenario
	from := map[string]string{}
	for _, arg := range args {
		switch s, findErr := find(arg, catalog, b); {
		case findErr != nil:
			err = errors.Join(err, findErr)
		case from[s.Name] == "":
			chosen, from[s.Name] = append(chosen, s), arg
		case from[s.Name] != arg:
			err = errors.Join(err, fmt.Errorf("%s: its name, %s, is also that of %s, and their files would overwrite each other", arg, s.Name, from[s.Name]))
		}
	}
	return chosen, err
}

func find(arg string, catalog []*scenarios.Scenario, b *batch) (*scenarios.Scenario, error) {
	names := make([]string, len(catalog))
	for i, s := range catalog {
		names[i] = s.Name
	}
	if i := slices.Index(names, arg); i >= 0 {
		return catalog[i], nil
	}
	if _, err := os.Stat(arg); err == nil || strings.ContainsAny(arg, "./") {
		return b.loadScenario(arg)
	}
	return nil, fmt.Errorf("%w (there is no such file either; \"seatrial list scenarios\" shows the catalogue)", suggest.Unknown("scenario", arg, names))
}

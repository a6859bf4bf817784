package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

type exploreFlags struct {
	batchFlags
	options            explore.Options
	noCatalog, confirm bool
}

func exploreCommand() *cobra.Command {
	var f exploreFlags
	cmd := &cobra.Command{
		Use:   "explore [NAME or FILE]...",
		Short: "Search for failures that nobody scripted, and shrink them",
		Long: `Search for failures that nobody scripted, and shrink each to a short scenario file.

It plays each scenario undisturbed, and then with a fault at each write, request, call and watch.
With no scenario named, it does that for the catalog, and plays generated scenarios in between.`,
		Example: `  seatrial explore --target orders.yaml --budget 10m
  seatrial explore --bug resize-lost-on-crash --no-catalog --first
  seatrial explore scale-up --runs 500 --confirm`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.addFlags(flags, "the report and the files of each finding")
	flags.DurationVar(&f.options.Budget, "budget", time.Minute,
		"begin no run after this long; with --runs alone there is no limit")
	flags.IntVar(&f.options.Runs, "runs", 0, "stop after this many runs, in all shards together")
	flags.DurationVar(&f.options.Overtime, "overtime", 3*time.Minute,
		"how long the last runs, and shrinking, may go on after that")
	flags.StringVar(&f.options.First, "first", "",
		"stop at the first finding; with =INVARIANT, at the first that violates it")
	flags.Lookup("first").NoOptDefVal = explore.Any
	flags.BoolVar(&f.noCatalog, "no-catalog", false, "use only generated scenarios")
	flags.BoolVar(&f.confirm, "confirm", false, "play each finding on envtest, and say whether it held")
	flags.Int64Var(&f.options.Seed, "seed", 1, "decides what is tried, and the order of events in the simulator")
	flags.Var(&f.options.Shard, "shard", "make only this part of the search; merge joins the reports")
	return cmd
}

func (f *exploreFlags) run(cmd *cobra.Command, args []string) error {
	b, batchErr := newBatch(cmd, f.batchFlags)
	chosen, err := scenarios.Choose(args, b.loadScenario)
	if err := errors.Join(batchErr, err, f.check(cmd, args, b)); err != nil {
		return err
	}
	// The names of a search's findings are not known beforehand.
	release, err := b.prepare(store.Due{Run: func(string) bool { return true }})
	if err != nil {
		return err
	}
	defer release()
	if f.options.Out, f.options.Random = f.out, len(args) == 0; !f.noCatalog {
		f.options.Scenarios = chosen
	}
	if f.options.Runs > 0 && !cmd.Flags().Changed("budget") {
		f.options.Budget = 0
	}
	f.options.Found = func(run reports.Run, invariant string, explored int) {
		fmt.Fprintf(cmd.ErrOrStderr(), "found  %s  in run %d, %s\n", invariant, explored, run.Scenario)
	}

	terminal := newTerminal(cmd.OutOrStdout(), f.out, 1)
	terminal.share(f.options.Shard, nil)
	terminal.headline(b, fmt.Sprintf("a search of %s, seed %d", f.limits(), f.options.Seed))
	report := b.withExecutor(func(executor *conformance.Executor, report *reports.Report) error {
		search := explore.New(executor, f.options)
		defer console.Follow(cmd.ErrOrStderr(), func(spent time.Duration) string { return searchStatus(search, spent) })()
		return search.Explore(cmd.Context(), report)
	})
	report.Shard = f.options.Shard.String()
	for _, run := range report.Runs {
		report.AddError(b.saveOrigin(run))
	}
	if f.confirm && report.Count(reports.Fail) > 0 && cmd.Context().Err() == nil {
		// The findings are safe before a control plane is so much as looked for.
		report.AddError(report.Save(f.out))
		report.AddError(confirm(cmd, b.subject, f.Kubernetes, report, f.out))
	}
	report.AddError(report.Save(f.out))
	terminal.showSearch(report)
	return exitWith(cmd, report)
}

func searchStatus(search *explore.Search, spent time.Duration) string {
	p := search.Progress()
	text := fmt.Sprintf("%s, %.0f a minute  %s  %d failed",
		count(int(p.Explored), "run"), float64(p.Explored)/spent.Minutes(), count(int(p.States), "state"), p.Failures)
	if p.Shrinking > 0 {
		text += "  shrinking"
	}
	return text
}

func (f *exploreFlags) limits() string {
	switch {
	case f.options.Runs == 0:
		return f.options.Budget.String()
	case f.options.Budget == 0:
		return count(f.options.Shard.Share(f.options.Runs), "run")
	}
	return fmt.Sprintf("%s or %s", count(f.options.Shard.Share(f.options.Runs), "run"), f.options.Budget)
}

func (f *exploreFlags) check(cmd *cobra.Command, args []string, b *batch) error {
	invariants := []string{explore.Any}
	for _, invariant := range conformance.Invariants() {
		invariants = append(invariants, invariant.Name)
	}
	if b != nil {
		for _, own := range b.target.Invariants {
			invariants = append(invariants, own.Name)
		}
	}
	switch {
	case f.options.Budget <= 0:
		return errors.New("--budget must be a time above zero, such as 60s")
	case f.options.Runs < 1 && cmd.Flags().Changed("runs"):
		return errors.New("--runs must be at least 1")
	case f.options.Overtime < 0:
		return errors.New("--overtime must not be below zero")
	case f.options.First != "" && !slices.Contains(invariants, f.options.First):
		return fmt.Errorf("--first: %w", suggest.Unknown("invariant", f.options.First, invariants))
	case f.noCatalog && len(args) > 0:
		return errors.New("--no-catalog leaves only generated scenarios, so name none")
	case f.confirm && f.Cluster != onSim:
		return fmt.Errorf("--confirm plays on envtest what was found on sim, and this search is on %s", f.Cluster)
	}
	return nil
}

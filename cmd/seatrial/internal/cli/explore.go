package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/internal/shard"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

type exploreFlags struct {
	subject
	place
	seed               int64
	budget, overtime   time.Duration
	runs, parallel     int
	first, out         string
	noCatalog, confirm bool
	shard              shard.Shard
	// safe is how many runs may go at once however busy the cores are; 0 if all may.
	safe int
}

func exploreCommand() *cobra.Command {
	var f exploreFlags
	cmd := &cobra.Command{
		Use:   "explore [NAME or FILE]...",
		Short: "Search for failures that nobody scripted, and shrink them",
		Long: `Search for failures that nobody scripted, and shrink each to a short scenario file.

It plays each scenario undisturbed, and then with a fault at each write, request, call and watch.
With no scenario named, it does that for the catalogue, and plays generated scenarios in between.`,
		Example: `  seatrial explore --target orders.yaml --budget 10m
  seatrial explore --bug resize-lost-on-crash --no-catalog --first
  seatrial explore scale-up --runs 500 --confirm`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.subject.addFlags(flags)
	f.place.addFlags(flags)
	flags.DurationVar(&f.budget, "budget", time.Minute, "begin no run after this long; with --runs alone there is no limit")
	flags.IntVar(&f.runs, "runs", 0, "stop after this many runs, in all shards together")
	flags.DurationVar(&f.overtime, "overtime", 3*time.Minute, "how long the last runs, and shrinking, may go on after that")
	flags.StringVar(&f.first, "first", "", "stop at the first finding; with =INVARIANT, at the first that violates it")
	flags.Lookup("first").NoOptDefVal = explore.Any
	flags.BoolVar(&f.noCatalog, "no-catalog", false, "use only generated scenarios")
	flags.BoolVar(&f.confirm, "confirm", false, "play each finding on envtest, and say whether it held")
	flags.Int64Var(&f.seed, "seed", 1, "decides what is tried, and the order of events in the simulator")
	flags.Var(&f.shard, "shard", "make only this part of the search; merge joins the reports")
	flags.IntVar(&f.parallel, "parallel", 0, "how many runs to make at once (default: by the number of cores)")
	flags.StringVar(&f.out, "out", filepath.Join("reports", "out"), "the folder for the report and the files of each finding")
	return cmd
}

func (f *exploreFlags) run(cmd *cobra.Command, args []string) error {
	b, batchErr := newBatch(cmd, f.subject, f.place)
	chosen, err := choose(args, b)
	if err := errors.Join(batchErr, err, f.check(cmd, args, b)); err != nil {
		return err
	}
	// The names of a search's findings are not known beforehand.
	release, err := claim(cmd, f.out, store.Due{Run: func(string) bool { return true }})
	if err != nil {
		return err
	}
	defer release()
	if f.noCatalog {
		chosen = nil
	}
	if f.runs > 0 && !cmd.Flags().Changed("budget") {
		f.budget = 0
	}
	// With the API server in memory a run costs little more than its operator, which mostly waits.
	if !b.virtual && f.Cluster == onSim && f.parallel == 0 {
		f.safe, b.parallel = b.parallel, min(24*runtime.GOMAXPROCS(0), 128)
	}
	b.parallel = cmp.Or(f.parallel, b.parallel)

	terminal := newTerminal(cmd.OutOrStdout(), f.out, 1)
	terminal.share(f.shard, nil)
	terminal.headline(b, fmt.Sprintf("a search of %s, seed %d", f.limits(), f.seed))
	report := b.with(cmd.Context(), func(report *reports.Report, p *pool) error {
		return f.explore(cmd, report, f.options(b, p, chosen, len(args) == 0))
	})
	report.Shard = f.shard.String()
	for _, run := range report.Runs {
		addError(report, saveOrigin(f.out, run, b))
	}
	if f.confirm && report.Count(reports.Fail) > 0 && cmd.Context().Err() == nil {
		// The findings are safe before a control plane is so much as looked for.
		addError(report, report.Save(f.out))
		addError(report, confirm(cmd, b.subject, f.Kubernetes, report, f.out))
	}
	addError(report, report.Save(f.out))
	terminal.showSearch(report)
	return conclude(cmd, report)
}

func (f *exploreFlags) options(b *batch, p *pool, chosen []*scenarios.Scenario, random bool) explore.Options {
	volumes := b.target.Volumes
	return explore.Options{
		Scenarios: chosen, Random: random,
		Generator: explore.Generator{Features: b.target.Features, KeepsVolumes: volumes.Scaled != contract.Delete || volumes.Deleted != contract.Delete},
		// A scenario file holds a seed from 1 up.
		Seed: 1 + ((f.seed-1)%math.MaxInt32+math.MaxInt32)%math.MaxInt32, Shard: f.shard,
		Budget: f.budget, Runs: f.runs, First: f.first, Overtime: f.overtime,
		Run: p.run, Suits: func(s *scenarios.Scenario) bool { return !p.runner.Skips(s) }, Alone: p.runner.Alone,
		Parallel: b.parallel, Safe: f.safe, Virtual: b.virtual, Out: f.out,
	}
}

func (f *exploreFlags) explore(cmd *cobra.Command, report *reports.Report, options explore.Options) error {
	options.Found = func(run reports.Run, invariant string, explored int) {
		fmt.Fprintf(cmd.ErrOrStderr(), "found  %s  in run %d, %s\n", invariant, explored, run.Scenario)
	}
	s := explore.New(options)
	defer console.Follow(cmd.ErrOrStderr(), func(spent time.Duration) string {
		p := s.Progress()
		text := fmt.Sprintf("%s, %.0f a minute  %d states  %d failed", count(int(p.Explored), "run"), float64(p.Explored)/spent.Minutes(), p.States, p.Failures)
		if p.Shrinking > 0 {
			text += "  shrinking"
		}
		return text
	})()
	return s.Explore(cmd.Context(), report)
}

func (f *exploreFlags) limits() string {
	switch {
	case f.runs == 0:
		return f.budget.String()
	case f.budget == 0:
		return count(f.shard.Share(f.runs), "run")
	}
	return fmt.Sprintf("%s or %s", count(f.shard.Share(f.runs), "run"), f.budget)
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
	case f.budget <= 0:
		return errors.New("--budget must be a time above zero, such as 60s")
	case f.runs < 1 && cmd.Flags().Changed("runs"):
		return errors.New("--runs must be at least 1")
	case f.overtime < 0:
		return errors.New("--overtime must not be below zero")
	case f.first != "" && !slices.Contains(invariants, f.first):
		return fmt.Errorf("--first: %w", suggest.Unknown("invariant", f.first, invariants))
	case f.noCatalog && len(args) > 0:
		return errors.New("--no-catalog leaves only generated scenarios, so name none")
	case f.confirm && f.Cluster != onSim:
		return fmt.Errorf("--confirm plays on envtest what was found on sim, and this search is on %s", f.Cluster)
	}
	return checkPlacement(f.parallel, f.out)
}

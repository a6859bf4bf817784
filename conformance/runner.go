package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// Options say what a Runner tests, and where.
type Options struct {
	Target *target.Target
	// Cluster must have the target's Manifests.ClusterWide installed.
	Cluster clusters.Cluster
	// Operator, if set, is run in place of the target's command.
	Operator Operator
}

// Runner plays scenarios. Its methods may be called from several goroutines.
type Runner struct {
	options     Options
	driver      operator.Driver
	remoteKinds *apiserver.Kinds
	// turns lets a run that disturbs the whole cluster have it alone.
	turns sync.RWMutex
	// twins holds a *twin for each twinKey.
	twins sync.Map
}

// Job is one run to be made.
type Job struct {
	Scenario *scenarios.Scenario
	Seed     int64
	// Out is the folder of the report; the run's files go in runs/SCENARIO-SEED under it. With none, nothing is written.
	Out string
	// Brief writes no files for a run that passes.
	Brief bool
	// FailuresOnly writes none for one that is inconclusive either.
	FailuresOnly bool
	// Observe, if set, is given the trace. It must not keep it.
	Observe func(*trace.Trace)
	// Spool, if set, gets the events as they happen, for Salvage.
	Spool io.Writer

	undisturbed *trace.Undisturbed
	patient     bool
}

// keeps reports whether a run with that verdict gets its files written.
func (j Job) keeps(verdict reports.Verdict) bool {
	if j.FailuresOnly {
		return j.Out != "" && (verdict == reports.Fail || verdict == reports.Error)
	}
	return j.Out != "" && (!j.Brief || verdict != reports.Pass)
}

// check holds a scenario that was built in Go to the rules of one from a file.
func (j Job) check() error {
	if j.Scenario == nil {
		return errors.New("the job has no Scenario")
	}
	if i := slices.IndexFunc(j.Scenario.Steps, func(step scenarios.Step) bool { return step.Name() == "" }); i >= 0 {
		return fmt.Errorf("the scenario's Steps[%d] is empty", i)
	}
	_, err := scenarios.Parse("Scenario.YAML()", j.Scenario.YAML())
	return err
}

func (j Job) refuse(err error) reports.Run {
	result := reports.Run{Seed: j.Seed}
	if j.Scenario != nil {
		result.Scenario = j.Scenario.Name
	}
	return withError(result, err)
}

// NewRunner prepares what all runs share.
func NewRunner(options Options) (*Runner, error) {
	if options.Target == nil || options.Target.Manifests.Resource == nil || options.Cluster == nil {
		return nil, errors.New("a runner needs a Cluster, and a Target from target.Load or target.LoadFS")
	}
	r := &Runner{options: options, driver: operator.Process{Spec: options.Target.Operator}}
	if options.Operator != nil {
		run := func(ctx context.Context, env operator.Env) error { return options.Operator(ctx, Env(env)) }
		r.driver = operator.Function{Spec: options.Target.Operator, Run: run}
	}
	if options.Target.Remote != nil {
		var err error
		if r.remoteKinds, err = apiserver.Compile(options.Target.Manifests.Remote); err != nil {
			return nil, fmt.Errorf("remote.install: %w", err)
		}
	}
	return r, nil
}

// Run plays a scenario in real time, and judges it.
func (r *Runner) Run(ctx context.Context, job Job) reports.Run {
	if err := job.check(); err != nil {
		return job.refuse(err)
	}
	result, first := r.runOnce(ctx, job)
	if needsPatience(result, first) {
		return r.confirm(ctx, job, result, first)
	}
	return result
}

func (r *Runner) runOnce(ctx context.Context, job Job) (reports.Run, runner.Record) {
	job = r.withUndisturbed(job, false, func(twin Job) reports.Run {
		twin.patient = job.patient
		return r.Run(ctx, twin)
	})
	if r.Alone(job.Scenario) {
		r.turns.Lock()
		defer r.turns.Unlock()
	} else {
		r.turns.RLock()
		defer r.turns.RUnlock()
	}
	start := time.Now()
	result, record := r.execute(ctx, engine.Real(), job)
	result.Seconds = time.Since(start).Seconds()
	return result, record
}

// execute makes one run: it starts the operator, executes the steps, takes the record, judges it, and saves its files.
func (r *Runner) execute(ctx context.Context, e *engine.Engine, job Job) (reports.Run, runner.Record) {
	if reason := r.whySkip(job.Scenario); reason != "" {
		skip := reports.Run{Scenario: job.Scenario.Name, Seed: job.Seed, Needs: needs(job.Scenario), Verdict: reports.Skip, Reason: reason}
		return skip, runner.Record{}
	}
	run := runner.Start(ctx, runner.Options{
		Engine: e, Cluster: r.options.Cluster, Target: r.options.Target, Driver: r.driver, RemoteKinds: r.remoteKinds,
		Scenario: job.Scenario, Seed: job.Seed, Baseline: job.undisturbed, Spool: job.Spool,
		Patient: job.patient, Hasty: job.FailuresOnly && !e.IsVirtual(),
	})
	run.Execute()
	record := run.Record()
	result := conclude(job, record)
	if job.Observe != nil && record.Trace != nil {
		job.Observe(record.Trace)
	}
	var logs string
	if result.Dir != "" && result.Verdict != reports.Pass {
		logs = filepath.Join(job.Out, result.Dir)
	}
	if err := run.Close(logs); err != nil {
		result = withError(result, fmt.Errorf("cleaning up: %w", err))
	}
	return result, record
}

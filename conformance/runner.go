package conformance

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/codecover"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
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
	// baselines holds a *baseline for each baselineKey, and creations a *creation.
	baselines, creations sync.Map
	code                 codecover.Collector
	// canSimulate returns why virtual time is not possible, if it is not.
	canSimulate func() error
}

// NewRunner prepares what all runs share.
func NewRunner(options Options) (*Runner, error) {
	if options.Target == nil || options.Target.Manifests.Resource == nil || options.Cluster == nil {
		return nil, errors.New("a runner needs a Cluster, and a Target from target.Load or target.LoadFS")
	}
	if options.Operator == nil && options.Target.Operator.NeedsBuild() {
		return nil, errors.New("the target has operator.build, so the runner needs the Target that Build returns")
	}
	if options.Operator == nil && options.Target.Operator.Image != "" && !options.Cluster.Traits().RealNodes {
		return nil, errors.New("the target has operator.image, which only kind can run")
	}
	r := &Runner{options: options, driver: realTimeDriver(options.Target.Operator)}
	r.canSimulate = sync.OnceValue(r.checkSimulation)
	if options.Operator != nil {
		r.driver = operator.Function{Spec: options.Target.Operator, Run: options.Operator}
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
	job.Scenario = r.options.Target.Fit(job.Scenario)
	result, first := r.runOnce(ctx, job)
	if needsPatience(result, first) {
		return r.confirm(ctx, job, result, first)
	}
	return result
}

func (r *Runner) runOnce(ctx context.Context, job Job) (reports.Run, runner.Record) {
	job = r.withComparisons(job, false, func(baseline Job) reports.Run {
		baseline.patient = job.patient
		return r.Run(ctx, baseline)
	})
	if r.isExclusive(job.Scenario) {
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

// execute makes one run: it starts the operator, executes the steps, takes the record, judges it, takes the
// secrets out, and saves its files.
func (r *Runner) execute(ctx context.Context, e *engine.Engine, job Job) (reports.Run, runner.Record) {
	if reason := r.whySkip(job.Scenario); reason != "" {
		skip := reports.Run{Scenario: job.Scenario.Name, Seed: job.Seed, Needs: needs(job.Scenario),
			Verdict: reports.Skip, Reason: reason}
		return skip, runner.Record{}
	}
	run := runner.Start(ctx, runner.Options{
		Engine: e, Cluster: r.options.Cluster, Target: job.targetOr(r.options.Target), Driver: r.driverFor(e, job),
		Previous: r.previousDriverFor(e, job), RemoteKinds: r.remoteKinds,
		Scenario: job.Scenario, Seed: job.Seed, Baseline: job.baseline, Creations: job.creations,
		Spool:   job.Taps.Spool,
		Patient: job.patient, Hasty: job.Keep == KeepFailures && !e.IsVirtual(),
	})
	run.Execute()
	record := run.Record()
	evidence := judgeRecord(job, record)
	evidence.redact()
	result := evidence.save()

	if record.Trace != nil {
		job.Taps.Digest.Fill(job.Scenario.Steps, record.Trace)
		if job.Observe != nil {
			job.Observe(record.Trace)
		}
		if job.recorded != nil {
			job.recorded(record)
		}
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

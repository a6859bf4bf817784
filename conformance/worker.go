package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/conformance/internal/worker"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// maxGoroutines is how many may be left over from earlier runs before a worker's process is replaced.
const maxGoroutines = 200

// order is a Job on its way to a worker.
type order struct {
	// Target comes with a process's first order. The files may have changed since the Executor's target was loaded.
	Target   *target.Snapshot
	Scenario []byte
	Seed     int64
	Out      string
	Keep     Keep
	Digest   *probe.Digest
	// Spool asks for each event as it happens.
	Spool bool
}

type answer struct {
	Run    reports.Run
	Digest *probe.Digest
	// Goroutines counts those of the process. What a run leaves blocked stays for good.
	Goroutines int
}

// ServeWorker makes this process a worker of the Executor that started it, and exits when there are no more jobs.
// newRunner is called once, with the Executor's target as it was loaded and built.
func ServeWorker(newRunner func(*target.Target) (*Runner, error)) {
	var r *Runner
	worker.Serve(func(t *testing.T, o order, spool io.Writer) answer {
		scenario, err := scenarios.Parse("the job's scenario", o.Scenario)
		job := Job{Scenario: scenario, Seed: o.Seed, Out: o.Out, Keep: o.Keep, Taps: probe.Taps{Digest: o.Digest}}
		if err == nil && o.Target != nil {
			var loaded *target.Target
			if loaded, err = o.Target.Load(); err == nil {
				r, err = newRunner(loaded)
			}
		}
		if err != nil { // the process is replaced after any error
			return answer{Run: job.refuse(err)}
		}
		if o.Spool {
			job.Taps.Spool = spool
		}
		result := r.Simulate(t, job)
		if result.Error.Code == reports.Hung {
			_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 2) // the result has the stacks that matter most
		}
		return answer{Run: result, Digest: o.Digest, Goroutines: runtime.NumGoroutine()}
	})
}

// runInWorker makes a run. If the process dies or hangs, the result is what its spool shows.
func (e *Executor) runInWorker(ctx context.Context, w *worker.Worker, job Job) reports.Run {
	if job.Scenario == nil {
		return job.refuse(job.check())
	}
	// A run that may leave no files writes nothing at all. If it takes its process down, it is made again for the
	// evidence.
	spool := job.Out != "" && job.Keep == KeepAll
	first, died := e.ask(ctx, w, job, spool)
	if !died || spool || ctx.Err() != nil {
		return first
	}
	// A death that does not repeat still happened.
	if again, died := e.ask(ctx, w, job, true); died || again.Dir != "" {
		return again
	}
	return first
}

func (e *Executor) ask(ctx context.Context, w *worker.Worker, job Job, spool bool) (_ reports.Run, died bool) {
	start := time.Now()
	if err := w.Prepare(); err != nil {
		w.Close()
		return job.refuse(fmt.Errorf("starting a worker: %w", err)), false
	}
	o := order{Scenario: job.Scenario.YAML(), Seed: job.Seed, Out: job.Out, Keep: job.Keep,
		Digest: job.Taps.Digest, Spool: spool}
	if w.IsNew() {
		o.Target = new(e.Target().Snapshot())
	}
	a := answer{Digest: job.Taps.Digest}
	err := w.Ask(ctx, o, &a)
	if died = err != nil; died || a.Run.Error.Code == reports.Hung {
		hang := a.Run.Error
		spooled, output := w.Kill()
		if !spool {
			spooled = nil
		}
		a.Run = salvage(job, spooled, output, cmp.Or(err, errors.New(a.Run.Reason)))
		a.Run.Seconds, a.Run.Error = time.Since(start).Seconds(), cmp.Or(hang, a.Run.Error)
	}
	// A run that broke may have left goroutines behind, and they may spin.
	if died || a.Run.Verdict == reports.Error || a.Goroutines > maxGoroutines {
		w.Close()
	}
	return a.Run, died
}

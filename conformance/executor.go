package conformance

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/seatrial/seatrial/conformance/internal/worker"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/release"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// ExecutorOptions say where an Executor makes its runs. By default that is this process, in real time.
type ExecutorOptions struct {
	// Parallel is how many runs may go at once; 0 is 1.
	Parallel int
	// T lets runs in this process have virtual time, if the runner can simulate. It is used as by Runner.Simulate.
	T *testing.T
	// Worker, if set, is the command of a process that calls ServeWorker. Runs are then simulated in a pool of such
	// processes, so that they go side by side and an operator's panic costs only one.
	Worker []string
}

// Executor makes a Runner's runs, no more than so many at once. Its methods may be called from several goroutines.
type Executor struct {
	runner  *Runner
	options ExecutorOptions
	// idle has an entry for each run that may begin. A worker has no process until it is first used.
	idle chan *worker.Worker
}

// NewExecutor starts nothing yet. Call Close when its runs are over.
func NewExecutor(r *Runner, options ExecutorOptions) *Executor {
	e := &Executor{runner: r, options: options, idle: make(chan *worker.Worker, max(1, options.Parallel))}
	for range cap(e.idle) {
		e.idle <- &worker.Worker{Command: options.Worker}
	}
	return e
}

// Target is what the runs test.
func (e *Executor) Target() *target.Target { return e.runner.options.Target }

// Parallel is how many runs may go at once.
func (e *Executor) Parallel() int { return cap(e.idle) }

// Virtual reports whether the runs have virtual time, in which a scenario and a seed decide a run.
func (e *Executor) Virtual() bool {
	return len(e.options.Worker) > 0 || e.options.T != nil && e.runner.canSimulate() == nil
}

// NewReport returns a report with no runs yet, which names the target, the cluster, the clock and this release.
func (e *Executor) NewReport() *reports.Report {
	cluster := e.runner.options.Cluster.Traits()
	clock := reports.RealClock
	if e.Virtual() {
		clock = reports.VirtualClock
	}
	return &reports.Report{
		Release: release.Version(), Target: e.Target().Name,
		Cluster: cluster.Name, Kubernetes: cluster.Kubernetes, Controllers: cluster.Controllers, Clock: clock,
	}
}

// Fit says how a scenario would be run.
type Fit int

// The ways.
const (
	// Shared is beside other runs.
	Shared Fit = iota
	// Exclusive is with the cluster to itself, since the scenario disturbs other runs.
	Exclusive
	// Skipped is not at all, since the target or the cluster lacks something that the scenario needs.
	Skipped
)

// Fit says how a scenario would be run.
func (e *Executor) Fit(s *scenarios.Scenario) Fit {
	switch {
	case e.runner.whySkip(s) != "":
		return Skipped
	case e.runner.isExclusive(s):
		return Exclusive
	}
	return Shared
}

// Run makes a run, once there is room for it. The result has no verdict if the context ended before the run began.
func (e *Executor) Run(ctx context.Context, job Job) reports.Run {
	w := <-e.idle
	defer func() { e.idle <- w }()
	if ctx.Err() != nil {
		return reports.Run{}
	}
	return e.execute(ctx, w, job)
}

func (e *Executor) execute(ctx context.Context, w *worker.Worker, job Job) reports.Run {
	switch {
	case len(e.options.Worker) > 0:
		return e.runInWorker(ctx, w, job)
	case e.Virtual():
		return e.runner.Simulate(e.options.T, job)
	}
	return e.runner.Run(ctx, job)
}

// RunAll makes the runs, and returns the results of those that began before the context ended, in the order of the
// jobs. Unless it is nil, watch is called as each run begins, with no verdict, and again with its result. It gets one
// call at a time.
func (e *Executor) RunAll(ctx context.Context, jobs []Job, watch func(reports.Run)) []reports.Run {
	// Exclusive runs go last, so that they hold up no others.
	queue := make(chan int, len(jobs))
	for _, exclusive := range []bool{false, true} {
		for i, job := range jobs {
			if (job.Scenario != nil && e.runner.isExclusive(job.Scenario)) == exclusive {
				queue <- i
			}
		}
	}
	close(queue)
	var (
		results = make([]reports.Run, len(jobs))
		lanes   sync.WaitGroup
		mu      sync.Mutex
	)
	tell := func(run reports.Run) {
		mu.Lock()
		defer mu.Unlock()
		if watch != nil {
			watch(run)
		}
	}
	for range min(e.Parallel(), len(jobs)) {
		lanes.Go(func() {
			w := <-e.idle
			defer func() { e.idle <- w }()
			for i := range queue {
				if ctx.Err() == nil {
					tell(jobs[i].blank())
					results[i] = e.execute(ctx, w, jobs[i])
					tell(results[i])
				}
			}
		})
	}
	lanes.Wait()
	return slices.DeleteFunc(results, func(r reports.Run) bool { return r.Verdict == "" })
}

// Close waits for the runs that are under way, and ends the workers.
func (e *Executor) Close() {
	for range cap(e.idle) {
		(<-e.idle).Close()
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/worker"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
)

// hung is how long a simulated run may go without an event. A healthy one has thousands a second.
const hung = 30 * time.Second

// batch is some runs of one operator on one cluster.
type batch struct {
	subject subject
	place   place
	target  *target.Target
	// virtual says that the runs are simulated in worker processes.
	virtual  bool
	parallel int
	progress io.Writer
	// done is called with each result, one call at a time.
	done func(reports.Run) error
}

func newBatch(s subject, p place, progress io.Writer) (*batch, error) {
	placeErr := p.check()
	t, function, err := s.load()
	if err := errors.Join(placeErr, err); err != nil {
		return nil, err
	}
	virtual := function != nil && p.Cluster == onSim
	return &batch{subject: s, place: p, target: t, virtual: virtual, parallel: p.width(virtual), progress: progress}, nil
}

// run makes the runs, and reports those that were made even if it is interrupted.
func (b *batch) run(ctx context.Context, jobs []conformance.Job) *reports.Report {
	report := &reports.Report{Target: b.target.Name, Cluster: b.place.Cluster}
	err := b.fill(ctx, report, jobs)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if err != nil {
		report.Error = err.Error()
	}
	return report
}

func (b *batch) fill(ctx context.Context, report *reports.Report, jobs []conformance.Job) (err error) {
	cluster, err := b.place.start(ctx, b.target, b.progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	report.Kubernetes, report.Controllers = cluster.Traits().Kubernetes, cluster.Traits().Controllers
	runner, err := conformance.NewRunner(conformance.Options{Target: b.target, Cluster: cluster})
	if err != nil {
		return err
	}
	command, err := workerLine(b.subject, b.place)
	if err != nil {
		return err
	}

	var (
		queue   = schedule(runner, jobs)
		results = make([]reports.Run, len(jobs))
		lanes   sync.WaitGroup
		mu      sync.Mutex
	)
	for range min(b.parallel, len(jobs)) {
		lanes.Go(func() {
			run := runner.Run
			if b.virtual {
				w := &worker.Worker{Command: command, Patience: hung}
				defer w.Close()
				run = w.Run
			}
			for i := range queue {
				if ctx.Err() != nil {
					return
				}
				result := run(ctx, jobs[i])
				mu.Lock()
				results[i], err = result, cmp.Or(err, b.done(result))
				mu.Unlock()
			}
		})
	}
	lanes.Wait()
	report.Runs = slices.DeleteFunc(results, func(r reports.Run) bool { return r.Verdict == "" })
	return err
}

// schedule puts last the runs that need the cluster alone, so that they hold up no others.
func schedule(runner *conformance.Runner, jobs []conformance.Job) <-chan int {
	queue := make(chan int, len(jobs))
	for _, alone := range []bool{false, true} {
		for i, job := range jobs {
			if runner.Alone(job.Scenario) == alone {
				queue <- i
			}
		}
	}
	close(queue)
	return queue
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/release"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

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

func newBatch(cmd *cobra.Command, s subject, p place) (*batch, error) {
	progress := cmd.ErrOrStderr()
	if s.Target == "" && !cmd.Flags().Changed("target") {
		s.Target = s.defaultTarget()
	}
	placeErr := p.check()
	t, function, err := s.load()
	if err := errors.Join(placeErr, err); err != nil {
		return nil, err
	}
	p.chooseKubernetes(cmd.Context(), progress)
	virtual := function != nil && p.Cluster == onSim
	return &batch{subject: s, place: p, target: t, virtual: virtual, parallel: p.width(virtual), progress: progress}, nil
}

// loadScenario checks a file against the target too. b is nil if the target could not be read.
func (b *batch) loadScenario(file string) (*scenarios.Scenario, error) {
	if b == nil {
		return scenarios.Load(file)
	}
	return b.target.LoadScenario(file)
}

// run makes the runs, and reports those that were made even if it is interrupted.
func (b *batch) run(ctx context.Context, jobs []conformance.Job) *reports.Report {
	return b.with(ctx, func(report *reports.Report, p *pool) error { return b.fill(ctx, report, p, jobs) })
}

// with lends the cluster to some work, and returns the report that the work filled in.
func (b *batch) with(ctx context.Context, work func(*reports.Report, *pool) error) *reports.Report {
	report := &reports.Report{Release: release.Version(), Target: b.target.Name, Cluster: b.place.Cluster}
	stop := console.Follow(b.progress, func(time.Duration) string { return "starting " + b.place.title() })
	cluster, err := b.place.start(ctx, b.target, b.progress)
	stop()
	if err == nil {
		report.Kubernetes, report.Controllers = cluster.Traits().Kubernetes, cluster.Traits().Controllers
		var p *pool
		if p, err = newPool(b, cluster); err == nil {
			err = work(report, p)
			p.close()
		}
		stop = console.Follow(b.progress, func(time.Duration) string { return "stopping " + b.place.title() })
		err = errors.Join(err, cluster.Close())
		stop()
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	addError(report, err)
	return report
}

func (b *batch) fill(ctx context.Context, report *reports.Report, p *pool, jobs []conformance.Job) (err error) {
	var (
		queue   = schedule(p.runner, jobs)
		results = make([]reports.Run, len(jobs))
		lanes   sync.WaitGroup
		mu      sync.Mutex
		sofar   = &tally{due: len(jobs)}
	)
	defer console.Follow(b.progress, func(time.Duration) string { return sofar.status(ctx.Err() != nil) })()
	for range min(b.parallel, len(jobs)) {
		lanes.Go(func() {
			for i := range queue {
				sofar.begin(jobs[i].Scenario.Name)
				result, _ := p.run(ctx, jobs[i], explore.Nothing)
				sofar.end(jobs[i].Scenario.Name, result.Verdict)
				if result.Verdict == "" {
					return
				}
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

package cli

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/worker"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/reports"
)

// hung is how long a simulated run may go without an event. A healthy one has thousands a second.
const hung = 30 * time.Second

// workerRuns bounds a worker's memory. In a synctest bubble, Go 1.26 never frees the record of a WaitGroup that was
// waited for, and that comes to 2.5 KiB a run.
const workerRuns = 1000

// pool makes a batch's runs, no more at once than the batch allows.
type pool struct {
	runner *conformance.Runner
	// idle has an entry for each run that may begin: its worker, or in real time nil.
	idle chan *worker.Worker
}

func newPool(b *batch, cluster clusters.Cluster) (*pool, error) {
	runner, err := conformance.NewRunner(conformance.Options{Target: b.target, Cluster: cluster})
	if err != nil {
		return nil, err
	}
	command, err := workerLine(b.subject, b.place)
	p := &pool{runner: runner, idle: make(chan *worker.Worker, b.parallel)}
	for range b.parallel {
		var w *worker.Worker
		if b.virtual {
			w = &worker.Worker{Command: command, Patience: hung, MostRuns: workerRuns}
		}
		p.idle <- w
	}
	return p, err
}

// run returns no verdict if it was interrupted before the run began.
func (p *pool) run(ctx context.Context, job conformance.Job, detail explore.Detail) (result reports.Run, digest explore.Digest) {
	w := <-p.idle
	defer func() { p.idle <- w }()
	switch {
	case ctx.Err() != nil:
	case w != nil:
		result, digest = w.Probe(ctx, job, detail)
	default:
		result = p.runner.Run(ctx, digest.Watch(job, detail))
	}
	return result, digest
}

// close waits for the runs that are under way.
func (p *pool) close() {
	for range cap(p.idle) {
		if w := <-p.idle; w != nil {
			w.Close()
		}
	}
}

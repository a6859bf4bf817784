package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/internal/child"
	"github.com/seatrial/seatrial/reports"
)

// maxOutput is enough for the stacks of a process that dies.
const maxOutput = 4 << 20

// mostGoroutines is how many may be left over from earlier runs before the process is replaced.
const mostGoroutines = 200

var errHung = errors.New("the run hung")

// Worker makes one run at a time. It starts its process when it needs one, and again after that has died.
type Worker struct {
	// Command starts a process that calls Serve.
	Command []string
	// Patience is how long, in real time, a run may go without an event before it counts as hung.
	Patience time.Duration
	// MostRuns is how many runs a process makes before it is replaced. Zero is no limit.
	MostRuns int

	process *child.Process
	runs    int
	orders  io.WriteCloser
	results *os.File
	spool   *os.File
	output  *firstBytes
}

// Run makes a run. If the process dies or hangs, the result is what its spool shows.
func (w *Worker) Run(ctx context.Context, job conformance.Job) reports.Run {
	result, _ := w.Probe(ctx, job, explore.Nothing)
	return result
}

// Probe is Run for a search.
func (w *Worker) Probe(ctx context.Context, job conformance.Job, detail explore.Detail) (reports.Run, explore.Digest) {
	o := order{Scenario: job.Scenario.YAML(), Seed: job.Seed, Out: job.Out, Brief: job.Brief, FailuresOnly: job.FailuresOnly, Detail: detail}
	// A run that may leave no files writes nothing at all. If it takes its process down, it is made again for the evidence.
	o.Spool = job.Out != "" && !job.Brief && !job.FailuresOnly
	a, lost := w.ask(ctx, job, o)
	if lost == nil || o.Spool || ctx.Err() != nil {
		return a.Run, a.Digest
	}
	o.Spool = true
	again, lostAgain := w.ask(ctx, job, o)
	// A run that was only slow is no hang, but a death that does not repeat still happened.
	if lostAgain == nil && again.Run.Dir == "" && !errors.Is(lost, errHung) {
		return a.Run, a.Digest
	}
	return again.Run, again.Digest
}

// ask also says why the process was lost, if it was.
func (w *Worker) ask(ctx context.Context, job conformance.Job, o order) (a answer, lost error) {
	start := time.Now()
	if err := w.prepare(); err != nil {
		w.Close()
		a.Run = reports.Run{Scenario: job.Scenario.Name, Seed: job.Seed, Verdict: reports.Error, Reason: "starting a worker: " + err.Error()}
		return a, nil
	}
	answered := make(chan error, 1)
	go func() {
		err := json.NewEncoder(w.orders).Encode(o)
		if err == nil {
			err = json.NewDecoder(w.results).Decode(&a)
		}
		answered <- err
	}()
	if lost = w.await(ctx, answered, o.Spool); lost != nil {
		var spool io.Reader
		if o.Spool {
			spool = io.NewSectionReader(w.spool, 0, w.spooled())
		}
		a = answer{Run: conformance.Salvage(job, spool, w.output.Bytes(), lost)}
		a.Run.Seconds = time.Since(start).Seconds()
	}
	w.runs++
	// A run that broke may have left goroutines behind, and they may spin.
	if lost != nil || a.Run.Verdict == reports.Error || a.Goroutines > mostGoroutines || w.runs == w.MostRuns {
		w.Close()
	}
	return a, lost
}

// await returns nil for an answer, and otherwise only once the process has ended.
func (w *Worker) await(ctx context.Context, answered <-chan error, spooling bool) error {
	patience := w.Patience
	// With no spool there is no sign of life. The simulation notices a stall itself, and this is only for when it cannot.
	if !spooling {
		patience *= 10
	}
	watchdog := newWatchdog(patience)
	defer watchdog.Stop()
	for {
		select {
		case err := <-answered:
			if err == nil {
				return nil
			}
			return fmt.Errorf("the worker died (%w)", cmp.Or(w.process.Wait(), err))
		case <-ctx.Done():
			w.process.Kill()
			<-answered
			return ctx.Err()
		case <-watchdog.C:
			if !watchdog.look(w.spooled()) {
				continue
			}
			// On this signal the Go runtime prints every stack, and exits.
			if syscall.Kill(w.process.PID(), syscall.SIGQUIT) != nil {
				w.process.Kill()
			}
			<-w.process.Done()
			if <-answered == nil {
				w.Close()
				return nil
			}
			return fmt.Errorf("%w: nothing happened for %s of real time. A goroutine that spins, or waits for a lock or a socket, stops virtual time", errHung, patience)
		}
	}
}

func (w *Worker) spooled() int64 {
	info, err := w.spool.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

func (w *Worker) prepare() error {
	if w.process == nil {
		if err := w.start(); err != nil {
			return err
		}
	}
	// What earlier runs printed may hold secrets that this one does not know.
	w.output.reset()
	if w.spooled() == 0 {
		return nil
	}
	// The process shares the file's offset.
	_, err := w.spool.Seek(0, io.SeekStart)
	return errors.Join(err, w.spool.Truncate(0))
}

func (w *Worker) start() (err error) {
	if w.spool, err = os.CreateTemp("", "seatrial-spool-"); err != nil {
		return err
	}
	// With no name it goes when the last process that has it open does.
	if err := os.Remove(w.spool.Name()); err != nil {
		return err
	}
	var theirs *os.File
	if w.results, theirs, err = os.Pipe(); err != nil {
		return err
	}
	defer theirs.Close()
	cmd := exec.Command(w.Command[0], w.Command[1:]...)
	w.output = &firstBytes{}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = w.output, w.output, []*os.File{theirs, w.spool}
	if w.orders, err = cmd.StdinPipe(); err != nil {
		return err
	}
	w.process, err = child.Start(cmd)
	return err
}

// Close ends the process.
func (w *Worker) Close() {
	if w.process != nil {
		w.process.Kill()
	}
	w.results.Close()
	w.spool.Close()
	w.process, w.results, w.spool, w.runs = nil, nil, nil, 0
}

// firstBytes keeps the beginning of a process's output. It is read only once the process has ended.
type firstBytes struct {
	mu   sync.Mutex
	kept bytes.Buffer
}

func (b *firstBytes) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept.Reset()
}

func (b *firstBytes) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept.Write(p[:min(len(p), maxOutput-b.kept.Len())])
	return len(p), nil
}

func (b *firstBytes) Bytes() []byte { return b.kept.Bytes() }

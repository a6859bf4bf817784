// Package worker is a child process that answers one order after another. A process can hold only one simulation at a
// time, and may die of an operator's panic.
package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/seatrial/seatrial/internal/child"
)

// A worker reads orders from its standard input, and inherits these two files.
const (
	resultsFD = 3
	spoolFD   = 4
)

// maxOutput is enough for the stacks of a process that dies.
const maxOutput = 4 << 20

// MaxOrders is how many orders a process gets before it is replaced. In a synctest bubble, Go 1.26 never frees the
// record of a WaitGroup that was waited for, and that comes to 2.5 KiB a run.
var MaxOrders = 1000

// Serve answers orders until the standard input ends, and then exits. What the handler writes to the spool outlives
// the process.
func Serve[Order, Answer any](handle func(t *testing.T, order Order, spool io.Writer) Answer) {
	// A simulation runs one goroutine at a time anyway, and makes only short-lived garbage.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(600)
	// That much garbage is too much beside the long trace of an operator that spins.
	debug.SetMemoryLimit(200 << 20)
	// Nothing reads a heap profile, and its table of stacks only grows.
	runtime.MemProfileRate = 0
	orders, results := json.NewDecoder(os.Stdin), json.NewEncoder(os.NewFile(resultsFD, "results"))
	spool := os.NewFile(spoolFD, "spool")
	serve := func(t *testing.T) {
		for orders.More() {
			var order Order
			if err := orders.Decode(&order); err != nil {
				t.Fatal(err)
			}
			if err := results.Encode(handle(t, order, spool)); err != nil {
				t.Fatal(err)
			}
		}
	}
	os.Args = os.Args[:1]
	// testing/synctest wants a *testing.T, and this is how a program gets one.
	matchAll := func(string, string) (bool, error) { return true, nil }
	testing.Main(matchAll, []testing.InternalTest{{Name: "worker", F: serve}}, nil, nil)
}

// Worker is the parent's end. It starts its process when it needs one, and again after Close.
type Worker struct {
	// Command starts a process that calls Serve.
	Command []string

	process *child.Process
	asked   int
	orders  io.WriteCloser
	results *os.File
	spool   *os.File
	output  *firstBytes
}

// Prepare makes the worker ready for one Ask.
func (w *Worker) Prepare() error {
	if w.asked == MaxOrders {
		w.Close()
	}
	if w.asked++; w.process == nil {
		return w.start()
	}
	// What earlier runs printed may hold secrets that this one does not know.
	w.output.reset()
	// The process shares the file's offset.
	_, err := w.spool.Seek(0, io.SeekStart)
	return errors.Join(err, w.spool.Truncate(0))
}

// IsNew reports, after Prepare, whether the next order is the first that this process gets.
func (w *Worker) IsNew() bool { return w.asked == 1 }

// Ask sends an order and waits for the answer, both as JSON. After an error the process has ended.
func (w *Worker) Ask(ctx context.Context, order, answer any) error {
	answered := make(chan error, 1)
	go func() {
		err := json.NewEncoder(w.orders).Encode(order)
		if err == nil {
			err = json.NewDecoder(w.results).Decode(answer)
		}
		answered <- err
	}()
	select {
	case err := <-answered:
		if err != nil {
			return fmt.Errorf("the worker died (%w)", cmp.Or(w.process.Wait(), err))
		}
		return nil
	case <-ctx.Done():
		w.process.Kill()
		<-answered
		return ctx.Err()
	}
}

// Kill ends the process, and returns what it spooled and printed for the last order. Read the spool before Close.
func (w *Worker) Kill() (spool io.Reader, output []byte) {
	w.process.Kill()
	return io.NewSectionReader(w.spool, 0, math.MaxInt64), w.output.kept.Bytes()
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
	w.process, w.results, w.spool, w.asked = nil, nil, nil, 0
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

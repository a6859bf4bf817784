// Package worker makes simulated runs in child processes. A process can hold
// only one simulation at a time, and may die of an operator's panic.
package worker

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// A worker reads orders from its standard input, and inherits these two files.
const (
	resultsFD = 3
	spoolFD   = 4
)

// order is a conformance.Job on its way to a worker.
type order struct {
	Scenario            []byte
	Seed                int64
	Out                 string
	Brief, FailuresOnly bool
	Detail              explore.Detail
	// Spool asks for each event as it happens.
	Spool bool
}

type answer struct {
	Run    reports.Run
	Digest explore.Digest
	// Goroutines counts those of the process. What a run leaves blocked stays for good.
	Goroutines int
}

// Serve makes this process a worker until its input ends, and then exits.
func Serve(runner *conformance.Runner) {
	// A simulation runs one goroutine at a time anyway, and makes only short-lived garbage.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(600)
	widenPages()
	// That much garbage is too much beside the long trace of an operator that spins.
	debug.SetMemoryLimit(200 << 20)
	// Nothing reads a heap profile, and its table of stacks only grows.
	runtime.MemProfileRate = 0
	os.Args = os.Args[:1]
	// testing/synctest wants a *testing.T, and this is how a program gets one.
	testing.Main(func(string, string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "worker", F: func(t *testing.T) {
		if err := serve(t, runner); err != nil {
			t.Fatal(err)
		}
	}}}, nil, nil)
}

func serve(t *testing.T, runner *conformance.Runner) error {
	orders, results := json.NewDecoder(os.Stdin), json.NewEncoder(os.NewFile(resultsFD, "results"))
	spool := os.NewFile(spoolFD, "spool")
	for {
		var o order
		if err := orders.Decode(&o); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		scenario, err := scenarios.Parse("the order", o.Scenario)
		if err != nil {
			return err
		}
		job := conformance.Job{Scenario: scenario, Seed: o.Seed, Out: o.Out, Brief: o.Brief, FailuresOnly: o.FailuresOnly}
		if o.Spool {
			job.Spool = spool
		}
		var a answer
		a.Run = runner.Simulate(t, a.Digest.Watch(job, o.Detail))
		a.Goroutines = runtime.NumGoroutine()
		if err := results.Encode(a); err != nil {
			return err
		}
	}
}

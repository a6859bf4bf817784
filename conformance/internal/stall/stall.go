// Package stall notices that the clock of a testing/synctest bubble stands still, and says which goroutine holds it.
package stall

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Limits say how many looks in a row may find no progress. Looks are counted, and not time, since a process may be
// suspended.
type Limits struct {
	Look time.Duration
	// Waiting is for goroutines that all wait, and Busy for when one works, which takes long on a loaded machine.
	Waiting, Busy int
}

// Default is what every simulation is held to.
var Default = Limits{Look: time.Second, Waiting: 10, Busy: 120}

// header matches the first line of a goroutine's stack, and takes its state and its bubble.
var header = regexp.MustCompile(`^goroutine \d+ [^[]*\[([^,\]]+)[^\]]*synctest bubble (\d+)`)

// Bubble identifies the bubble of the calling goroutine; empty if it is in none.
func Bubble() string {
	line := make([]byte, 256)
	if match := header.FindSubmatch(line[:runtime.Stack(line, false)]); match != nil {
		return string(match[2])
	}
	return ""
}

// Watch returns nil when done is closed, or else the reason why there is no progress.
// It must be called outside the bubble.
func Watch(done <-chan struct{}, limits Limits, progress func() (bubble string, steps uint64)) error {
	ticker := time.NewTicker(limits.Look)
	defer ticker.Stop()
	var last uint64
	for still := 0; ; {
		select {
		case <-done:
			return nil
		case <-ticker.C:
		}
		bubble, steps := progress()
		if still++; steps != last {
			last, still = steps, 0
		}
		if still < limits.Waiting {
			continue
		}
		holders := holdersOf(bubble)
		if len(holders) > 0 && (still >= limits.Busy || !slices.ContainsFunc(holders, goroutine.isBusy)) {
			if _, steps := progress(); steps == last {
				return explain(holders, time.Duration(still)*limits.Look)
			}
		}
	}
}

type goroutine struct {
	state, stack string
}

func (g goroutine) isBusy() bool {
	return slices.Contains([]string{"running", "runnable", "syscall", "preempted", "copystack"}, g.state) ||
		strings.HasPrefix(g.state, "GC ")
}

// holdersOf returns the goroutines of a bubble that keep its clock from moving.
func holdersOf(bubble string) []goroutine {
	dump := make([]byte, 1<<20)
	for runtime.Stack(dump, true) == len(dump) {
		dump = make([]byte, 4*len(dump))
	}
	var holders []goroutine
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		if match := header.FindStringSubmatch(stack); match != nil && match[2] == bubble &&
			!strings.HasSuffix(match[1], "(durable)") {
			holders = append(holders, goroutine{state: match[1], stack: stack})
		}
	}
	return holders
}

func (g goroutine) fix() string {
	switch {
	case g.isBusy():
		return "never waits: a loop that polls must sleep, and a call to the system must return"
	case g.state == "IO wait":
		return "waits on a socket or a pipe: turn off metrics, probes and webhooks, and reach the cluster only through Env"
	case strings.HasPrefix(g.state, "sync.") && strings.Contains(g.state, "Mutex"):
		return "waits for a mutex: its holder must not sleep or make a request"
	}
	return "waits on something from outside the run: make channels, queues and contexts inside the Operator function"
}

func explain(holders []goroutine, waited time.Duration) error {
	const maxShown, lines = 3, 25
	var text strings.Builder
	for _, g := range holders[:min(maxShown, len(holders))] {
		stack := strings.Split(strings.TrimSpace(g.stack), "\n")
		fmt.Fprintf(&text, "\nThis one %s.\n  %s", g.fix(), strings.Join(stack[:min(lines, len(stack))], "\n  "))
	}
	if len(holders) > maxShown {
		fmt.Fprintf(&text, "\nSo do %d more.", len(holders)-maxShown)
	}
	return fmt.Errorf("virtual time stood still for %s of real time, because a goroutine holds the clock.%s", waited,
		&text)
}

package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/reports"
)

// named is how many of the runs under way the progress line names.
const named = 3

// tally follows a batch for the progress line. Its methods may be called from any goroutine.
type tally struct {
	due int

	mu           sync.Mutex
	done, failed int
	// running has the oldest first.
	running []string
}

func (t *tally) begin(scenario string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = append(t.running, scenario)
}

func (t *tally) end(scenario string, verdict reports.Verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.Index(t.running, scenario)
	t.running = slices.Delete(t.running, i, i+1)
	t.done++
	if verdict == reports.Fail {
		t.failed++
	}
}

func (t *tally) status(interrupted bool) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if interrupted {
		return "stopping " + count(len(t.running), "run") + ", and then writing the report"
	}
	text := fmt.Sprintf("%d of %s done", t.done, count(t.due, "run"))
	if t.failed > 0 {
		text += fmt.Sprintf(", %d failed", t.failed)
	}
	if len(t.running) > 0 {
		text += "  running " + strings.Join(t.running[:min(named, len(t.running))], ", ")
	}
	if more := len(t.running) - named; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

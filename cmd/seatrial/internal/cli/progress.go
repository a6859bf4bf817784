package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/reports"
)

// maxNamed is how many of the runs under way the progress line names.
const maxNamed = 3

// progress follows a batch for the progress line. Its methods may be called from any goroutine.
type progress struct {
	due int

	mu           sync.Mutex
	done, failed int
	// running has the oldest first.
	running []string
}

// note takes a run as it begins, with no verdict, and again as it ends.
func (p *progress) note(run reports.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if run.Verdict == "" {
		p.running = append(p.running, run.Scenario)
		return
	}
	if i := slices.Index(p.running, run.Scenario); i >= 0 {
		p.running = slices.Delete(p.running, i, i+1)
	}
	p.done++
	if run.Verdict == reports.Fail {
		p.failed++
	}
}

func (p *progress) status(interrupted bool) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if interrupted {
		return "stopping " + count(len(p.running), "run") + ", and then writing the report"
	}
	text := fmt.Sprintf("%d of %s done", p.done, count(p.due, "run"))
	if p.failed > 0 {
		text += fmt.Sprintf(", %d failed", p.failed)
	}
	if len(p.running) > 0 {
		text += "  running " + strings.Join(p.running[:min(maxNamed, len(p.running))], ", ")
	}
	if more := len(p.running) - maxNamed; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

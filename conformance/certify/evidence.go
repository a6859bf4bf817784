package certify

import (
	"fmt"
	"path/filepath"

	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// evidence is a run of a report, with what is needed of its trace once that has been read.
type evidence struct {
	reports.Run
	digest string
	// header is nil if the run never began.
	header *trace.Header
	ready  reports.Readiness

	// Only a verification fills these in. today is the run as this release judges it.
	scenario     *scenarios.Scenario
	scenarioFile []byte
	today        reports.Run
}

// hasOtherRules reports whether the release that made the run may have judged it differently.
func (e evidence) hasOtherRules() bool { return e.Rules != reports.Rules }

// examine also returns the run's trace; nil if it has none.
func examine(dir string, run reports.Run) (evidence, *trace.Trace, error) {
	e := evidence{Run: run, today: run}
	if run.Dir == "" {
		return e, nil, nil
	}
	if !filepath.IsLocal(run.Dir) {
		return e, nil, fmt.Errorf("%s: the folder of %s, %q, is not inside the report's", filepath.Join(dir, store.Report),
			run.Scenario, run.Dir)
	}
	path := filepath.Join(dir, run.Dir, store.Trace)
	t, err := trace.Load(path)
	if err != nil {
		return e, nil, err
	}
	if e.digest, err = checksums.OfFile(path); t == nil || err != nil {
		return e, nil, err
	}
	header := t.Header // a copy, so that the events can be freed
	e.header = &header
	e.ready, _ = probe.Readiness(t) // Judge meets the same error, and makes it the verdict
	return e, t, nil
}

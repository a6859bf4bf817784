package conformance

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/conformance/internal/timeline"
	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// errJudgedBySecret ends a run whose saved trace would get another verdict than the run deserves.
var errJudgedBySecret = errors.New("the verdict depends on the text of a secret value, which no trace may hold; " +
	"let the target's conditions compare that value whole, or not read it")

// evidence is what may be shown of a run. Stories and pages shorten values, after which a secret among
// them could no longer be recognised, so they are told from a trace that has already been redacted.
type evidence struct {
	runner.Record
	judgement invariants.Judgement
	// lines is the trace's file, once judge has made it.
	lines []byte
}

// judge reaches the verdict on the trace as it is saved. Nothing is redacted for a run of which nothing is shown.
func (e *evidence) judge(job Job) reports.Run {
	var result reports.Run
	result, e.judgement = judge(e.Trace)
	isSilent := result.Verdict == reports.Pass && len(result.Waived)+len(result.Clues)+len(result.Warnings) == 0
	if isSilent && e.Err == nil && !job.keeps(result.Verdict) {
		return result
	}
	recorded := e.Trace
	var err error
	if e.Trace, e.lines, err = e.Secrets.Trace(recorded); err != nil {
		e.Err, e.judgement = errors.Join(e.Err, err), invariants.Judgement{}
		return reports.Run{Scenario: result.Scenario, Seed: result.Seed}
	}
	if e.Trace == recorded {
		return result
	}
	unredacted := result
	if result, e.judgement = judge(e.Trace); !sameFindings(result, unredacted) {
		e.Err = errors.Join(e.Err, errJudgedBySecret)
	}
	return result
}

func sameFindings(a, b reports.Run) bool {
	same := func(a, b reports.Violation) bool { return a.Invariant == b.Invariant }
	return a.Verdict == b.Verdict && slices.EqualFunc(a.Violations, b.Violations, same) &&
		slices.EqualFunc(a.Waived, b.Waived, same)
}

func (e *evidence) save(dir string, scenario *scenarios.Scenario, result reports.Run) error {
	log, outputs := timeline.Date(e.Log, e.LogMarks, e.Secrets.Scrub)
	if err := cmp.Or(
		atomicfile.Write(filepath.Join(dir, "scenario.yaml"), scenario.YAML()),
		atomicfile.Write(filepath.Join(dir, "trace.jsonl"), e.lines),
		atomicfile.Write(filepath.Join(dir, "operator.log"), log),
	); err != nil {
		return err
	}
	page, err := timeline.Page(timeline.Run{Result: result, About: scenario.About, Trace: e.Trace, Lines: e.lines, Violations: e.judgement.Violations, Log: outputs})
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, "index.html"), page)
}

package conformance

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/play"
	"github.com/seatrial/seatrial/conformance/internal/timeline"
	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// evidence is what may be shown of a run. Stories and pages shorten values, after which a secret among
// them could no longer be recognised, so they are told from a trace that has already been scrubbed.
type evidence struct {
	play.Record
	judgement invariants.Judgement

	// lines is the trace's file, once redact has made it.
	lines []byte
	err   error
}

// redact reports whether it has replaced the trace. That becomes nil if it cannot be read without its secrets.
func (e *evidence) redact() bool {
	if e.Trace == nil || e.lines != nil {
		return false
	}
	var file bytes.Buffer
	e.err = trace.Write(&file, e.Trace)
	if e.lines = e.Secrets.Scrub(file.Bytes()); bytes.Equal(e.lines, file.Bytes()) {
		return false
	}
	var err error
	if e.Trace, err = trace.Read("", bytes.NewReader(e.lines)); err != nil {
		e.Trace = nil
	}
	e.judgement.Violations = nil
	return true
}

// reword tells the result's violations again without the secrets. The verdict stays that of the true trace.
func (e *evidence) reword(result *reports.Run) {
	if !e.redact() {
		return
	}
	var again reports.Run
	if e.Trace != nil {
		again, e.judgement = judge(e.Trace)
	}
	result.Clues = again.Clues
	retold := slices.Concat(again.Violations, again.Waived)
	for _, violations := range [][]reports.Violation{result.Violations, result.Waived} {
		for i, v := range violations {
			violations[i].Story = nil
			if n := slices.IndexFunc(retold, func(told reports.Violation) bool { return told.Invariant == v.Invariant }); n >= 0 {
				violations[i] = retold[n]
			}
		}
	}
}

func (e *evidence) save(dir string, scenario *scenarios.Scenario, result reports.Run) error {
	if e.redact(); e.err != nil {
		return e.err
	}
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

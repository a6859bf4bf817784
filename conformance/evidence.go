package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/conformance/internal/timeline"
	"github.com/seatrial/seatrial/internal/logline"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

// errJudgedBySecret ends a run whose saved trace would get another verdict than the run deserves.
var errJudgedBySecret = errors.New("the verdict depends on the text of a secret value, which no trace may hold; " +
	"let the target's conditions compare that value whole, or not read it")

// evidence is a run's record on its way to a result. Call redact before save.
type evidence struct {
	runner.Record
	job       Job
	result    reports.Run
	judgement invariants.Judgement
	// lines is the trace's file, once redact has made it.
	lines []byte
}

// judgeRecord reaches the verdict on the trace as it was recorded.
func judgeRecord(job Job, record runner.Record) *evidence {
	e := &evidence{Record: record, job: job, result: job.blank()}
	if record.Trace != nil {
		e.result, e.judgement = judge(record.Trace)
	}
	return e
}

// redact takes the secrets out of the trace, and completes the result with text that has none.
func (e *evidence) redact() *evidence {
	r := &e.result
	// Redacting is slow, and is left out for a run of which nothing is shown.
	isSilent := r.Verdict == reports.Pass && len(r.Waived)+len(r.Clues)+len(r.Warnings) == 0
	if e.Trace != nil && (!isSilent || e.Err != nil || e.job.keeps(r.Verdict)) {
		e.redactTrace()
	}
	// Then the target is as likely at fault as the operator, whose log may say how.
	if e.judgement.NeverSettled {
		r.Clues = append(r.Clues, logClue(e.Secrets.Scrub(e.Log), e.EndOfLog))
	}
	r.Needs = needs(e.job.Scenario)
	scrub(r, func(text *string) { *text = e.Secrets.ScrubProse(*text) })
	if err := e.Err; err != nil {
		// What the operator did after the harness broke proves nothing. What it did before an interrupt, or before a
		// step was refused, still stands.
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		} else if r.Verdict != reports.Fail || !errors.As(err, new(runner.RefusedError)) {
			r.Verdict, r.Violations, r.Waived, r.Judged = reports.Error, nil, nil, nil
		}
		r.Reason, r.Error = "", reports.RunError{}
		*r = withError(*r, err)
		r.Reason = strings.TrimSpace(string(e.Secrets.Scrub([]byte(err.Error()))))
		r.Error.Message = string(e.Secrets.Scrub([]byte(r.Error.Message)))
	}
	return e
}

// redactTrace judges the redacted trace again. Stories and pages shorten values, after which a secret among them could
// no longer be recognized, so they are told from that trace.
func (e *evidence) redactTrace() {
	recorded, unredacted := e.Trace, e.result
	var err error
	if e.Trace, e.lines, err = e.Secrets.Trace(recorded); err != nil {
		e.Err, e.judgement = errors.Join(e.Err, err), invariants.Judgement{}
		e.result = e.job.blank()
	} else if e.Trace != recorded {
		if e.result, e.judgement = judge(e.Trace); !sameFindings(e.result, unredacted) {
			e.Err = errors.Join(e.Err, errJudgedBySecret)
		}
	}
}

func sameFindings(a, b reports.Run) bool {
	same := func(a, b reports.Violation) bool { return a.Invariant == b.Invariant }
	return a.Verdict == b.Verdict && slices.EqualFunc(a.Violations, b.Violations, same) &&
		slices.EqualFunc(a.Waived, b.Waived, same)
}

// save writes the run's files, if its job keeps them, and returns the result.
func (e *evidence) save() reports.Run {
	result := e.result
	if !e.job.keeps(result.Verdict) {
		return result
	}
	scenario, _ := e.job.Scenario.WithoutSecrets()
	result.Dir = store.RunDir(scenario.Name, e.job.Seed)
	log, outputs := timeline.Date(e.Log, e.LogMarks, e.Secrets.Scrub)
	files := map[string][]byte{store.Scenario: scenario.YAML(), store.Trace: e.lines, store.Log: log}
	page, err := timeline.Page(timeline.Run{
		Result: result, About: scenario.About, Trace: e.Trace, Lines: e.lines,
		Violations: e.judgement.Violations, Log: outputs, GoTest: e.job.goTest,
	})
	if err == nil {
		files[store.Page] = page
	}
	dir := filepath.Join(e.job.Out, result.Dir)
	if unwritten := store.Write(dir, files); unwritten != nil {
		// Part of a run's files cannot be replayed, and on a full disk the report needs their room.
		for name := range files {
			_ = os.Remove(filepath.Join(dir, name))
		}
		_ = os.Remove(dir)
		result.Dir, err = "", unwritten
	}
	if err != nil {
		return withError(result, err)
	}
	return result
}

// logClue has the log's errors, or its end if it has none. Both texts must be free of secrets.
func logClue(log []byte, end string) string {
	const maxErrors, maxLines, widest = 3, 8, 400
	clue, lines := "the operator's last errors are:", logline.Errors(string(log), maxErrors)
	if len(lines) == 0 {
		clue, lines = "the operator's log ends with:", strings.Split(end, "\n")[1:]
	}
	if len(lines) == 0 {
		return "the operator logged nothing"
	}
	for _, line := range lines[max(0, len(lines)-maxLines):] {
		clue += fmt.Sprintf("\n    %.*s", widest, strings.TrimSpace(line))
	}
	return clue
}

func scrub(result *reports.Run, clean func(*string)) {
	clean(&result.Reason)
	clean(&result.Error.Message)
	for i := range result.Clues {
		clean(&result.Clues[i])
	}
	for i := range result.Warnings {
		clean(&result.Warnings[i].Message)
	}
	for name, reason := range result.NotJudged {
		clean(&reason)
		result.NotJudged[name] = reason
	}
	for _, violations := range [][]reports.Violation{result.Violations, result.Waived} {
		for i := range violations {
			clean(&violations[i].Message)
			clean(&violations[i].Waiver)
			clean(&violations[i].Cause.Kind)
			for j := range violations[i].Story {
				clean(&violations[i].Story[j].What)
			}
		}
	}
}

package conformance

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// needsPatience reports whether a run has only violations that a longer quiet period might have avoided.
func needsPatience(result reports.Run, record runner.Record) bool {
	if result.Verdict != reports.Inconclusive || record.Trace == nil {
		return false
	}
	judgement, err := invariants.Judge(record.Trace)
	return err == nil && judgement.NeedsPatience
}

// confirm plays a job once more, with settles that wait out a slow operator's pauses.
func (r *Runner) confirm(ctx context.Context, job Job, unconfirmed reports.Run, first runner.Record) reports.Run {
	patient := job
	patient.patient, patient.Taps.Spool = true, nil
	// The files of the first run must not stay behind as if they were this one's.
	if unconfirmed.Dir != "" {
		patient.Keep = KeepAll
	}
	result, second := r.runOnce(ctx, patient)
	seconds := unconfirmed.Seconds + result.Seconds
	if result.Verdict == reports.Pass && !pauses(second.Trace, r.options.Target.Timeouts.Quiet) {
		// The operator is not slow, so the first run met a fault that does not show every time.
		first.Trace.Header.Prompt = true
		result = judgeRecord(job, first).redact().save()
	}
	result.Seconds = seconds
	return result
}

// pauses reports whether the operator went back to work by itself, after a spell in which a settle would have ended.
func pauses(t *trace.Trace, quiet time.Duration) bool {
	s, err := model.New(t.Header)
	if err != nil {
		return false
	}
	var last time.Duration
	for _, e := range s.Replay(t.Events) {
		if e.IsWork() && e.At-last >= quiet {
			return true
		}
		if e.IsWork() || e.Step != nil {
			last = e.At
		}
	}
	return false
}

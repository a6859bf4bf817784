package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/play"
	"github.com/seatrial/seatrial/conformance/internal/story"
	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Invariant is a promise that every run is judged by.
type Invariant struct {
	Name    string `json:"name"`
	Promise string `json:"promise"`
	// Needs is the feature without which it is not judged.
	Needs scenarios.Feature `json:"needs,omitempty"`
}

// Invariants returns them all.
func Invariants() []Invariant {
	var all []Invariant
	for _, i := range invariants.All() {
		all = append(all, Invariant{Name: i.Name, Promise: i.Promise, Needs: i.Needs})
	}
	return all
}

// Judge reaches the verdict on a trace. It needs nothing else.
func Judge(t *trace.Trace) reports.Run {
	result, _ := judge(t)
	return result
}

func judge(t *trace.Trace) (result reports.Run, neverSettled bool) {
	result = reports.Run{Scenario: t.Header.Scenario, Seed: t.Header.Seed, Verdict: reports.Pass}
	judgement, err := invariants.Judge(t)
	if err != nil {
		return withError(result, err), false
	}
	result.NotJudged, result.Clues = judgement.NotJudged, judgement.Clues
	for _, v := range judgement.Violations {
		violation := reports.Violation{Invariant: v.Invariant, Message: v.Message, Waiver: v.Waiver, Story: story.Tell(t, v)}
		if v.Waiver != "" {
			result.Waived = append(result.Waived, violation)
		} else {
			result.Violations = append(result.Violations, violation)
		}
	}
	switch {
	case len(result.Violations) > 0:
		result.Verdict = reports.Fail
	case len(judgement.Inconclusive) > 0:
		result.Verdict, result.Reason = reports.Inconclusive, strings.Join(judgement.Inconclusive, "\n")
	}
	return result, judgement.NeverSettled
}

// conclude judges a run and writes its files.
func conclude(job Job, record play.Record) reports.Run {
	result := reports.Run{Scenario: job.Scenario.Name, Seed: job.Seed}
	if record.Trace != nil {
		var neverSettled bool
		// Then the target is as likely at fault as the operator, whose log may say how.
		if result, neverSettled = judge(record.Trace); neverSettled {
			result.Clues = append(result.Clues, logClue(string(record.Secrets.Scrub([]byte(record.EndOfLog)))))
		}
	}
	if record.Err != nil {
		// What the operator did after the harness broke proves nothing. What it did before an interrupt still stands.
		if errors.Is(record.Err, context.Canceled) {
			record.Err = errors.New("interrupted")
		} else {
			result.Verdict, result.Violations, result.Waived = reports.Error, nil, nil
		}
		result.Reason = ""
		result = withError(result, record.Err)
	}
	if job.keeps(result.Verdict) {
		result.Dir = path.Join("runs", fmt.Sprintf("%s-%d", job.Scenario.Name, job.Seed))
		if err := save(filepath.Join(job.Out, result.Dir), job, record); err != nil {
			result = withError(result, err)
		}
	}
	scrub(&result, func(text *string) { *text = string(record.Secrets.Scrub([]byte(*text))) })
	return result
}

func logClue(end string) string {
	const mostLines, widest = 8, 240
	lines := strings.Split(end, "\n")[1:]
	if len(lines) == 0 {
		return "the operator logged nothing"
	}
	clue := "the operator's log ends with:"
	for _, line := range lines[max(0, len(lines)-mostLines):] {
		clue += fmt.Sprintf("\n%.*s", widest, line)
	}
	return clue
}

func scrub(result *reports.Run, clean func(*string)) {
	clean(&result.Reason)
	for i := range result.Clues {
		clean(&result.Clues[i])
	}
	for _, violations := range [][]reports.Violation{result.Violations, result.Waived} {
		for i := range violations {
			clean(&violations[i].Message)
			for j := range violations[i].Story {
				clean(&violations[i].Story[j].What)
			}
		}
	}
}

// withError keeps a failure, since a violation ranks above an error.
func withError(result reports.Run, err error) reports.Run {
	if result.Verdict != reports.Fail {
		result.Verdict = reports.Error
	}
	result.Reason = strings.TrimSpace(result.Reason + "\n" + err.Error())
	return result
}

func save(dir string, job Job, record play.Record) error {
	var lines bytes.Buffer
	if record.Trace != nil {
		if err := trace.Write(&lines, record.Trace); err != nil {
			return err
		}
	}
	return cmp.Or(
		atomicfile.Write(filepath.Join(dir, "scenario.yaml"), job.Scenario.YAML()),
		atomicfile.Write(filepath.Join(dir, "trace.jsonl"), record.Secrets.Scrub(lines.Bytes())),
		atomicfile.Write(filepath.Join(dir, "operator.log"), record.Secrets.Scrub(record.Log)),
	)
}

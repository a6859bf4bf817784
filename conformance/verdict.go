package conformance

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

func needs(s *scenarios.Scenario) (features []string) {
	for _, feature := range s.Needs {
		features = append(features, string(feature))
	}
	return features
}

// conclude judges a run and writes its files.
func conclude(job Job, record runner.Record) reports.Run {
	result := reports.Run{Scenario: job.Scenario.Name, Seed: job.Seed}
	e := evidence{Record: record}
	if record.Trace != nil {
		result = e.judge(job)
		// Then the target is as likely at fault as the operator, whose log may say how.
		if e.judgement.NeverSettled {
			result.Clues = append(result.Clues, logClue(record.EndOfLog))
		}
	}
	result.Needs = needs(job.Scenario)
	scrub(&result, func(text *string) { *text = record.Secrets.ScrubProse(*text) })
	if err := e.Err; err != nil {
		// What the operator did after the harness broke proves nothing. What it did before an interrupt still stands.
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		} else {
			result.Verdict, result.Violations, result.Waived, result.Judged = reports.Error, nil, nil, nil
		}
		result.Reason = ""
		result = withError(result, errors.New(string(record.Secrets.Scrub([]byte(err.Error())))))
	}
	if job.keeps(result.Verdict) {
		result.Dir = path.Join("runs", fmt.Sprintf("%s-%d", job.Scenario.Name, job.Seed))
		if err := e.save(filepath.Join(job.Out, result.Dir), job.Scenario, result); err != nil {
			result = withError(result, err)
		}
	}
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

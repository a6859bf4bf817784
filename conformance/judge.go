package conformance

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/story"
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

func judge(t *trace.Trace) (reports.Run, invariants.Judgement) {
	result := reports.Run{Scenario: t.Header.Scenario, Seed: t.Header.Seed, Verdict: reports.Pass}
	judgement, err := invariants.Judge(t)
	if err != nil {
		return withError(result, err), invariants.Judgement{}
	}
	for _, name := range judgement.Checked {
		if judgement.Exercised[name] {
			result.Judged = append(result.Judged, name)
		} else {
			result.NotExercised = append(result.NotExercised, name)
		}
	}
	result.Warnings, result.Waivers = judgement.Warnings, judgement.Waivers
	result.NotJudged, result.Clues = judgement.NotJudged, judgement.Clues
	for _, v := range judgement.Violations {
		violation := reports.Violation{
			Invariant: v.Invariant, Message: v.Message, Reason: v.Reason, Cause: v.Cause(), After: v.After,
			Waiver: v.Waiver, Story: story.Tell(t, v),
		}
		if v.Waiver != "" {
			result.Waived = append(result.Waived, violation)
		} else {
			result.Violations = append(result.Violations, violation)
		}
	}
	switch {
	case len(result.Violations) > 0:
		result.Verdict = reports.Fail
	case judgement.Refusal != "":
		result.Verdict, result.Reason, result.Judged, result.NotExercised = reports.Error, judgement.Refusal, nil, nil
	case cutShortBy(judgement) != nil:
		v := cutShortBy(judgement)
		result.Verdict = reports.Skip
		result.Reason = fmt.Sprintf("the run ended at a waived violation of %s (%s), and these steps were not played: %s",
			v.Invariant, v.Waiver, strings.Join(v.Found.Outcome.Unplayed, "; "))
	case len(judgement.Inconclusive) > 0:
		result.Verdict, result.Reason = reports.Inconclusive, strings.Join(judgement.Inconclusive, "\n")
	}
	return result, judgement
}

// cutShortBy returns the violation after which steps were dropped; nil if there is none.
func cutShortBy(judgement invariants.Judgement) *invariants.Violation {
	for i, v := range judgement.Violations {
		if v.Found.Outcome != nil && len(v.Found.Outcome.Unplayed) > 0 {
			return &judgement.Violations[i]
		}
	}
	return nil
}

package conformance

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/story"
	"github.com/seatrial/seatrial/conformance/target"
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
	result.Judged = judged(t.Header, judgement)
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
	return result, judgement
}

func judged(header trace.Header, judgement invariants.Judgement) (names []string) {
	for _, i := range invariants.All() {
		names = append(names, i.Name)
	}
	var promises target.Promises
	_ = json.Unmarshal(header.Promises, &promises) // the judge has read them
	for _, i := range promises.Invariants {
		names = append(names, i.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return judgement.NotJudged[name] != "" })
}

package explore

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// pattern is a kind of step, or two in their order.
type pattern [2]string

func patternsOf(steps []scenarios.Step) []pattern {
	var all []pattern
	var earlier []string
	for i, label := range probe.Labels(steps) {
		if steps[i].Settles() {
			continue
		}
		for _, first := range append(earlier, "") {
			if p := (pattern{first, label}); !slices.Contains(all, p) {
				all = append(all, p)
			}
		}
		earlier = append(earlier, label)
	}
	return all
}

// tally counts runs, and those of them that showed each symptom.
type tally struct {
	runs   int
	failed map[finding.Symptom]int
}

func (t *tally) add(symptoms []finding.Symptom) {
	if t.runs++; t.failed == nil && len(symptoms) > 0 {
		t.failed = map[finding.Symptom]int{}
	}
	for _, symptom := range symptoms {
		t.failed[symptom]++
	}
}

func (t *tally) nearlyAlways(symptom finding.Symptom) bool {
	const leastFailures = 3
	return t.failed[symptom] >= leastFailures && 10*t.failed[symptom] >= 9*t.runs
}

// knownFailures learns which patterns nearly always lead to one failure, whether it is a finding or waived.
type knownFailures struct {
	all       tally
	byPattern map[pattern]*tally
	doomed    map[pattern]bool
}

func newKnownFailures() *knownFailures {
	return &knownFailures{byPattern: map[pattern]*tally{}, doomed: map[pattern]bool{}}
}

func (k *knownFailures) learn(t *trial) {
	if t.run.Verdict == "" || t.run.Verdict == reports.Error {
		return
	}
	var symptoms []finding.Symptom
	for _, v := range slices.Concat(t.run.Violations, t.run.Waived) {
		symptoms = append(symptoms, finding.SymptomOf(v))
	}
	k.all.add(symptoms)
	patterns := patternsOf(t.scenario.Steps)
	// A failure that was expected says nothing against the scenario's other steps.
	expected := len(symptoms) > 0 && k.expects(patterns)
	for _, p := range patterns {
		if expected && !k.doomed[p] {
			continue
		}
		if k.byPattern[p] == nil {
			k.byPattern[p] = &tally{}
		}
		k.byPattern[p].add(symptoms)
		delete(k.doomed, p)
		for symptom := range k.byPattern[p].failed {
			// What every run shows cannot be avoided.
			if k.byPattern[p].nearlyAlways(symptom) && !k.all.nearlyAlways(symptom) {
				k.doomed[p] = true
			}
		}
	}
}

// isEmpty reports whether nothing is expected to fail. It is true of nil.
func (k *knownFailures) isEmpty() bool { return k == nil || len(k.doomed) == 0 }

func (k *knownFailures) expects(patterns []pattern) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return k.doomed[p] })
}

// dooms reports whether a scenario is all but sure to fail in a known way.
func (k *knownFailures) dooms(steps []scenarios.Step) bool {
	return !k.isEmpty() && k.expects(patternsOf(steps))
}

// waived is a violation that the target waives in one of the scenarios that a search starts from.
type waived struct {
	symptom finding.Symptom
	trigger []string
}

// covers reports whether a violation is the waived one, in a scenario that has all of that one's changes and faults.
func (w waived) covers(v reports.Violation, steps []scenarios.Step) bool {
	return finding.SymptomOf(v) == w.symptom && finding.IsSubsequence(w.trigger, finding.Trigger(steps))
}

package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/internal/fields"
	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const fieldKind = "changed field"

// fieldPlan is a scenario that changes one field.
type fieldPlan struct {
	field *fields.Field
	// changes are each played to a settle.
	changes []scenarios.Step
	// value is the index of the value that it sets and takes back; -1 if it does something else.
	value int
}

// fieldSearch sets each field and takes that back. Fields that turn out to matter are then changed, removed, and given
// to the other searches.
type fieldSearch struct {
	*config
	// untried has this shard's fields, and further the plans that their results call for.
	untried, further []fieldPlan
	begun            int
	tried            []reports.FieldResult
}

func newFieldSearch(c *config) *fieldSearch {
	s := &fieldSearch{config: c}
	for i := range c.fields {
		if c.Random && c.Shard.Owns(uint64(i)) {
			s.untried = append(s.untried, setAndUndo(&c.fields[i], 0))
		}
	}
	return s
}

func setAndUndo(f *fields.Field, value int) fieldPlan {
	return fieldPlan{field: f, changes: []scenarios.Step{f.Sets[value], f.Undo}, value: value}
}

// next gives most turns to fields that have not been tried at all.
func (s *fieldSearch) next(*knownFailures) *trial {
	from := &s.untried
	if len(s.untried) == 0 || len(s.further) > 0 && s.begun%3 == 2 {
		from = &s.further
	}
	if len(*from) == 0 {
		return nil
	}
	plan := (*from)[0]
	*from, s.begun = (*from)[1:], s.begun+1
	steps := []scenarios.Step{{Create: new(generate.UsualSize)}}
	for _, change := range plan.changes {
		steps = append(steps, scenarios.Step{Settle: &scenarios.Settle{}}, change)
	}
	// A warning gives only the name of its scenario.
	name := fmt.Sprintf("%.80s-%06x", strings.Join(fieldpath.Names(plan.field.Path), "."), probe.Hash(steps)&0xffffff)
	scenario := &scenarios.Scenario{Name: name, Steps: steps}
	return &trial{scenario: scenario, base: scenario, plan: &plan, seed: s.Seed, kind: fieldKind,
		digest: probe.Digest{Detail: probe.Acts}}
}

// learn returns the edit that a trial has shown to work, and to change something; nil if there is none.
func (s *fieldSearch) learn(t *trial) *generate.Edit {
	if t.plan == nil || t.run.Verdict == "" {
		return nil
	}
	f, value, outcome := t.plan.field, t.plan.value, outcomeOf(t)
	s.record(f.Path, outcome, t.run.Warnings)
	if value < 0 {
		return nil
	}
	if value == 0 && f.Remove.Name() != "" {
		s.further = append(s.further, fieldPlan{field: f, changes: []scenarios.Step{f.Remove, f.Undo}, value: -1})
	}
	if value+1 < len(f.Sets) && f.Choices {
		s.further = append(s.further, setAndUndo(f, value+1))
	}
	if outcome != reports.FieldFollowed {
		return nil
	}
	if value+1 < len(f.Sets) {
		s.further = append(s.further, fieldPlan{field: f, changes: f.Sets[value : value+2], value: -1})
	}
	return &generate.Edit{Do: f.Sets[value], Undo: f.Undo, Restarts: t.digest.Edit.Restarts}
}

func outcomeOf(t *trial) reports.FieldOutcome {
	switch edit := t.digest.Edit; {
	case t.run.Verdict == reports.Fail || len(t.run.Waived) > 0 && t.digest.GaveUp:
		return reports.FieldFailed
	case t.run.Verdict != reports.Pass:
		return reports.FieldUnsettled
	case edit.Refused:
		return reports.FieldRefused
	case edit.Effective:
		return reports.FieldFollowed
	}
	return reports.FieldIgnored
}

func (s *fieldSearch) record(path string, outcome reports.FieldOutcome, warnings []reports.Warning) {
	result := reports.FieldResult{Path: path, Runs: 1, Outcome: outcome}
	if i := slices.IndexFunc(warnings, func(w reports.Warning) bool {
		return w.Kind == invariants.HistoryDependent
	}); i >= 0 {
		result.Warning = warnings[i].Message
	}
	s.tried = reports.AddField(s.tried, result)
}

package reports

import (
	"cmp"
	"slices"
)

// FieldResult is what came of changing one field of the resource.
type FieldResult struct {
	Path string `json:"path"`
	Runs int    `json:"runs"`
	// Outcome is the most telling of its runs'.
	Outcome FieldOutcome `json:"outcome"`
	// Warning is the first about a child that did not follow the field, such as a label that stayed behind.
	Warning string `json:"warning,omitempty"`
}

// FieldOutcome sums up a change of a field.
type FieldOutcome string

// The outcomes.
const (
	// FieldFailed means that an invariant was violated.
	FieldFailed FieldOutcome = "failed"
	// FieldFollowed means that the operator changed a child, and broke no promise.
	FieldFollowed FieldOutcome = "followed"
	// FieldIgnored means that it changed no child.
	FieldIgnored FieldOutcome = "no effect"
	// FieldUnsettled means that the run had no verdict: the value may be invalid, or the operator turned it down.
	FieldUnsettled FieldOutcome = "did not settle"
	// FieldRefused means that the API server or a webhook turned the change, or the way back, down.
	FieldRefused FieldOutcome = "refused"
)

// FieldOutcomes returns them all, the most telling first.
func FieldOutcomes() []FieldOutcome {
	return []FieldOutcome{FieldFailed, FieldFollowed, FieldIgnored, FieldUnsettled, FieldRefused}
}

// AddField adds a result to a list that is sorted by path, and has each path once.
func AddField(list []FieldResult, r FieldResult) []FieldResult {
	i, found := slices.BinarySearchFunc(list, r, func(a, b FieldResult) int { return cmp.Compare(a.Path, b.Path) })
	if !found {
		return slices.Insert(list, i, r)
	}
	known, order := &list[i], FieldOutcomes()
	known.Runs, known.Warning = known.Runs+r.Runs, cmp.Or(known.Warning, r.Warning)
	if slices.Index(order, r.Outcome) < slices.Index(order, known.Outcome) {
		known.Outcome = r.Outcome
	}
	return list
}

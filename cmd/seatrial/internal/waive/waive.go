// Package waive makes narrow waivers from a report's failures, and adds them to the text of a target.
package waive

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/reports"
)

// For returns the fewest waivers that cover the violations of the runs, without those that the known ones cover.
// Each names a cause, and the steps that led to it.
func For(runs []reports.Run, known []contract.Waiver, reason string) []contract.Waiver {
	var failures []contract.Failure
	for _, run := range runs {
		for _, v := range run.Violations {
			failures = append(failures, contract.Failure{
				Invariant: v.Invariant, Cause: v.Reason, Write: v.Cause.Sort(), After: v.After, Scenario: run.Scenario,
			})
		}
	}
	// The waiver of a short way to a failure covers the longer ways that include it.
	slices.SortStableFunc(failures, func(a, b contract.Failure) int { return len(a.After) - len(b.After) })
	all := slices.Clone(known)
	for _, f := range failures {
		if slices.ContainsFunc(all, func(w contract.Waiver) bool { return w.Covers(f) }) {
			continue
		}
		w := contract.Waiver{Invariant: f.Invariant, Cause: f.Cause, Write: f.Write, After: f.After, Reason: reason}
		if len(f.After) == 0 {
			w.Scenarios = []string{f.Scenario}
		}
		all = append(all, w)
	}
	return all[len(known):]
}

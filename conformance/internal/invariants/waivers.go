package invariants

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Cause is the sort of write that is at fault; empty if none is.
func (v *Violation) Cause() reports.Cause {
	switch write := v.Write; {
	case write == nil:
	case write.Process != nil:
		return reports.Cause{Verb: "crash", Kind: write.Process.Message}
	case write.Replication != nil:
		return reports.Cause{Verb: string(write.Replication.Cause), Kind: "member"}
	case write.Actor != trace.ByOperator:
	case write.Change != nil:
		return reports.Cause{Verb: write.Change.Verb, Kind: kube.KindOf(write.Change.Object).Kind}
	case write.Request != nil:
		return reports.Cause{Verb: write.Request.Verb, Kind: write.Request.Resource}
	case write.Call != nil:
		return reports.Cause{Verb: write.Call.Method, Kind: write.Call.Path}
	}
	return reports.Cause{}
}

// playedSteps has the text of the scenario's own steps so far.
type playedSteps []string

func (p *playedSteps) observe(e Event) {
	if e.Step != nil && !e.Step.Implied {
		*p = append(*p, e.Step.Text)
	}
}

// kinds says what the steps did to the cluster. It parses them, so it is called only where it is needed.
func (p playedSteps) kinds() []string {
	var steps []scenarios.Step
	for _, text := range p {
		var one scenarios.Scenario
		if root, err := yamlfile.ParseOne("step", []byte("name: step\nsteps:\n- "+text)); err == nil {
			if root.Decode(&one); root.Err() == nil {
				steps = append(steps, one.Steps...)
			}
		}
	}
	return finding.Trigger(steps)
}

// record keeps a violation, and reports whether that ends the checks of its invariant.
// One with a narrow waiver does not, or it would hide a later one of another kind.
func (j *judging) record(v Violation) (done bool) {
	sameKind := func(earlier Violation) bool {
		return earlier.Invariant == v.Invariant && earlier.Reason == v.Reason && earlier.Cause().Sort() == v.Cause().Sort()
	}
	if slices.ContainsFunc(j.Violations, sameKind) {
		return false
	}
	v.After, done = j.played.kinds(), true
	failure := contract.Failure{
		Invariant: v.Invariant, Cause: v.Reason, Write: v.Cause().Sort(), After: v.After,
		Scenario: j.state.Header.Scenario,
	}
	for _, w := range j.state.Contract.Waivers {
		if w.Covers(failure) {
			v.Waiver, done = cmp.Or(v.Waiver, w.Reason), !w.IsNarrow()
			j.Waivers.Note(w.Scope(), true)
		}
	}
	j.Violations = append(j.Violations, v)
	return done
}

// noteIdleWaivers lists the waivers for this scenario whose invariants had a chance to fail.
func (j *judging) noteIdleWaivers() {
	waivers := j.state.Contract.Waivers
	if len(waivers) == 0 || len(j.Inconclusive) > 0 || j.Refusal != "" {
		return
	}
	steps := j.played.kinds()
	for _, w := range waivers {
		if j.Exercised[w.Invariant] && w.AppliesTo(j.state.Header.Scenario, steps) {
			j.Waivers.Note(w.Scope(), false)
		}
	}
}

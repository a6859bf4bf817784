package contract

import (
	"slices"
	"strings"
)

// Waiver keeps a known violation from failing a run. The report still shows it. Each key that is set narrows it.
type Waiver struct {
	Invariant string `json:"invariant" file:"required"`
	// Cause limits it to one way of breaking the invariant, such as "scaled-away".
	Cause string `json:"cause,omitempty"`
	// Write limits it to one sort of request at fault, such as "update StatefulSet".
	Write string `json:"write,omitempty"`
	// After limits it to a violation that follows these kinds of step, in this order. Other steps may come between.
	After []string `json:"after,omitempty"`
	// Scenarios limits it to those; with none it covers all.
	Scenarios []string `json:"scenarios,omitempty"`
	Reason    string   `json:"reason" file:"required"`
}

// Failure is all that a waiver can tell about a violation. Its fields are those of Waiver.
type Failure struct {
	Invariant, Cause, Write string
	After                   []string
	Scenario                string
}

// Covers reports whether the waiver excuses a failure.
func (w Waiver) Covers(f Failure) bool {
	return w.Invariant == f.Invariant && (w.Cause == "" || w.Cause == f.Cause) &&
		(w.Write == "" || w.Write == f.Write) && w.AppliesTo(f.Scenario, f.After)
}

// AppliesTo reports whether the waiver is for a scenario with that name and those kinds of step.
func (w Waiver) AppliesTo(scenario string, steps []string) bool {
	due := w.After
	for _, step := range steps {
		if len(due) > 0 && due[0] == step {
			due = due[1:]
		}
	}
	return len(due) == 0 && (len(w.Scenarios) == 0 || slices.Contains(w.Scenarios, scenario))
}

// IsNarrow reports whether the waiver leaves some ways of breaking its invariant to fail.
func (w Waiver) IsNarrow() bool { return w.Cause != "" || w.Write != "" }

// Scope names what the waiver covers, such as "converges (not-ready) after create, grow".
func (w Waiver) Scope() string {
	scope := w.Invariant
	if w.IsNarrow() {
		scope += " (" + strings.Trim(w.Cause+", "+w.Write, ", ") + ")"
	}
	if len(w.After) > 0 {
		scope += " after " + strings.Join(w.After, ", ")
	}
	if len(w.Scenarios) > 0 {
		scope += " in " + strings.Join(w.Scenarios, ", ")
	}
	return scope
}

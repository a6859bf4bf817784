// Package invariants judges a trace. Each invariant is one file, and its verdict is a function of the trace alone.
package invariants

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Invariant is one promise.
type Invariant struct {
	Name    string
	Promise string
	// Needs is the feature without which it is not judged.
	Needs scenarios.Feature
	// InsideDatabase says that it needs the members' own account.
	InsideDatabase bool
	// Inspected is how such a promise is judged for real members, whose state is only sampled.
	Inspected *Inspected
	// EveryChange says that it is not judged after a gap in the watch.
	EveryChange bool
	// New returns a checker for one trace.
	New func() Checker
}

// Inspected replaces parts of an Invariant where the members are real.
type Inspected struct {
	// Lacks takes the place of Needs. It says what the target has not declared; empty if nothing.
	Lacks func(*contract.Contract) string
	// New is nil if the usual checker serves.
	New func() Checker
}

// checkerFor returns a checker for the trace with that header.
func (i Invariant) checkerFor(header trace.Header) Checker {
	if header.Inspected && i.Inspected != nil && i.Inspected.New != nil {
		return i.Inspected.New()
	}
	return i.New()
}

// All returns every built-in invariant.
func All() []Invariant {
	return []Invariant{
		Converges, NoUnrequestedDestruction, DisruptionBudget, LeavesBeforeRemoval, NoResurrection, OneCluster,
		NoLeftovers, TruthfulStatus, GoesQuiet, BoundedCreation, FollowsLatestSpec, DeletionFinishes,
		TeardownOrder, SparesOwnNode, NoStarvation, NoCrash, Expectation, DrainFinishes,
		OnePrimary, HasPrimary, HandsOver, NoLostWrite,
		HistoryIndependent, RunsCurrentConfig,
	}
}

// BuiltInFor is All, but for those whose name a target has given to an invariant of its own. It may do so only if it
// does not claim the feature that the built-in one needs.
func BuiltInFor(promises *contract.Contract) []Invariant {
	return slices.DeleteFunc(All(), func(i Invariant) bool {
		return i.Needs != "" && !promises.Has(i.Needs) &&
			slices.ContainsFunc(promises.Invariants, func(own contract.Invariant) bool { return own.Name == i.Name })
	})
}

// Checker is asked about each event in turn, with the state as it was just before the event.
type Checker interface {
	// Check returns nil if the promise holds.
	Check(*model.State, Event) *Violation
	// Exercises reports whether the event gives the promise a chance to be broken. It is asked after Check.
	Exercises(*model.State, Event) bool
}

// Event is one event of the trace.
type Event struct {
	model.Transition
	// Excuse says why the operator is not to blame, if the event is a wait that failed; empty if it is to blame.
	Excuse string
}

// fails reports whether the event is that kind of wait, failed with no excuse.
func (e Event) fails(wait string) bool { return e.GivesUp(wait) && e.Excuse == "" }

// tests reports whether the event ends that kind of wait, which the operator could have met.
func (e Event) tests(wait string) bool { return e.Ends(wait) && e.Excuse == "" }

// isOperatorChange reports whether the operator's own request made a change.
func (e Event) isOperatorChange() bool { return e.Change != nil && e.Actor == trace.ByOperator }

// stateless makes a checker of two functions.
func stateless(check func(*model.State, Event) *Violation, exercises func(*model.State, Event) bool) func() Checker {
	return func() Checker { return functions{check, exercises} }
}

type functions struct {
	check     func(*model.State, Event) *Violation
	exercises func(*model.State, Event) bool
}

func (f functions) Check(s *model.State, e Event) *Violation { return f.check(s, e) }
func (f functions) Exercises(s *model.State, e Event) bool   { return f.exercises(s, e) }

// Violation is a broken promise.
type Violation struct {
	// Reason is a stable code for the way in which it was broken, and Message the sentence for users.
	Reason, Message string
	// Write is the event at fault; nil if the fault is that something never happened.
	Write *trace.Event
	// Timeout names the timeout with a longer value of which the promise might have held; empty if there is none.
	Timeout string
	// Doubt says why the cause may lie outside the operator, which makes the run inconclusive; empty if it cannot.
	Doubt string

	// The judge fills in the rest. Found is the event that revealed the violation.
	Invariant string
	Found     *trace.Event
	// After has the kinds of the changes and faults that came before.
	After []string
	// Waiver is the target's reason to let it pass; empty if the target has none.
	Waiver string
}

func blame(write *trace.Event, reason, format string, args ...any) *Violation {
	return &Violation{Reason: reason, Message: fmt.Sprintf(format, args...), Write: write}
}

func (v *Violation) restingOn(timeout string) *Violation {
	v.Timeout = timeout
	return v
}

// unsettled is the violation of a settle that gave up on a difference; nil if there is none.
func unsettled(d *convergence.Difference) *Violation {
	if d == nil {
		return nil
	}
	return &Violation{Reason: d.Reason, Message: d.Message, Write: d.Write, Timeout: contract.SettleTimeout}
}

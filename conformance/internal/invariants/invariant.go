// Package invariants judges a trace. Each invariant is a pure function of it.
package invariants

import (
	"fmt"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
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
	// EveryChange says that it is not judged after a gap in the watch.
	EveryChange bool
	// Check is asked about each event, with the world as it was just before. It returns nil if the promise holds.
	Check func(*model.World, *trace.Event) *Breach
	// Exercised is asked likewise, and reports whether the event gives the promise a chance to be broken.
	Exercised func(*model.World, *trace.Event) bool
}

// Breach is how a promise was broken.
type Breach struct {
	Message string
	// Write is the event at fault; nil if the fault is that something never happened.
	Write *trace.Event
	// Timeout names the timeout with a longer one of which the promise might have held; empty if there is none.
	Timeout string
}

// restingOn notes the timeout on which a breach rests.
func (b *Breach) restingOn(timeout string) *Breach {
	b.Timeout = timeout
	return b
}

func blame(write *trace.Event, format string, args ...any) *Breach {
	return &Breach{Message: fmt.Sprintf(format, args...), Write: write}
}

// All returns every invariant, ready for one trace.
func All() []Invariant {
	return []Invariant{
		Converges, NoUnrequestedDestruction, DisruptionBudget, LeavesBeforeRemoval, NoResurrection, OneCluster,
		NoLeftovers, TruthfulStatus, GoesQuiet(), BoundedCreation, FollowsLatestSpec, DeletionFinishes,
		TeardownOrder(), SparesOwnNode, NoStarvation, NoCrash, Expectation,
	}
}

// unsettledBy returns the check that takes the failed settles with that cause.
func unsettledBy(cause model.Cause) func(*model.World, *trace.Event) *Breach {
	return func(w *model.World, e *trace.Event) *Breach {
		if !missed(e, model.Settle) || w.Excuse() != "" {
			return nil
		}
		if found, what, write := w.Unsettled(e.Outcome.Since); found == cause {
			return &Breach{Message: what, Write: write, Timeout: target.SettleTimeout}
		}
		return nil
	}
}

func missed(e *trace.Event, of string) bool {
	return e.Outcome != nil && e.Outcome.Of == of && !e.Outcome.Met
}

// operatorChange reports whether the operator's own request made a change.
func operatorChange(e *trace.Event) bool { return e.Change != nil && e.Actor == trace.ByOperator }

// endsFairSettle reports whether an event ends a settle that the operator could have reached.
func endsFairSettle(w *model.World, e *trace.Event) bool {
	return e.Outcome != nil && e.Outcome.Of == model.Settle && (e.Outcome.Met || w.Excuse() == "")
}

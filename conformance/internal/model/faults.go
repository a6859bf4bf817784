package model

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/timing"
	"github.com/seatrial/seatrial/sim/trace"
)

// Fault is a fault or a hold, as far as it has come.
type Fault struct {
	trace.Fault
	ArmedAt      time.Duration
	Fired, Ended bool
}

// Faults follows the faults of a run.
type Faults struct {
	// All has those that were ever armed, in order.
	All []*Fault
	// Permanent says that a fault has struck after which the present resource can never settle.
	Permanent bool

	// hindering counts the active faults of the operator's own work, and hindrances has those that have ended.
	hindering  int
	hindrances []timing.Span
}

func (fs *Faults) apply(e *trace.Event) {
	i := slices.IndexFunc(fs.All, func(f *Fault) bool { return f.ID == e.Fault.ID })
	if i < 0 {
		i, fs.All = len(fs.All), append(fs.All, &Fault{Fault: *e.Fault, ArmedAt: e.At})
	}
	switch f := fs.All[i]; e.Fault.State {
	case trace.Armed:
		if fs.Permanent = fs.Permanent || f.Traits.Permanent; f.Traits.HindersOperator {
			fs.hindering++
		}
	case trace.Fired:
		f.Fired = true
	case trace.Ended:
		if !f.Ended && f.Traits.HindersOperator {
			fs.hindering, fs.hindrances = fs.hindering-1, append(fs.hindrances, timing.Span{From: f.ArmedAt, To: e.At})
		}
		f.Ended = true
	}
}

// Strikes reports whether a fault with some trait is acting on a member.
func (fs *Faults) Strikes(m *Member, has func(trace.FaultTraits) bool) bool {
	return slices.ContainsFunc(fs.All, func(f *Fault) bool {
		return !f.Ended && has(f.Traits) && f.Member != nil && *f.Member == m.Ordinal
	})
}

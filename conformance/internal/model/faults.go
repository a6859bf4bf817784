package model

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/timing"
	"github.com/seatrial/seatrial/sim/trace"
)

// Fault is a fault or a hold, as far as it has come.
type Fault struct {
	trace.Fault
	ArmedAt      time.Duration
	Fired, Ended bool
	// Address is the place that it is aimed at; it has no Group if the fault is not one member's.
	Address Address

	endedAt time.Duration
	// stuckTo is the member that it has struck, in a group whose members change their indexes.
	stuckTo *Member
	// evictees are the pods that a drain is to evict.
	evictees []*corev1.Pod
}

// Hits reports whether the fault is aimed at a member.
func (f *Fault) Hits(m *Member) bool {
	switch {
	case f.Member == nil:
		return false
	case f.stuckTo != nil:
		return f.stuckTo == m
	case m.state.Header.Format == 1:
		// The release that wrote format 1 struck an ordinal in every StatefulSet.
		return m.Ordinal == *f.Member || f.Traits.AndAbove && m.Ordinal > *f.Member
	}
	return m.Group() == f.Address.Group &&
		(m.Index() == f.Address.Index || f.Traits.AndAbove && m.Index() > f.Address.Index)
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

func (fs *Faults) apply(e *trace.Event, members *Members) {
	i := slices.IndexFunc(fs.All, func(f *Fault) bool { return f.ID == e.Fault.ID })
	if i < 0 {
		i, fs.All = len(fs.All), append(fs.All, &Fault{Fault: *e.Fault, ArmedAt: e.At})
	}
	f := fs.All[i]
	if group := members.state.Contract.FindGroup(f.Group); f.Member != nil && group >= 0 {
		f.Address, f.stuckTo = Address{members.Groups[group], *f.Member}, cmp.Or(f.stuckTo, members.InPod(e.Fault.Pod))
	}
	switch e.Fault.State {
	case trace.Armed:
		if f.Traits.Evicts {
			f.chooseEvictees(members)
		}
		if fs.Permanent = fs.Permanent || f.Traits.Permanent; f.Traits.HindersOperator {
			fs.hindering++
		}
	case trace.Fired:
		f.Fired = true
	case trace.Ended:
		if !f.Ended && f.Traits.HindersOperator {
			fs.hindering, fs.hindrances = fs.hindering-1, append(fs.hindrances, timing.Span{From: f.ArmedAt, To: e.At})
		}
		if !f.Ended {
			f.Ended, f.endedAt = true, e.At
		}
	}
}

// Strikes reports whether a fault with some trait is acting on a member.
func (fs *Faults) Strikes(m *Member, has func(trace.FaultTraits) bool) bool {
	return slices.ContainsFunc(fs.All, func(f *Fault) bool {
		return !f.Ended && has(f.Traits) && f.Hits(m)
	})
}

// HinderedSince reports whether a fault has been in the way of the operator's own work at some time since a moment.
func (fs *Faults) HinderedSince(moment time.Duration) bool {
	return fs.hindering > 0 || slices.ContainsFunc(fs.hindrances, func(span timing.Span) bool { return span.To >= moment })
}

// StaleSince reports whether a fault may have kept the operator's caches behind at some time since a moment.
func (fs *Faults) StaleSince(moment time.Duration) bool {
	return slices.ContainsFunc(fs.All, func(f *Fault) bool {
		return f.Traits.StalesView && (!f.Ended || f.endedAt >= moment)
	})
}

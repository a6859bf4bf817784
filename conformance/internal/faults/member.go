package faults

import (
	"errors"
	"slices"

	memberfault "github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/scenarios"
)

// DisturbMember starts any fault whose traits say what the cluster does to a member.
func (in *Injector) DisturbMember(step scenarios.Step) error {
	t, members := step.Traits(), &in.loop.State.Members
	first, end := *t.Member, *t.Member+1
	if t.Fault.AndAbove {
		end = max(end, in.options.MaxSize)
	}
	// Ending a running member's process is an effect, even if a heal comes before the first back-off.
	crashes := t.Disturbs.CrashLoop && members.At(first).Is("ready")
	f := in.arm(step, t.Lasting.For)
	f.undo = func() error { return in.setFaults(first, end) }
	if err := in.setFaults(first, end); err != nil {
		return err
	}
	f.shows = func() bool {
		m := members.At(first)
		return m != nil && (crashes || t.ShowsAs == "" && m.Pod() != nil || t.ShowsAs != "" && m.Is(t.ShowsAs) ||
			t.Disturbs.CrashLoop && m.Restarts() > 0)
	}
	in.checkFired()
	return nil
}

// setFaults tells the cluster the sum of the active faults of each of those ordinals.
func (in *Injector) setFaults(first, end int) (err error) {
	for ordinal := first; ordinal < end; ordinal++ {
		var sum memberfault.Member
		for _, f := range in.active {
			if f.Member != nil && (ordinal == *f.Member || f.Traits.AndAbove && *f.Member < ordinal &&
				ordinal < in.options.MaxSize) {
				sum = sum.With(f.disturbs)
			}
		}
		err = errors.Join(err, in.loop.Session.SetFaults(in.loop.Ctx, ordinal, sum))
	}
	return err
}

// MemberErrors fails the operator's calls to members.
func (in *Injector) MemberErrors(step scenarios.Step) error {
	e := step.MemberErrors
	f := in.arm(step, e.For)
	f.failsCalls, f.after, f.times, f.applied = true, e.After, e.Times, e.Applied
	return nil
}

// StrikeCall reports whether a fault takes a call to the member with that ordinal, and whether the call still arrives.
func (in *Injector) StrikeCall(ordinal int) (struck, applied bool) {
	for _, f := range slices.Clone(in.active) {
		switch {
		case !f.failsCalls || f.Member != nil && *f.Member != ordinal:
		case f.after > 0:
			f.after--
		case !struck:
			struck, applied = true, f.applied
			in.strike(f)
		}
	}
	return struck, applied
}

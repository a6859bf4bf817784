package faults

import (
	"errors"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/model"
	memberfault "github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/scenarios"
)

// Address resolves the member that a step names. The step must name one.
func (in *Injector) Address(step scenarios.Step) model.Address {
	t := step.Traits()
	return in.loop.State.Members.Address(t.Group, *t.Member, in.options.MaxSize)
}

// member is the one that the fault strikes now; nil if there is none.
func (f *fault) member() *model.Member {
	if f.stuckTo != nil {
		return f.stuckTo
	}
	return f.address.Member()
}

// stick keeps a fault with the member that it has found, where members change their indexes.
func (f *fault) stick() {
	if m := f.member(); m != nil && f.stuckTo == nil && m.Group().Counted() && !f.Traits.AndAbove {
		f.stuckTo, f.Pod = m, m.Name
	}
}

// DisturbMember starts any fault whose traits say what the cluster does to a member.
func (in *Injector) DisturbMember(step scenarios.Step) error {
	t := step.Traits()
	// Ending a running member's process is an effect, even if a heal comes before the first back-off.
	crashes := t.Disturbs.CrashLoop && in.Address(step).Member().Is("ready")
	f := in.arm(step, t.Lasting.For)
	f.undo = in.tellCluster
	if err := in.tellCluster(); err != nil {
		return err
	}
	f.shows = func() bool {
		m := f.member()
		return m != nil && (crashes || t.ShowsAs == "" && m.Pod() != nil || t.ShowsAs != "" && m.Is(t.ShowsAs) ||
			t.Disturbs.CrashLoop && m.Restarts() > 0)
	}
	in.checkFired()
	return nil
}

// podFaults sums the active faults by the name of the pod that each strikes.
func (in *Injector) podFaults() map[string]memberfault.Member {
	sums := map[string]memberfault.Member{}
	add := func(f *fault, m *model.Member) {
		if m != nil {
			sums[m.Name] = sums[m.Name].With(f.disturbs)
		}
	}
	for _, f := range in.active {
		if f.disturbs == (memberfault.Member{}) {
			continue
		}
		add(f, f.member())
		for at := f.address; f.Traits.AndAbove && at.Group != nil; {
			if at.Index++; at.Index >= max(in.options.MaxSize, at.Group.Desired.Max) {
				break
			}
			add(f, at.Member())
		}
	}
	return sums
}

// tellCluster brings the faults of the cluster's pods in line with the active ones.
func (in *Injector) tellCluster() (err error) {
	before, now := in.told, in.podFaults()
	in.told = now
	pods := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(now))
	slices.Sort(pods)
	for _, pod := range slices.Compact(pods) {
		if before[pod] != now[pod] {
			err = errors.Join(err, in.loop.Session.SetFaults(in.loop.Ctx, pod, now[pod]))
		}
	}
	return err
}

// followMembers moves faults to the pods that have come to their addresses. A bare Pod's name is known only then.
func (in *Injector) followMembers() {
	if len(in.active) > 0 && !maps.Equal(in.told, in.podFaults()) {
		in.loop.Soon(in.tellCluster)
	}
}

// MemberErrors fails the operator's calls to members.
func (in *Injector) MemberErrors(step scenarios.Step) error {
	e := step.MemberErrors
	f := in.arm(step, e.For)
	f.failsCalls, f.after, f.times, f.applied = true, e.After, e.Times, e.Applied
	return nil
}

// StrikeCall reports whether a fault takes a call to a member, and whether the call still arrives.
func (in *Injector) StrikeCall(m *model.Member) (struck, applied bool) {
	for _, f := range slices.Clone(in.active) {
		switch {
		case !f.failsCalls || f.Member != nil && f.member() != m:
		case f.after > 0:
			f.after--
		case !struck:
			struck, applied = true, f.applied
			in.strike(f)
		}
	}
	return struck, applied
}

// HealStep ends the faults of the member that a step names, or all faults.
func (in *Injector) HealStep(step scenarios.Step) error {
	if step.Heal.Member == nil {
		return in.heal(func(*fault) bool { return true })
	}
	if *step.Heal.Member == scenarios.Primary {
		// The role has probably moved on since.
		return in.heal(func(f *fault) bool { return f.ofPrimary })
	}
	at := in.Address(step)
	return in.heal(func(f *fault) bool { return f.Member != nil && f.address == at })
}

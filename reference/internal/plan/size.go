package plan

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/reference/api"
)

const drainPoll = time.Second

// resize returns the size that the StatefulSet may have now, and whether no change of size is under way.
func (p *planner) resize() (size int32, steady bool) {
	size, target := p.Size(), p.decide.TargetSize(p.State)
	// Claims go before Pilots, which say why they are there.
	tidy := p.clearAway()
	tidy = p.keepPilots() && tidy
	p.retireUnstarted(target)

	if size > 0 && p.decide.MustGo(p.Member(size-1), target) {
		return p.shrink(target), false
	}
	if size == target {
		return size, tidy
	}
	p.waitFor("room for %d members", target)
	// A top member of which nothing is known may be leaving, and must not be built upon.
	known := size == 0 || p.Member(size-1).Phase() != "" || p.Member(size-1).unclaimed()
	if !tidy || !known || !p.SetIsObserved() {
		return size, false
	}
	p.preparePilots(size, target)
	return target, false
}

// retireUnstarted stops growth that is no longer wanted. The member's claim and
// this write both carry the Pilot's resourceVersion, so only one of them lands.
func (p *planner) retireUnstarted(target int32) {
	for _, m := range p.Below(p.Size()) {
		retire := m.Ordinal >= target && p.decide.NeverStarted(p.State, m)
		if m.Pilot != nil && m.retired() != retire {
			pilot := m.Pilot.DeepCopy()
			pilot.Spec.Retired = retire
			p.do(Update, pilot)
		}
	}
}

// shrink drops the members at the top that are out of the database, or asks the top one to leave.
func (p *planner) shrink(target int32) int32 {
	size := p.Size()
	for ; size > 0; size-- {
		m := p.Member(size - 1)
		left := p.hasLeft(m)
		if out := left || m.retired() && p.decide.NeverStarted(p.State, m); !out || !p.decide.MustGo(m, target) {
			break
		}
		// The record comes first. If the StatefulSet is lost before the claim has gone, only that keeps the member from
		// coming back.
		if left && m.Claim != nil && !p.isRecorded(m) {
			p.Status.Departed = &api.Departure{Ordinal: m.Ordinal, Claim: m.Claim.UID}
			break
		}
	}
	top := p.Member(p.Size() - 1)
	p.waitFor("%s to leave", p.name(top))
	if size < p.Size() || top.Pilot == nil || p.decide.NeverStarted(p.State, top) {
		return size
	}
	previousIsGone := !slices.ContainsFunc(p.From(size), func(m Member) bool { return m.Pod != nil })
	if !top.Pilot.Spec.Decommission && previousIsGone {
		pilot := top.Pilot.DeepCopy()
		pilot.Spec.Decommission = true
		p.do(Update, pilot)
	}
	if top.Drain != nil {
		p.PollAfter = drainPoll
	}
	return size
}

func (p *planner) hasLeft(m Member) bool {
	return m.Phase() == api.Left || m.Drain != nil && p.decide.IsDrained(*m.Drain) || p.isRecorded(m)
}

func (p *planner) isRecorded(m Member) bool {
	departed := p.DB.Status.Departed
	return departed != nil && p.decide.IsDeparture(*departed, m)
}

// clearAway deletes the volumes of members that were scaled away, and reports whether nothing is left of those members.
func (p *planner) clearAway() (tidy bool) {
	tidy = true
	for _, m := range p.From(p.Size()) {
		if m.Pod != nil {
			p.waitFor("the pod of %s to go", p.name(m))
			tidy = false
		}
	}
	for _, m := range p.decide.SurplusClaims(p.State) {
		p.waitFor("the volume of %s to go", p.name(m))
		tidy = false
		if m.Pod == nil && m.Claim.DeletionTimestamp == nil {
			p.do(Delete, m.Claim)
		}
	}
	return tidy
}

// targetSize is always the size in the newest spec, whatever was under way.
func targetSize(s *State) int32 { return s.DB.Spec.Replicas }

// mustGo includes a member that is wanted again: a decommission cannot be undone, so a fresh one takes its place.
func mustGo(m Member, target int32) bool { return m.Ordinal >= target || m.Departing() }

// neverStarted needs proof. A missing pod is none, and neither is a Pilot that was made again.
func neverStarted(_ *State, m Member) bool { return m.unclaimed() }

// isDeparture goes by the claim, since the ordinal may have had another member since.
func isDeparture(d api.Departure, m Member) bool { return m.Claim != nil && m.Claim.UID == d.Claim }

// isDrained never takes a missing answer as proof that the member is empty.
func isDrained(d Drain) bool { return d.Err == nil && d.Shards == 0 }

// surplusClaims includes those of ordinals that are wanted again: they remember a member that has left.
func surplusClaims(s *State) []Member {
	return slices.DeleteFunc(s.From(s.Size()), func(m Member) bool { return m.Claim == nil })
}

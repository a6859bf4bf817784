package plan

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"
)

// keepPilots keeps one Pilot for each member, and reports whether none is left over.
func (p *planner) keepPilots() (tidy bool) {
	expected := p.decide.ExpectedPilots(p.Set)
	for _, m := range p.decide.MissingPilots(p.State, expected) {
		p.do(Create, pilot(p.DB, m.Ordinal, false))
	}
	surplus := p.decide.SurplusPilots(p.State, expected)
	for _, m := range surplus {
		p.do(Delete, m.Pilot)
	}
	return len(surplus) == 0
}

// preparePilots makes Pilots before their members can start, which is what makes them Original.
func (p *planner) preparePilots(first, end int32) {
	for ordinal := first; ordinal < end; ordinal++ {
		if p.Member(ordinal).Pilot == nil {
			p.do(Create, pilot(p.DB, ordinal, true))
		}
	}
}

// expectedPilots goes by the spec. Every counter in the status dips or doubles at times.
func expectedPilots(set *appsv1.StatefulSet) int32 { return ptr.Deref(set.Spec.Replicas, 0) }

// missingPilots includes that of a member that is leaving: it has no other way to report.
func missingPilots(s *State, expected int32) []Member {
	var missing []Member
	for _, m := range s.Below(expected) {
		if m.Pilot == nil {
			missing = append(missing, m)
		}
	}
	return missing
}

// surplusPilots spares those prepared for a growth that is still wanted, and those whose pod is still on its way out.
func surplusPilots(s *State, expected int32) []Member {
	var surplus []Member
	for _, m := range s.From(expected) {
		prepared := m.Ordinal >= s.Size() && m.Ordinal < s.DB.Spec.Replicas && m.unclaimed() && !m.retired()
		if m.Pilot != nil && !prepared && (m.Pod == nil || m.Ordinal < s.Size()) {
			surplus = append(surplus, m)
		}
	}
	return surplus
}

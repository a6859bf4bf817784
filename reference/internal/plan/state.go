package plan

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/seatrial/seatrial/reference/api"
)

// State is one Database and all that belongs to it. What does not exist is nil.
type State struct {
	// Release is the operator's own version.
	Release string

	DB      *api.Database
	Set     *appsv1.StatefulSet
	Service *corev1.Service
	Budget  *policyv1.PodDisruptionBudget
	// Configs has the present configuration, and earlier ones that pods may still mount.
	Configs []*corev1.ConfigMap
	// Members has an entry for each ordinal of which anything exists.
	Members map[int32]Member

	Infrastructure *api.Infrastructure
	Master         *api.MachineSet

	// Stranger names an object that has one of this Database's names but is not its own, such as a predecessor's.
	Stranger string
	// Claims has every claim labelled with the Database's name, whoever owns it.
	Claims []*corev1.PersistentVolumeClaim
}

// Member is all that belongs to one ordinal.
type Member struct {
	Ordinal int32
	Pod     *corev1.Pod
	Claim   *corev1.PersistentVolumeClaim
	Pilot   *api.Pilot
	Machine *api.Machine
	// Drain is the member's answer about its data. Only a member that is leaving is asked.
	Drain *Drain
}

// Drain is the outcome of asking a member how much data it still holds.
type Drain struct {
	Shards int   `json:"shards"`
	Err    error `json:"-"`
}

// Size is the StatefulSet's spec.replicas; 0 if there is none.
func (s *State) Size() int32 {
	if s.Set == nil || s.Set.Spec.Replicas == nil {
		return 0
	}
	return *s.Set.Spec.Replicas
}

// Member returns what exists of an ordinal, which may be nothing.
func (s *State) Member(ordinal int32) Member {
	m := s.Members[ordinal]
	m.Ordinal = ordinal
	return m
}

// Below returns the members from 0 to size-1.
func (s *State) Below(size int32) []Member {
	members := make([]Member, size)
	for ordinal := range size {
		members[ordinal] = s.Member(ordinal)
	}
	return members
}

// From returns the members from that ordinal up of which anything exists.
func (s *State) From(first int32) []Member {
	var members []Member
	for _, ordinal := range slices.Sorted(maps.Keys(s.Members)) {
		if ordinal >= first {
			members = append(members, s.Member(ordinal))
		}
	}
	return members
}

// SetIsObserved reports whether the StatefulSet's status is about its newest spec.
func (s *State) SetIsObserved() bool { return s.Set.Status.ObservedGeneration == s.Set.Generation }

// Phase is what the member last reported.
func (m Member) Phase() api.MemberPhase {
	if m.Pilot == nil {
		return ""
	}
	return m.Pilot.Status.Phase
}

// Departing reports whether a decommission has begun.
func (m Member) Departing() bool {
	return m.Pilot != nil && m.Pilot.Spec.Decommission || m.Phase() == api.Leaving || m.Phase() == api.Left
}

// Terminating reports whether its pod is on the way out. Such a pod may still say that it is ready.
func (m Member) Terminating() bool { return m.Pod != nil && m.Pod.DeletionTimestamp != nil }

// Available reports whether its pod is ready and means to stay.
func (m Member) Available() bool {
	return m.Pod != nil && !m.Terminating() &&
		slices.ContainsFunc(m.Pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
}

func (m Member) retired() bool { return m.Pilot != nil && m.Pilot.Spec.Retired }

// unclaimed reports whether its Pilot has been there all along and has heard nothing.
func (m Member) unclaimed() bool { return m.Pilot != nil && m.Pilot.Spec.Original && m.Phase() == "" }

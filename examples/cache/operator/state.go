package operator

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// State is all that a decision looks at.
type State struct {
	// Wanted is the size in the spec, and Replicas the StatefulSet's.
	Wanted, Replicas int
	// Members has one entry for each pod, by ordinal.
	Members Members
}

// Member is a pod, and what the server in it has just said.
type Member struct {
	Pod     *corev1.Pod
	Ordinal int
	Address string
	// Outdated says that the pod has an old template, and Labelled that the Service selects it.
	Ready, Terminating, Outdated, Labelled bool

	// Answers says that the fields below are known.
	Answers, IsPrimary bool
	// Upstream is the address that a replica follows, and Linked says that it has copied the data from there.
	Upstream string
	Linked   bool
	// Offset grows with each write that the member holds.
	Offset int
}

// Members is a list of members.
type Members []*Member

// Where returns those that pass a test.
func (all Members) Where(test func(*Member) bool) Members {
	return slices.DeleteFunc(slices.Clone(all), func(m *Member) bool { return !test(m) })
}

// First returns the first that passes a test; or nil.
func (all Members) First(test func(*Member) bool) *Member {
	if i := slices.IndexFunc(all, test); i >= 0 {
		return all[i]
	}
	return nil
}

// Follows reports whether the member is a replica that gets the writes of that primary.
func (m *Member) Follows(primary *Member) bool { return m.Linked && m.Upstream == primary.Address }

// Stays reports whether a member is available, and is not about to be scaled away.
func (s State) Stays(m *Member) bool {
	return m.Ready && !m.Terminating && m.Ordinal < min(s.Wanted, s.Replicas)
}

// isWhole reports whether the members are just those that are wanted, and all of them have the primary's data.
func (s State) isWhole(primary *Member) bool {
	return len(s.Members) == s.Wanted && s.Replicas == s.Wanted &&
		s.Members.First(func(m *Member) bool { return !s.Stays(m) || m != primary && !m.Follows(primary) }) == nil
}

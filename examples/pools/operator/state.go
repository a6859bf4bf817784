package operator

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// State is what one pass has read.
type State struct {
	Store *Store
	// Members come in the order of their names.
	Members []*Member
}

// Member is a claim, and the pod of the same name. The claim is the record that the member exists.
type Member struct {
	Name, Pool string
	// Claim and Pod are nil while they are missing.
	Claim *corev1.PersistentVolumeClaim
	Pod   *corev1.Pod
	// Phase is what the member itself says; empty if it does not answer.
	Phase string
}

// Removed reports whether the member's claim has been deleted, so that only its pod may be left to go.
func (m *Member) Removed() bool { return m.Claim == nil || m.Claim.DeletionTimestamp != nil }

// Departs reports whether the member has begun to leave the database, which cannot be undone.
func (m *Member) Departs() bool { return m.Phase == "leaving" || m.Phase == "left" || m.Removed() }

// Runs reports whether the member has a pod that has not been deleted.
func (m *Member) Runs() bool { return m.Pod != nil && m.Pod.DeletionTimestamp == nil }

// Available reports whether the member's pod runs and is ready.
func (m *Member) Available() bool {
	return m.Runs() && slices.ContainsFunc(m.Pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Outdated reports whether a member runs another image than the spec's.
func (s State) Outdated(m *Member) bool {
	return m.Runs() && m.Pod.Spec.Containers[0].Image != s.Store.Spec.Image
}

// In returns the members of a pool.
func (s State) In(pool string) []*Member {
	return Where(s.Members, func(m *Member) bool { return m.Pool == pool })
}

// Wanted is how many members the spec asks of a pool; 0 if it has no such pool.
func (s State) Wanted(pool string) int {
	if i := slices.IndexFunc(s.Store.Spec.Pools, func(p Pool) bool { return p.Name == pool }); i >= 0 {
		return s.Store.Spec.Pools[i].Count
	}
	return 0
}

// Where returns the members that pass a test.
func Where(members []*Member, test func(*Member) bool) []*Member {
	return slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return !test(m) })
}

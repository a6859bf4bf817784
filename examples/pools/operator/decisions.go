package operator

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Decisions are the operator's choices, each a function of what it has read.
type Decisions struct {
	// Size is how many members a pool has, for the purpose of growing it.
	Size func(s State, pool string) int
	// Surplus returns the members to take out of the database now.
	Surplus func(State) []*Member
	// MayRemove reports whether a member's claim may be deleted.
	MayRemove func(State, *Member) bool
	// NeedsPod reports whether a member that has no pod gets one.
	NeedsPod func(State, *Member) bool
	// MayRestart reports whether an outdated member's pod may be deleted.
	MayRestart func(State, *Member) bool
	// EvictionLimit is the spec of the PodDisruptionBudget, but for its selector.
	EvictionLimit func(State) policyv1.PodDisruptionBudgetSpec
	// IsReady is what the status says.
	IsReady func(State) bool
}

// Sound returns the right decisions.
func Sound() Decisions {
	return Decisions{
		Size: size, Surplus: surplus, MayRemove: hasLeft, NeedsPod: needsPod, MayRestart: mayRestart, IsReady: isReady,
		EvictionLimit: evictionLimit,
	}
}

// size counts a member until its claim and its pod have both gone, so that a pool never has too many.
func size(s State, pool string) int { return len(s.In(pool)) }

// surplus picks one member at a time. A member that does not answer may be leaving already, so all must answer.
func surplus(s State) []*Member {
	if slices.ContainsFunc(s.Members, func(m *Member) bool { return m.Phase == "" || m.Departs() }) {
		return nil
	}
	for _, m := range s.Members {
		if len(s.In(m.Pool)) > s.Wanted(m.Pool) {
			return []*Member{m}
		}
	}
	return nil
}

func hasLeft(_ State, m *Member) bool { return m.Phase == "left" }

func needsPod(_ State, m *Member) bool { return !m.Removed() }

// mayRestart spends one budget on all pools, since they are one database. A member that is down costs nothing.
func mayRestart(s State, m *Member) bool {
	return !m.Available() || !slices.ContainsFunc(s.Members, func(other *Member) bool {
		return !other.Available() || other.Departs()
	})
}

// evictionLimit is a whole number, since Kubernetes can take no share of pods whose owner has no scale subresource.
// A member counts from its claim on, so the number rises before its pod can be ready.
func evictionLimit(s State) policyv1.PodDisruptionBudgetSpec {
	return policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt(max(0, len(s.Members)-1)))}
}

func isReady(s State) bool {
	total := 0
	for _, pool := range s.Store.Spec.Pools {
		if total += pool.Count; len(s.In(pool.Name)) != pool.Count {
			return false
		}
	}
	return len(s.Members) == total && !slices.ContainsFunc(s.Members, func(m *Member) bool {
		return !m.Available() || m.Phase != "joined" || m.Removed() || s.Outdated(m)
	})
}

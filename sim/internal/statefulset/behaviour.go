package statefulset

import "k8s.io/apimachinery/pkg/util/version"

// Behaviour is what differs between versions of Kubernetes, with their default feature gates.
type Behaviour struct {
	// MaxUnavailable makes a rollout count every unavailable pod against a budget,
	// where it would otherwise look only at the pods above the next one to go.
	MaxUnavailable bool
	// UnavailableFirst lets a Parallel rollout replace unavailable pods whatever the budget.
	UnavailableFirst bool
	// OnDeleteCompletes moves currentRevision under the OnDelete strategy too.
	OnDeleteCompletes bool
}

// BehaviourOf returns the behaviour of a version.
func BehaviourOf(v *version.Version) Behaviour {
	if v.AtLeast(version.MajorMinor(1, 37)) {
		return Behaviour{MaxUnavailable: true, UnavailableFirst: true, OnDeleteCompletes: true}
	}
	// A version with no patch number stands for its newest patch.
	return Behaviour{MaxUnavailable: v.Minor() == 35 && len(v.Components()) > 2 && v.Patch() < 4}
}

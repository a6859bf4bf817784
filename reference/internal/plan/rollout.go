package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/reference/api"
)

// roll replaces at most one outdated pod. The StatefulSet's strategy is OnDelete, so nothing else does.
func (p *planner) roll(steady bool) {
	hash := p.template().Annotations[api.SettingsHash]
	outdated := slices.DeleteFunc(p.Below(p.Size()), func(m Member) bool {
		return m.Pod == nil || m.Terminating() || m.Phase() == api.Left ||
			m.Pod.Spec.Containers[0].Image == p.DB.Spec.Image && m.Pod.Annotations[api.SettingsHash] == hash
	})
	if len(outdated) == 0 {
		return
	}
	slices.Reverse(outdated)
	p.waitFor("%s to be upgraded", p.name(outdated[0]))
	if down := slices.IndexFunc(outdated, p.decide.ReplacesAtOnce); down >= 0 && p.SetIsObserved() {
		p.do(Delete, outdated[down].Pod)
	} else if steady && p.decide.SafeToRestart(p.State) {
		p.do(Delete, outdated[0].Pod)
	}
}

// templateDrifted looks only at the fields that the operator sets. The server fills in others.
// That would miss a setting that was removed, which the hash shows.
func templateDrifted(have, want corev1.PodTemplateSpec) bool {
	return !equality.Semantic.DeepDerivative(want, have) ||
		have.Annotations[api.SettingsHash] != want.Annotations[api.SettingsHash]
}

// safeToRestart looks at the pods, since the StatefulSet's counters trail them and count a terminating pod as ready.
func safeToRestart(s *State) bool {
	return s.SetIsObserved() && !slices.ContainsFunc(s.Below(s.Size()), func(m Member) bool { return !m.Available() })
}

// replacesAtOnce lets a rollback through: a pod that is down already costs nothing, and may never recover by itself.
func replacesAtOnce(m Member) bool { return !m.Available() }

package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func (p *planner) growClaims() {
	for _, m := range p.decide.ClaimsToGrow(p.State) {
		p.waitFor("the volume of %s to grow", p.name(m))
		if m.Claim.Status.Phase == corev1.ClaimBound && m.Claim.Spec.Resources.Requests.Storage().Cmp(p.DB.Spec.Storage) < 0 {
			claim := m.Claim.DeepCopy()
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = p.DB.Spec.Storage
			p.do(Update, claim)
		}
	}
}

// claimsToGrow looks at the claims themselves. The StatefulSet's template says nothing of those that exist.
func claimsToGrow(s *State) []Member {
	return slices.DeleteFunc(s.Below(s.Size()), func(m Member) bool {
		return m.Claim == nil || m.Claim.Spec.Resources.Requests.Storage().Cmp(s.DB.Spec.Storage) >= 0
	})
}

// ClaimTemplateIsSmall reports whether new members would get less storage than is wanted.
func ClaimTemplateIsSmall(s *State) bool {
	return s.Set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().Cmp(s.DB.Spec.Storage) < 0
}

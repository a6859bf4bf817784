package plan

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/reference/api"
)

// machines keeps one for each member.
func (p *planner) machines() {
	if p.Set == nil || p.Set.DeletionTimestamp != nil {
		return
	}
	for _, m := range p.Below(min(p.Size(), p.DB.Spec.Replicas)) {
		if m.Machine == nil {
			p.waitFor("a machine for %s", p.name(m))
			p.do(Create, machine(p.DB, m.Ordinal))
		}
	}
	for _, m := range p.From(p.Size()) {
		if m.Machine != nil && m.Pod == nil && m.Ordinal >= p.DB.Spec.Replicas {
			p.do(Delete, m.Machine)
		}
	}
}

// OwnNode is the outcome of looking up the node that the operator runs on.
type OwnNode struct {
	// Name is empty if the operator was not told.
	Name string
	Node *corev1.Node
	Err  error
}

// spares says why a deleted machine must stay. Only the operator's own must, but
// one failed request is no proof that this is another.
func spares(m *api.Machine, own OwnNode) string {
	switch {
	case m.Spec.Node == nil || m.Spec.Node.Name != own.Name:
		return ""
	case own.Err != nil && m.Annotations[api.ForceDelete] == "true":
		return ""
	case own.Err != nil:
		return fmt.Sprintf("the operator may run on it, and cannot read its node; to destroy it anyway, set the annotation %s=true", api.ForceDelete)
	case own.Node.UID == m.Spec.Node.UID:
		return "the operator runs on it"
	default:
		return ""
	}
}

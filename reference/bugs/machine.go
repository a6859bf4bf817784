package bugs

import (
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

func ownMachine() []Bug {
	spare := func(mustStay func(*api.Machine, plan.OwnNode) bool) func(*reference.Decisions) {
		return func(d *reference.Decisions) {
			d.Spares = func(m *api.Machine, own plan.OwnNode) string {
				if m.Spec.Node != nil && mustStay(m, own) {
					return "the operator may run on it"
				}
				return ""
			}
		}
	}
	return from("https://github.com/kubernetes-sigs/cluster-api/pull/350",
		Bug{
			Name: "delete-own-node-on-api-error", CaughtBy: "spares-own-node",
			Mistake: "Takes a failed read of its Node as permission.",
			Replace: spare(func(m *api.Machine, own plan.OwnNode) bool {
				return m.Spec.Node.Name == own.Name && own.Err == nil && own.Node.UID == m.Spec.Node.UID
			}),
		},
		Bug{
			Name: "match-node-by-name-only", CaughtBy: "deletion-finishes",
			Mistake: "Takes any node of its own node's name for its own.",
			Replace: spare(func(m *api.Machine, own plan.OwnNode) bool { return m.Spec.Node.Name == own.Name }),
		},
		Bug{
			Name: "protect-every-master", CaughtBy: "deletion-finishes",
			Mistake: "Refuses to destroy any master.",
			Replace: spare(func(m *api.Machine, _ plan.OwnNode) bool { return m.Spec.Role == api.Master }),
		},
	)
}

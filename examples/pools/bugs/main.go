// Bugs is the pools operator with a seeded bug: one decision replaced by a mistake that its shape invites.
package main

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/examples/internal/seeded"
	"github.com/seatrial/seatrial/examples/pools/operator"
)

type (
	decisions = operator.Decisions
	state     = operator.State
	member    = operator.Member
)

func main() { seeded.Main(bugs(), operator.Sound(), operator.Main) }

func bugs() []seeded.Bug[decisions] {
	sound := operator.Sound()
	return []seeded.Bug[decisions]{{
		Name: "count-running-pods", CaughtBy: "bounded-creation",
		Mistake: "Takes a member whose pod has been deleted for lost, and adds another.",
		Replace: func(d *decisions) {
			d.Size = func(s state, pool string) int {
				return len(operator.Where(s.In(pool), func(m *member) bool { return m.Pod == nil || m.Runs() }))
			}
		},
	}, {
		Name: "sweep-unused-claims", CaughtBy: "no-unrequested-destruction",
		Mistake: "Deletes a bound claim that no pod uses, though the pod is only being replaced.",
		Replace: func(d *decisions) {
			d.MayRemove = func(s state, m *member) bool {
				return sound.MayRemove(s, m) || m.Pod == nil && m.Claim.Spec.VolumeName != "" && s.Store.Generation > 1
			}
		},
	}, {
		Name: "roll-each-pool", CaughtBy: "disruption-budget",
		Mistake: "Looks only at a member's own pool before it restarts it.",
		Source:  "https://github.com/opensearch-project/opensearch-k8s-operator/issues/738",
		Replace: func(d *decisions) {
			d.MayRestart = func(s state, m *member) bool {
				return sound.MayRestart(state{Store: s.Store, Members: s.In(m.Pool)}, m)
			}
		},
	}, {
		Name: "drain-whole-pool", CaughtBy: "no-unrequested-destruction",
		Mistake: "Picks every member of a pool that is too large.",
		Replace: func(d *decisions) {
			d.Surplus = func(s state) []*member {
				if first := sound.Surplus(s); first != nil {
					return s.In(first[0].Pool)
				}
				return nil
			}
		},
	}, {
		Name: "shrink-by-total", CaughtBy: "no-unrequested-destruction",
		Mistake: "Removes the first member of all, whichever pool is too large.",
		Replace: func(d *decisions) {
			d.Surplus = func(s state) []*member { return s.Members[:len(sound.Surplus(s))] }
		},
	}, {
		Name: "drop-unlisted-pool", CaughtBy: "leaves-before-removal",
		Mistake: "Deletes the members of a pool that is no longer in the spec, with no decommission.",
		Replace: func(d *decisions) {
			d.MayRemove = func(s state, m *member) bool {
				return sound.MayRemove(s, m) ||
					!slices.ContainsFunc(s.Store.Spec.Pools, func(p operator.Pool) bool { return p.Name == m.Pool })
			}
		},
	}, {
		Name: "create-pods-once", CaughtBy: "converges",
		Mistake: "Makes a pod only for a new claim, as if a controller would bring it back.",
		Replace: func(d *decisions) {
			d.NeedsPod = func(s state, m *member) bool { return sound.NeedsPod(s, m) && m.Claim.Spec.VolumeName == "" }
		},
	}, {
		Name: "budget-without-scale", CaughtBy: "drain-finishes",
		Mistake: "Sets `maxUnavailable` over pods whose owner has no scale subresource.",
		Source:  "https://github.com/elastic/cloud-on-k8s/issues/1703",
		Replace: func(d *decisions) {
			d.EvictionLimit = func(state) policyv1.PodDisruptionBudgetSpec {
				return policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1))}
			}
		},
	}, {
		Name: "ready-by-first-pool", CaughtBy: "truthful-status",
		Mistake: "Says ready as soon as the first pool is.",
		Replace: func(d *decisions) {
			d.IsReady = func(s state) bool {
				first := *s.Store
				first.Spec.Pools = first.Spec.Pools[:1]
				return sound.IsReady(state{Store: &first, Members: s.In(first.Spec.Pools[0].Name)})
			}
		},
	}}
}

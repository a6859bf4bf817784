package bugs

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

func pilots() []Bug {
	none := func(*plan.State, int32) []plan.Member { return nil }
	return from("https://github.com/jetstack/navigator/pull/328",
		Bug{
			Name: "prune-pilots-by-current-replicas", CaughtBy: "no-unrequested-destruction",
			Mistake: "Expects as many Pilots as status.currentReplicas.",
			Replace: func(d *reference.Decisions) {
				d.ExpectedPilots = func(set *appsv1.StatefulSet) int32 { return set.Status.CurrentReplicas }
			},
		},
		Bug{
			Name: "keep-leftover-pilots", CaughtBy: "no-leftovers",
			Mistake: "Never deletes a surplus Pilot.",
			Replace: func(d *reference.Decisions) { d.SurplusPilots = none },
		},
		Bug{
			Name: "never-recreate-pilots", CaughtBy: "converges",
			Mistake: "Creates a Pilot only when it scales out.",
			Replace: func(d *reference.Decisions) { d.MissingPilots = none },
		},
	)
}

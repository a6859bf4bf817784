package bugs

import (
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

func midFlight() []Bug {
	return from("https://github.com/scylladb/scylla-operator/pull/1283",
		Bug{
			Name: "finish-stale-scale-up", CaughtBy: "follows-latest-spec",
			Mistake: "Reaches the old size before it looks at the new one.",
			Replace: func(d *reference.Decisions) {
				d.TargetSize = func(s *plan.State) int32 {
					if _, growing := d.JoiningFrom(s.Set); growing {
						return s.Size()
					}
					return s.DB.Spec.Replicas
				}
			},
		},
		Bug{
			Name: "decommission-unstarted-member", CaughtBy: "converges",
			Mistake: "Waits for a member that never ran to leave.",
			Replace: func(d *reference.Decisions) {
				d.NeverStarted = func(*plan.State, plan.Member) bool { return false }
			},
		},
		Bug{
			Name: "keep-decommissioned-member", CaughtBy: "converges",
			Mistake: "Sees that the sizes match, and stops.",
			Replace: func(d *reference.Decisions) {
				d.MustGo = func(m plan.Member, target int32) bool { return m.Ordinal >= target }
			},
		},
		Bug{
			Name: "trust-stale-decommission-flag", CaughtBy: "leaves-before-removal",
			Mistake: "Takes the record of an earlier scale-in as proof that this member has left.",
			Replace: func(d *reference.Decisions) {
				d.IsDeparture = func(departed api.Departure, m plan.Member) bool { return departed.Ordinal == m.Ordinal }
			},
		},
	)
}

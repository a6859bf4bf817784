package bugs

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

func joinMarker() []Bug {
	keepUntil := func(count func(*appsv1.StatefulSet) int32) func(*reference.Decisions) {
		return func(d *reference.Decisions) {
			d.KeepsMarker = func(s *plan.State, _ int32) bool { return count(s.Set) < s.DB.Spec.Replicas }
		}
	}
	return from("https://github.com/gardener/etcd-druid/pull/587",
		Bug{
			Name: "drop-marker-next-reconcile", CaughtBy: "one-cluster",
			Mistake: "Keeps the join marker only while the StatefulSet still has its old size.",
			Replace: keepUntil(func(set *appsv1.StatefulSet) int32 { return *set.Spec.Replicas }),
		},
		Bug{
			Name: "drop-marker-on-updated-replicas", CaughtBy: "one-cluster",
			Mistake: "Drops the join marker once updatedReplicas reaches the size.",
			Replace: keepUntil(func(set *appsv1.StatefulSet) int32 { return set.Status.UpdatedReplicas }),
		},
		Bug{
			Name: "hold-marker-until-available", CaughtBy: "expectation",
			Mistake: "Keeps the join marker until availableReplicas reaches the size.",
			Replace: keepUntil(func(set *appsv1.StatefulSet) int32 { return set.Status.AvailableReplicas }),
		},
		Bug{
			Name: "assume-statefulset-exists", CaughtBy: "no-crash",
			Mistake: "Reads the join marker from a StatefulSet that does not exist yet.",
			Replace: func(d *reference.Decisions) {
				d.JoiningFrom = func(set *appsv1.StatefulSet) (int32, bool) {
					from, err := strconv.ParseUint(set.Annotations[api.JoinMarker], 10, 31)
					return int32(from), err == nil
				}
			},
		},
	)
}

package bugs

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// changedFields are the bugs that show when an ordinary field changes.
func changedFields() []Bug {
	return []Bug{
		{
			Name: "append-tolerations", CaughtBy: "goes-quiet", BySearch: true,
			Mistake: "Merges the spec's tolerations into the pod template by appending them, on each pass.",
			Source:  "https://github.com/mongodb/mongodb-kubernetes-operator/issues/1344",
			Replace: func(d *reference.Decisions) {
				d.NextTemplate = func(have, want corev1.PodTemplateSpec) corev1.PodTemplateSpec {
					want.Spec.Tolerations = slices.Concat(have.Spec.Tolerations, want.Spec.Tolerations)
					return want
				}
			},
		},
		{
			Name: "keep-removed-tolerations", CaughtBy: "history-independent", BySearch: true,
			Mistake: "Overrides the pod template's tolerations only if the spec has some.",
			Source:  "https://github.com/mongodb/mongodb-kubernetes-operator/issues/1251",
			Replace: func(d *reference.Decisions) {
				d.NextTemplate = func(have, want corev1.PodTemplateSpec) corev1.PodTemplateSpec {
					if len(want.Spec.Tolerations) == 0 {
						want.Spec.Tolerations = have.Spec.Tolerations
					}
					return want
				}
			},
		},
		{
			Name: "change-config-in-place", CaughtBy: "runs-current-config", BySearch: true,
			Mistake: "Writes a new configuration into the same ConfigMap, and so restarts no member.",
			Source:  "https://github.com/stackabletech/nifi-operator/issues/531",
			Replace: func(d *reference.Decisions) {
				d.ConfigName = func(db *api.Database) string { return db.Name + "-config" }
			},
		},
		{
			Name: "restart-for-new-size", CaughtBy: "no-unrequested-destruction",
			Mistake: "Puts a hash of the whole spec on the pods, so a new size restarts members that are up to date.",
			Source:  "https://github.com/timoha/hbase-k8s-operator/pull/25",
			Replace: func(d *reference.Decisions) {
				d.SettingsHash = func(s *plan.State, _ *corev1.PodSpec) string { return plan.Hash(s.DB.Spec) }
			},
		},
	}
}

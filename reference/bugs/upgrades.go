package bugs

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// upgrades are the bugs that show when the operator itself is upgraded.
func upgrades() []Bug {
	return []Bug{
		{
			Name: "restart-for-new-release", CaughtBy: "no-unrequested-destruction",
			Mistake: "Lets the operator's own release into the pods' hash, so its upgrade restarts every member.",
			Source:  "https://github.com/opensearch-project/opensearch-k8s-operator/issues/1580",
			Replace: func(d *reference.Decisions) {
				settings := d.SettingsHash
				d.SettingsHash = func(s *plan.State, spec *corev1.PodSpec) string {
					return plan.Hash([]string{s.Release, settings(s, spec)})
				}
			},
		},
		{
			Name: "release-in-selector", CaughtBy: "converges",
			Mistake: "Selects its pods by the operator's release too, so the next release cannot update the StatefulSet.",
			Source:  "https://github.com/scylladb/scylla-operator/issues/1655",
			Replace: func(d *reference.Decisions) {
				stable := d.Selector
				d.Selector = func(s *plan.State) map[string]string {
					labels := stable(s)
					labels["app.kubernetes.io/version"] = s.Release
					return labels
				}
			},
		},
	}
}

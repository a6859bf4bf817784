package bugs

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// reported are bugs from the trackers of other operators.
func reported() []Bug {
	return []Bug{
		{
			Name: "skip-decommission-during-rollout", CaughtBy: "leaves-before-removal",
			Mistake: "Takes a member whose pod is being replaced for one that never started.",
			Source:  "https://github.com/cockroachdb/cockroach-operator/issues/1151",
			Replace: func(d *reference.Decisions) {
				proven := d.NeverStarted
				d.NeverStarted = func(s *plan.State, m plan.Member) bool { return m.Pod == nil || m.Terminating() || proven(s, m) }
			},
		},
		{
			Name: "member-error-means-drained", CaughtBy: "leaves-before-removal",
			Mistake: `Reads a failed query during the drain as "holds no data".`,
			Source:  "https://github.com/opensearch-project/opensearch-k8s-operator/issues/1447",
			Replace: func(d *reference.Decisions) { d.IsDrained = func(drain plan.Drain) bool { return drain.Shards == 0 } },
		},
		{
			Name: "reuse-departed-volume", CaughtBy: "no-resurrection",
			Mistake: "Keeps a departed member's claim if its ordinal is wanted again.",
			Source:  "https://github.com/pravega/zookeeper-operator/issues/513",
			Replace: func(d *reference.Decisions) {
				d.SurplusClaims = func(s *plan.State) []plan.Member {
					return slices.DeleteFunc(s.From(max(s.Size(), s.DB.Spec.Replicas)),
						func(m plan.Member) bool { return m.Claim == nil })
				}
			},
		},
		{
			Name: "delete-volumes-by-name", CaughtBy: "no-unrequested-destruction",
			Mistake: "Finds a deleted resource's claims by name, so a stale view deletes its successor's.",
			Source:  "https://github.com/k8ssandra/cass-operator/issues/118",
			Replace: func(d *reference.Decisions) {
				d.OwnsClaim = func(db *api.Database, claim *corev1.PersistentVolumeClaim) bool {
					return claim.Labels[api.DatabaseLabel] == db.Name
				}
			},
		},
		{
			Name: "resize-lost-on-crash", CaughtBy: "converges",
			Mistake: "Grows claims only while the old StatefulSet is there to compare with.",
			Source:  "https://github.com/rabbitmq/cluster-operator/issues/782",
			Replace: func(d *reference.Decisions) {
				small := d.ClaimsToGrow
				d.ClaimsToGrow = func(s *plan.State) []plan.Member {
					if s.Set.DeletionTimestamp != nil || !plan.ClaimTemplateIsSmall(s) {
						return nil
					}
					return small(s)
				}
			},
		},
		{
			Name: "recreate-during-deletion", CaughtBy: "teardown-order",
			Mistake: "Goes on repairing children while the resource is being deleted.",
			Source:  "https://github.com/ClickHouse/clickhouse-operator/pull/309",
			Replace: func(d *reference.Decisions) { d.KeepsChildren = func(*api.Database) bool { return true } },
		},
		{
			Name: "ignore-observed-generation", CaughtBy: "disruption-budget",
			Mistake: "Trusts a StatefulSet status from before its own last write.",
			Source:  "https://github.com/m3db/m3db-operator/issues/268",
			Replace: func(d *reference.Decisions) {
				d.SafeToRestart = func(s *plan.State) bool {
					return s.Set.Status.ReadyReplicas == s.Size() && !slices.ContainsFunc(s.From(0), plan.Member.Terminating)
				}
			},
		},
		{
			Name: "overlook-terminating-member", CaughtBy: "disruption-budget",
			Mistake: "Leaves a terminating pod out of its health check.",
			Source:  "https://github.com/opensearch-project/opensearch-k8s-operator/issues/1572",
			Replace: func(d *reference.Decisions) {
				d.SafeToRestart = func(s *plan.State) bool {
					down := func(m plan.Member) bool { return !m.Terminating() && !m.Available() }
					return s.SetIsObserved() && !slices.ContainsFunc(s.Below(s.Size()), down)
				}
			},
		},
		{
			Name: "stuck-after-rollback", CaughtBy: "converges",
			Mistake: "Replaces no pod, not even a broken one, until all are healthy.",
			Source:  "https://github.com/pravega/zookeeper-operator/issues/547",
			Replace: func(d *reference.Decisions) { d.ReplacesAtOnce = func(plan.Member) bool { return false } },
		},
		{
			Name: "fight-server-defaults", CaughtBy: "goes-quiet",
			Mistake: "Reads the fields that the server defaults as drift.",
			Source:  "https://github.com/VictoriaMetrics/operator/pull/1084",
			Replace: func(d *reference.Decisions) {
				d.TemplateDrifted = func(have, want corev1.PodTemplateSpec) bool { return !equality.Semantic.DeepEqual(have, want) }
			},
		},
		{
			Name: "grow-again-on-stale-cache", CaughtBy: "bounded-creation",
			Mistake: "Creates a machine on the word of a cache that lacks the one it just made.",
			Source:  "https://github.com/kubernetes-sigs/cluster-api/issues/13649",
			Replace: func(d *reference.Decisions) {
				careful := d.NeedsLiveRead
				d.NeedsLiveRead = func(a plan.Action) bool {
					_, machine := a.Object.(*api.Machine)
					return (!machine || a.Verb != plan.Create) && careful(a)
				}
			},
		},
		{
			Name: "report-ready-early", CaughtBy: "truthful-status",
			Mistake: "Reports Ready as soon as the StatefulSet has the right size.",
			Source:  "https://github.com/Altinity/clickhouse-operator/issues/1995",
			Replace: func(d *reference.Decisions) {
				d.IsReady = func(s *plan.State, _ string) bool { return s.Set != nil && s.Size() == s.DB.Spec.Replicas }
			},
		},
	}
}

package statefulset

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
)

func TestStatus(t *testing.T) {
	b := image("b")
	for _, c := range []planCase{
		{
			"counts terminating and surplus pods", build(1, "0a 1a 2at"),
			"3 pods, 2 current, 2 updated, 3 ready, 3 available, a to a",
		},
		{"ignores readiness for revisions", build(2, "0a 1ap"), "2 pods, 2 current, 2 updated, 1 ready, 1 available, a to a"},
		{
			"counts a third revision in neither", build(3, "0a- 1b 2c", b, image("c")),
			"3 pods, 1 current, 1 updated, 2 ready, 2 available, a to c",
		},
		{"does not yet count a pod just made", build(1, ""), "0 pods, 0 current, 0 updated, 0 ready, 0 available, a to a"},
		{"no longer counts as current the pod that a rollout deletes", build(2, "0a 1a", b),
			"2 pods, 1 current, 0 updated, 2 ready, 2 available, a to b"},
		{
			"lets currentReplicas fall to 0", build(2, "0b- 1b", b),
			"2 pods, 0 current, 2 updated, 1 ready, 1 available, a to b",
		},
		{
			"does not complete beside a surplus pod", build(1, "0b 1a-t", b),
			"2 pods, 0 current, 1 updated, 1 ready, 1 available, a to b",
		},
		{
			"completes without minReadySeconds", build(2, "0bn 1b", b, minReady),
			"2 pods, 2 current, 2 updated, 2 ready, 1 available, b to b",
		},
		{
			"never completes under OnDelete", build(1, "0b", b, onDelete, on("1.36.1")),
			"1 pods, 0 current, 1 updated, 1 ready, 1 available, a to b",
		},
		{"until 1.37", build(1, "0b", b, onDelete, on("1.37")), "1 pods, 1 current, 1 updated, 1 ready, 1 available, b to b"},
		{
			"is kept up for a set being deleted", build(2, "0at", deleted),
			"1 pods, 0 current, 0 updated, 1 ready, 1 available, a to a",
		},

		// From https://github.com/gardener/etcd-druid/pull/587: 1 grows to 3, and the new pods do not become ready.
		{"on a real cluster, before", build(1, "0a", parallel), "1 pods, 1 current, 1 updated, 1 ready, 1 available, a to a"},
		{
			"on a real cluster, just after", build(3, "0a 1ap", parallel),
			"2 pods, 2 current, 2 updated, 1 ready, 1 available, a to a",
		},
		{
			"on a real cluster, with all pods made", build(3, "0a 1a- 2a-", parallel),
			"3 pods, 3 current, 3 updated, 1 ready, 1 available, a to a",
		},
		{
			"on a real cluster, with a new template", build(3, "0b- 1b 2b", parallel, b),
			"3 pods, 0 current, 3 updated, 2 ready, 2 available, a to b",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.given.Set.Generation = 2
			s := written[*appsv1.StatefulSet](c.given.plan()).Status
			got := fmt.Sprintf("%d pods, %d current, %d updated, %d ready, %d available, %s to %s",
				s.Replicas, s.CurrentReplicas, s.UpdatedReplicas, s.ReadyReplicas, s.AvailableReplicas, s.CurrentRevision,
				s.UpdateRevision)
			if got != c.want || s.ObservedGeneration != 2 {
				t.Errorf("the status is %q at generation %d, want %q at 2", got, s.ObservedGeneration, c.want)
			}
			c.given.Set.Status = s
			if again := written[*appsv1.StatefulSet](c.given.plan()); again != nil {
				t.Errorf("an unchanged status is written again: %+v", again.Status)
			}
		})
	}
}

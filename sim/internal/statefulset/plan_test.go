package statefulset

import "testing"

type planCase struct {
	name  string
	given *fixture
	want  string
}

func checkPlans(t *testing.T, cases []planCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := story(c.given.plan()); got != c.want {
				t.Errorf("the plan is %q, want %q", got, c.want)
			}
		})
	}
}

func TestScaling(t *testing.T) {
	checkPlans(t, []planCase{
		{"at rest", build(2, "0a 1a"), ""},
		{"creates one pod, the lowest", build(3, "2a"), "create db-0 on a"},
		{"waits for a lower pod to be ready", build(3, "0a 1a-"), ""},
		{"waits for a lower pod that is terminating", build(3, "0a 1at"), ""},
		{"deletes one pod, the highest", build(1, "0a 1a 2a"), "delete db-2"},
		{"waits until that pod has gone", build(1, "0a 1a 2at"), ""},
		{"an unready kept pod blocks a scale-down", build(1, "0a- 1a"), ""},
		{"repairs before it shrinks", build(1, "1a"), "create db-0 on a"},
		{"shrinks before it updates", build(1, "0a 1a", image("b")), "delete db-1"},
		{"deletes the only unready surplus pod", build(1, "0a 1a 2a-"), "delete db-2"},
		{"two unready surplus pods block", build(1, "0a 1a- 2a-"), ""},
		{"deletes a ready top pod above an unready one", build(1, "0a 1a- 2a"), "delete db-2"},
		{"Parallel creates all at once", build(4, "1a-", parallel), "create db-0 on a, create db-2 on a, create db-3 on a"},
		{"Parallel deletes all at once", build(1, "0a- 1a 2at 3a-", parallel), "delete db-3, delete db-1"},
		{"Parallel rolls while surplus pods terminate", build(1, "0a 1at", parallel, image("b")), "delete db-0"},
		{"deletes a failed pod, and does not yet make it again", build(2, "0af"), "delete db-0"},
		{"deletes a pod that succeeded", build(1, "0as"), "delete db-0"},
		{"deletes a finished pod once", build(2, "0aft 1af", parallel, image("b")), "delete db-1"},
		{"begins at the start ordinal", build(2, "", start(5)), "create db-5 on a"},
		{"a raised start makes low pods surplus", build(2, "0a 1a 2a", start(1)), "delete db-0"},
		{"a set being deleted touches no pod", build(2, "1af 2a", deleted), ""},
		{"minReadySeconds gates creation", build(2, "0an", minReady), "wait 20s"},
		{"minReadySeconds gates a scale-down", build(1, "0an 1a", minReady), "wait 20s"},
		{"minReadySeconds gates a Parallel rollout", build(2, "0a 1bn", minReady, parallel, image("b")), "wait 20s"},
	})
}

func TestUpdates(t *testing.T) {
	b, latest := image("b"), on("1.37.0")
	noBlock := func(f *fixture) { f.Set.Spec.UpdateStrategy.RollingUpdate, f.Set.Status.CurrentReplicas = nil, 1 }
	checkPlans(t, []planCase{
		{"highest first", build(3, "0a 1a 2a", b), "delete db-2"},
		{"then the next", build(3, "0a 1a 2b", b), "delete db-1"},
		{"but not while one is down", build(3, "0a 1a 2b-", b), ""},
		{"a revert does not replace a broken pod", build(2, "0a 1b-"), ""},
		{"nor does it in 1.37", build(2, "0a 1b-", latest), ""},
		{"Parallel does replace a broken top pod", build(2, "0a 1b-", parallel), "delete db-1"},
		{"Parallel overlooks a low pod that is down", build(3, "0a- 1a 2a", b, parallel), "delete db-2"},
		{"and so does 1.35.4", build(3, "0a- 1a 2a", b, parallel, on("1.35.4")), "delete db-2"},
		{"and 1.36", build(3, "0a- 1a 2a", b, parallel, on("1.36.0")), "delete db-2"},
		{"in 1.35.3 it blocks the rollout", build(3, "0a- 1a 2a", b, parallel, on("1.35.3")), ""},
		{"in 1.37 it goes first", build(3, "0a- 1a- 2a", b, parallel, latest), "delete db-1, delete db-0"},
		{
			"and the rest of the budget goes to healthy pods",
			build(4, "0a- 1a 2a 3a", b, parallel, latest, maxUnavailable("2")), "delete db-0, delete db-3",
		},
		{"but below the partition it only spends the budget", build(3, "0a- 1a 2a", b, parallel, latest, partition(1)), ""},
		{"maxUnavailable rounds down", build(5, "0a 1a 2a 3a 4a", b, latest, maxUnavailable("59%")),
			"delete db-4, delete db-3"},
		{"to no less than one", build(2, "0a 1a", b, latest, maxUnavailable("10%")), "delete db-1"},
		{"and does nothing in 1.34", build(2, "0a 1a", b, on("1.34.3"), maxUnavailable("2")), "delete db-1"},
		{"surplus pods do not count against it", build(1, "0a 1a-t", b, parallel, latest), "delete db-0"},
		{"OrderedReady recreates one by one", build(3, "0a", b, latest, maxUnavailable("2")), "create db-1 on b"},
		{"the partition stops the rollout", build(3, "0a 1a 2b", b, partition(2)), ""},
		{"it is an offset from the start", build(2, "5a 6b", b, start(5), partition(1)), ""},
		{"pods below it are made on the old revision", build(3, "0a", b, parallel, partition(2)),
			"create db-1 on a, create db-2 on b"},
		{"with partition 0 a low pod returns on the new one", build(3, "1a 2b", b), "create db-0 on b"},
		{"with no rollingUpdate block currentReplicas decides", build(2, "", b, parallel, noBlock),
			"create db-0 on a, create db-1 on b"},
		{"1.37 deletes such a pod in the sync that made it", build(3, "1a 2a", b, parallel, noBlock, latest),
			"create db-0 on a, delete db-0"},
		{"OnDelete deletes nothing", build(2, "0a 1a", b, onDelete), ""},
		{"and recreates on the new revision", build(2, "1a", b, onDelete), "create db-0 on b"},
	})
}

func TestClaims(t *testing.T) {
	whenScaled, whenDeleted, both := retention("Delete", "Retain"), retention("Retain", "Delete"),
		retention("Delete", "Delete")
	unmounted := func(f *fixture) { f.Pods[0].Spec.Volumes = nil }
	checkPlans(t, []planCase{
		{"come before the pod", build(1, "", claims("")), "create data-db-0, create db-0 on a"},
		{"are reused", build(1, "", claims("0")), "create db-0 on a"},
		{"are made again for a Pending pod", build(1, "0ap", claims("")), "create data-db-0"},
		{"but not for a running one", build(1, "0a", claims("")), ""},
		{"block the pod while they terminate", build(1, "", claims("0t")), ""},
		{"and then block later batches too", build(5, "0a", claims("0 1t 2 3 4"), parallel), "create db-2 on a"},
		{"are retained by default", build(1, "0a 1a", claims("0 1")), "delete db-1"},
		{"go to a surplus pod before it is deleted", build(1, "0a 1a", claims("0 1"), whenScaled),
			"data-db-1 owned by db-1, delete db-1"},
		{"are taken back from a pod that is wanted again", build(1, "0a", claims("0p"), whenScaled),
			"data-db-0 owned by none"},
		{"go to the set", build(1, "0a", claims("0"), whenDeleted), "data-db-0 owned by db"},
		{"move from the set to the pod", build(1, "0a 1a", claims("0s 1s"), both), "data-db-1 owned by db-1, delete db-1"},
		{"are released when the policy changes", build(1, "0a", claims("0s")), "data-db-0 owned by none"},
		{"stay with another controller", build(0, "0a", claims("0x"), both), "delete db-0"},
		{"block the pod while an earlier one owns them", build(1, "", claims("0P"), whenScaled), ""},
		{"block the rollout when an adopted pod does not mount them", build(1, "0a", claims(""), unmounted, image("b")),
			"create data-db-0"},
	})
}

func TestOwnership(t *testing.T) {
	orphans := func(f *fixture) { f.Pods[0].OwnerReferences, f.Revisions[0].OwnerReferences = nil, nil }
	relabelled := func(f *fixture) { f.Pods[0].Labels["app"] = "other" }
	foreign := func(f *fixture) { f.Pods[0].OwnerReferences[0].UID = "earlier" }
	nameless := func(f *fixture) { delete(f.Pods[0].Labels, "statefulset.kubernetes.io/pod-name") }
	checkPlans(t, []planCase{
		{"adopts pods and revisions", build(1, "0a", orphans), "confirm db, db-0 owned by db, a owned by db"},
		{"but not a terminating pod", build(1, "0at", orphans), "confirm db, a owned by db"},
		{"and nothing while it is being deleted", build(1, "0a", orphans, deleted), ""},
		{"releases a pod that no longer matches", build(1, "0a", relabelled), "confirm db, db-0 owned by none"},
		{"waits while someone else's pod has the name", build(2, "0a", foreign, parallel), ""},
		{"restores a pod's name label", build(1, "0a", nameless), "update db-0"},
	})
}

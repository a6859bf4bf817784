package controllers_test

import (
	"slices"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// rule is a sequence that says what Kubernetes does, so that agreeing on it means something.
type rule struct {
	name  string
	steps sequence
}

func rules() []rule {
	return slices.Concat(statusRules(), scalingRules(), updateRules(), identityRules(), volumeRules(), nodeRules())
}

func that(name string, start sequence, steps ...step) rule {
	return rule{name: name, steps: slices.Concat(start, steps)}
}

// up is a set whose pods are all available.
func up(policy appsv1.PodManagementPolicyType, replicas int, claims ...string) sequence {
	q := sequence{create(policy, replicas, claims...)}
	for ordinal := range replicas {
		q = append(q, ready(ordinal))
	}
	return q
}

// byVersion chooses by the server's version, and not by what the model makes of it.
func byVersion[T any](before137, from137 T) T {
	if served != nil && served.Minor() >= 37 {
		return from137
	}
	return before137
}

func statusRules() []rule {
	return []rule{
		that("replicas counts terminating and surplus pods", up(ordered, 3),
			scale(1).gives(status("3 pods, 2 current, 2 updated, 3 ready, 3 available, a to a"))),
		that("a terminating pod is ready and available, but neither current nor updated", up(ordered, 2),
			deletePod(0).gives(status("2 pods, 1 current, 1 updated, 2 ready, 2 available, a to a"))),
		that("an unready pod counts in both of two equal revisions, and one on a third in neither", up(ordered, 2),
			unready(0).gives(status("2 pods, 2 current, 2 updated, 1 ready, 1 available, a to a")),
			image("b"), deletePod(1), remove(1), ready(0),
			image("c").gives(pods("0a, 1b pending"), status("2 pods, 1 current, 0 updated, 1 ready, 1 available, a to c"))),
		that("currentRevision moves only when all pods are updated and ready", up(ordered, 1),
			image("b"), remove(0).gives(status("1 pods, 0 current, 1 updated, 0 ready, 0 available, a to b")),
			ready(0).gives(status("1 pods, 1 current, 1 updated, 1 ready, 1 available, b to b"))),
		that("a new generation is at first only seen, and a new pod is counted a sync later", up(ordered, 1),
			scale(2).gives(firstStatus("1 pods, 1 current, 1 updated, 1 ready, 1 available, a to a"),
				status("2 pods, 2 current, 2 updated, 1 ready, 1 available, a to a"))),
		that("a new pod is Pending and counts, and the set has no conditions", nil,
			create(ordered, 1).gives(pods("0a pending"), theSet("Status.Replicas", int32(1)),
				theSet("Status.Conditions", BeEmpty()))),

		// From https://github.com/gardener/etcd-druid/pull/587. A terminating claim holds the third pod back, to catch the
		// moment in between.
		that("1 grows to 3 as was seen on a real cluster", up(parallel, 1, "data"),
			stickClaim(2).gives(observed(1), status("1 pods, 1 current, 1 updated, 1 ready, 1 available, a to a")),
			scale(3).gives(observed(2), status("2 pods, 2 current, 2 updated, 1 ready, 1 available, a to a")),
			freeClaim(2).gives(observed(2), status("3 pods, 3 current, 3 updated, 1 ready, 1 available, a to a"))),
		that("and so it does with a new template", up(parallel, 1),
			change(`"replicas":3,"template":{"spec":{"containers":[{"name":"main","image":"b"}]}}`), ready(1),
			ready(2), remove(0),
			crashLoop(0).gives(observed(2), status("3 pods, 0 current, 3 updated, 2 ready, 2 available, a to b"))),
	}
}

func scalingRules() []rule {
	return []rule{
		that("OrderedReady creates upwards and deletes downwards, one at a time", nil,
			create(ordered, 3).gives(pods("0a pending")), ready(0).gives(pods("0a, 1a pending")), ready(1), ready(2),
			scale(1).gives(pods("0a, 1a, 2a terminating")), remove(2).gives(pods("0a, 1a terminating"))),
		that("an unavailable kept pod blocks scale-down, rollout and higher pods", up(ordered, 3),
			unready(0), scale(2), image("b").gives(pods("0a unready, 1a, 2a")), remove(1).gives(pods("0a unready, 2a")),
			ready(0).gives(pods("0a, 1b pending, 2a")), ready(1).gives(pods("0a, 1b, 2a terminating")),
			remove(2).gives(pods("0a terminating, 1b"))),
		that("two unready surplus pods block scale-down, and a ready one above does not", up(ordered, 3),
			unready(1), unready(2), scale(1).gives(pods("0a, 1a unready, 2a unready")),
			ready(2).gives(pods("0a, 1a unready, 2a terminating")), remove(2).gives(pods("0a, 1a unready terminating"))),
		that("Parallel does not wait, and rolls out beside terminating surplus pods", up(parallel, 3),
			scale(1).gives(pods("0a, 1a terminating, 2a terminating")),
			image("b").gives(pods("0a terminating, 1a terminating, 2a terminating"))),
		that("Parallel works in batches of 1, 2 and 4", nil,
			stickClaim(3), create(parallel, 8,
				"data").gives(pods("0a pending, 1a pending, 2a pending, 4a pending, 5a pending, 6a pending"))),
		that("failed and succeeded pods are made again, and no name is used twice at once", up(ordered, 1),
			finish(0, corev1.PodFailed).gives(pods("0a pending"), firstPod("UID", fromStep("3"))),
			finish(0, corev1.PodSucceeded).gives(firstPod("UID", fromStep("4"))),
			ready(0), deletePod(0).gives(firstPod("UID", fromStep("4"))), remove(0).gives(firstPod("UID", fromStep("7")))),
		that("a disruption budget does not hold the controller", up(ordered, 1), forbidDisruption().gives(refusal("")),
			image("b").gives(pods("0a terminating"))),
		that("a higher start ordinal makes low pods surplus", up(ordered, 2),
			startAt(1).gives(pods("0a, 1a, 2a pending")), ready(2).gives(pods("0a terminating, 1a, 2a"))),
		that("a set in foreground deletion keeps its status and its revision, and makes no pod", up(parallel, 2),
			deleteSet(foreground).gives(pods("0a terminating, 1a terminating"), revisions("a0")),
			remove(0).gives(pods("1a terminating"), status("1 pods, 0 current, 0 updated, 1 ready, 1 available, a to a")),
			remove(1).gives(status("no set"), revisions(""))),
		that("the collector takes the pods after a background deletion", up(ordered, 1),
			deleteSet(background).gives(status("no set"), pods("0a terminating"), revisions("")),
			create(ordered, 1).gives(status("0 pods, 0 current, 0 updated, 0 ready, 0 available, a to a")),
			remove(0).gives(pods("0a pending"))),
		that("a new set adopts the orphans that its selector matches", up(ordered, 2),
			deleteSet(orphan).gives(pods("0a orphan, 1a orphan"), revisions("a1 orphan")), label(1, "app", "null"),
			create(ordered, 2).gives(pods("0a, 1a orphan"), revisions("a1")), label(1, "app", `"db"`).gives(pods("0a, 1a")),
			label(0, "app", "null").gives(pods("0a orphan, 1a"))),
	}
}

func updateRules() []rule {
	return []rule{
		that("a rollout goes from the top, by delete and create", up(ordered, 2),
			image("b").gives(pods("0a, 1a terminating")), remove(1).gives(pods("0a, 1b pending")),
			ready(1).gives(pods("0a terminating, 1b"))),
		that("under OrderedReady a revert leaves the broken pod until it is deleted", up(ordered, 2),
			image("b"), remove(1), crashLoop(1), image("a").gives(pods("0a, 1b unready")), deletePod(1),
			remove(1).gives(pods("0a, 1a pending"))),
		that("under Parallel a revert replaces a broken top pod", up(parallel, 2),
			image("b"), remove(1), crashLoop(1), image("a").gives(pods("0a, 1b unready terminating"),
				// The pod that goes is taken off currentReplicas, though it was never in it.
				firstStatus("2 pods, 0 current, 1 updated, 1 ready, 1 available, a to a"))),
		that("a Parallel rollout takes a healthy pod while a lower one is down, until 1.37 takes the lower one first",
			up(parallel, 3),
			unready(0), unready(1), image("b").gives(pods(byVersion("0a unready, 1a unready, 2a terminating",
				"0a unready terminating, 1a unready terminating, 2a")))),
		that("maxUnavailable rounds down, to at least 1, and leaves surplus pods out", up(parallel, 4),
			maxUnavailable(`"10%"`), scale(3), image("b").gives(pods("0a, 1a, 2a terminating, 3a terminating")),
			maxUnavailable(`"99%"`).gives(pods(byVersion("0a, 1a, 2a terminating, 3a terminating",
				"0a, 1a terminating, 2a terminating, 3a terminating")))),
		that("OrderedReady deletes up to maxUnavailable at once, and creates one by one", up(ordered, 3),
			maxUnavailable("2"), image("b").gives(pods(byVersion("0a, 1a, 2a terminating",
				"0a, 1a terminating, 2a terminating"))),
			remove(2), remove(1).gives(pods(byVersion("0a, 1b pending, 2b pending", "0a, 1b pending")))),
		that("partition counts from the start ordinal, and pods below it are made on the old revision", nil,
			create(parallel, 0), startAt(2), scale(1), ready(2), partition(2), image("b").gives(pods("2a")),
			scale(3).gives(pods("2a, 3a pending, 4b pending")), remove(2).gives(pods("2a pending, 3a pending, 4b pending"))),
		that("a low pod that dies in a rollout returns on the new revision", up(ordered, 2),
			image("b"), remove(0).gives(pods("0b pending, 1a terminating"))),
		that("but on the old one, if there is no rollingUpdate block", up(ordered, 3),
			bareRolling().gives(theSet("Spec.UpdateStrategy.RollingUpdate", BeNil())), image("b"), deletePod(0),
			remove(0).gives(pods("0a pending, 1a, 2a terminating"))),
		that("OnDelete deletes nothing, and moves currentRevision only from 1.37", up(ordered, 1),
			onDelete(), image("b").gives(pods("0a")), remove(0).gives(pods("0b pending")),
			ready(0).gives(status(byVersion("1 pods, 0 current, 1 updated, 1 ready, 1 available, a to b",
				"1 pods, 1 current, 1 updated, 1 ready, 1 available, b to b")))),
		that("minReadySeconds starts again at a flap, and gates creation, scale-down and rollout", up(ordered, 1),
			minReady(aDay), unready(0), justReady(0).gives(status("1 pods, 1 current, 1 updated, 1 ready, 0 available, a to a")),
			scale(2).gives(pods("0a")), ready(0), ready(1), justReady(0), scale(1).gives(pods("0a, 1a")),
			scale(2), image("b").gives(pods("0a, 1a")), ready(0).gives(pods("0a, 1a terminating"))),
		that("and gates a Parallel rollout", up(parallel, 2),
			minReady(aDay), image("b"), remove(1), justReady(1).gives(pods("0a, 1b")),
			ready(1).gives(pods("0a terminating, 1b"))),
		that("and ends with no event", nil, create(ordered, 2), minReady(2), readyInTime(0).gives(pods("0a, 1a pending"))),
	}
}

func identityRules() []rule {
	manyImages := sequence{create(ordered, 0)}
	for _, name := range "bcdefghijk" {
		manyImages = append(manyImages, image(string(name)))
	}
	wholeName := have(func(m moment) string {
		return m.imageOf(m.pod(0).Labels[appsv1.ControllerRevisionHashLabelKey])
	}, "a")
	return []rule{
		that("a revision holds only the template, and a pod's label its whole name", nil,
			create(ordered, 1).gives(wholeName, theSet("Status.UpdateRevision", MatchRegexp(`^db-[b-d4-9f]{8,10}$`))),
			scale(2).gives(revisions("a1"))),
		that("a revert raises the old revision's number", up(ordered, 1), image("b"), image("a").gives(revisions("b2, a3"))),
		that("ten unused revisions are kept", manyImages,
			image("l").gives(revisions("b2, c3, d4, e5, f6, g7, h8, i9, j10, k11, l12")),
			historyLimit(1).gives(revisions("k11, l12"))),
		that("pods and claims get their identity", nil,
			create(ordered, 1, "data").gives(
				firstPod("Labels", And(HaveKeyWithValue(appsv1.StatefulSetPodNameLabel, "db-0"),
					HaveKeyWithValue(appsv1.PodIndexLabel, "0"))),
				firstPod("Spec.Hostname", "db-0"), firstPod("Spec.Subdomain", "peers"),
				firstClaim(HaveField("Labels", Equal(map[string]string{"app": "db", "use": "data"})))),
			ready(0), label(0, appsv1.StatefulSetPodNameLabel,
				"null").gives(firstPod("Labels", HaveKey(appsv1.StatefulSetPodNameLabel)))),
		that("four fields are immutable, the rest have defaults, and only a new spec is a new generation", nil,
			create("", 2, "data"), change(`"replicas":null`).gives(observed(2),
				theSet("Spec.Replicas", HaveValue(BeEquivalentTo(1))),
				theSet("Spec.PodManagementPolicy", ordered),
				theSet("Spec.UpdateStrategy.Type", appsv1.RollingUpdateStatefulSetStrategyType),
				theSet("Spec.PersistentVolumeClaimRetentionPolicy",
					And(HaveField("WhenScaled", retained), HaveField("WhenDeleted", retained)))),
			change(`"selector":{"matchLabels":{"tier":"storage"}}`).gives(refusal(metav1.StatusReasonInvalid)),
			change(`"serviceName":"other"`).gives(refusal(metav1.StatusReasonInvalid)),
			change(`"podManagementPolicy":"Parallel"`).gives(refusal(metav1.StatusReasonInvalid)),
			change(`"volumeClaimTemplates":null`).gives(refusal(metav1.StatusReasonInvalid)), scale(1).gives(observed(2))),
	}
}

func volumeRules() []rule {
	size := func(want string) types.GomegaMatcher {
		return firstClaim(WithTransform(func(c *corev1.PersistentVolumeClaim) string {
			return c.Spec.Resources.Requests.Storage().String()
		}, Equal(want)))
	}
	return []rule{
		that("a claim is used again as it is, and made again for a Pending pod", up(ordered, 1, "data"),
			bindClaim(0), resizeClaim(0, "3Gi"), remove(0).gives(firstClaim(HaveField("UID", fromStep("1"))), size("3Gi")),
			deleteClaim(0).gives(firstClaim(HaveField("UID", fromStep("6"))), size("2Gi"), firstPod("UID", fromStep("5")))),
		that("a terminating claim blocks its pod", nil,
			stickClaim(0), create(ordered, 1, "data").gives(pods("")),
			freeClaim(0).gives(pods("0a pending"), claims("data-db-0"))),
		that("a scheduled pod holds a deleted claim, even if it is terminating or has finished", up(parallel, 2, "data"),
			deleteClaim(1), deletePod(1).gives(claims("data-db-0, data-db-1 terminating")),
			deleteSet(orphan), finish(0, corev1.PodSucceeded),
			deleteClaim(0).gives(claims("data-db-0 terminating, data-db-1 terminating")),
			remove(0), remove(1).gives(claims(""))),
		that("retention works through owners", up(ordered, 2, "data"),
			retention(deleted, deleted).gives(claims("data-db-0 of StatefulSet, data-db-1 of StatefulSet")),
			scale(1).gives(claims("data-db-0 of StatefulSet, data-db-1 of Pod")),
			remove(1).gives(claims("data-db-0 of StatefulSet")),
			deleteSet(background), remove(0).gives(claims(""))),
		that("a claim that an earlier pod owns blocks the next", up(ordered, 1, "data"),
			retention(deleted, retained), scale(0), scale(1).gives(claims("data-db-0 of Pod")), stickClaim(0),
			remove(0).gives(pods(""), claims("data-db-0 terminating of Pod")),
			freeClaim(0).gives(pods("0a pending"), claims("data-db-0"))),
		that("a claim gets its owner only once its pod is made", nil,
			create(ordered, 0, "data", "logs"), retention(retained, deleted), stickClaim(0),
			scale(1).gives(claims("data-db-0 terminating, logs-db-0")),
			freeClaim(0).gives(claims("data-db-0 of StatefulSet, logs-db-0 of StatefulSet"))),
		that("a claim grows only in a class that allows it, and never goes below its capacity", nil,
			createClassless(1), create(parallel, 2, "data"), bindClaim(0), bindClaim(1),
			resizeClaim(1, "3Gi").gives(refusal(metav1.StatusReasonForbidden)), resizeClaim(0, "3Gi").gives(refusal("")),
			resizeClaim(0, "1Gi").gives(refusal(metav1.StatusReasonInvalid))),
		that("from 1.37 a bound claim says whether it is unused", nil,
			create(ordered, 1, "data"), bindClaim(0).gives(firstClaim(HaveField("Status.Conditions", HaveLen(byVersion(0, 1))))),
			scale(0).gives(firstClaim(WithTransform(markedUnused, Equal(byVersion(false, true)))))),
	}
}

func nodeRules() []rule {
	return []rule{
		that("an unscheduled or finished pod goes at once, and any other waits for its node", up(parallel, 2),
			scale(3), deleteSet(orphan), deletePod(2).gives(pods("0a orphan, 1a orphan")),
			finish(1, corev1.PodFailed), deletePod(1).gives(pods("0a orphan")),
			deletePod(0).gives(pods("0a terminating orphan"))),
		that("a crash loop is no reason to replace a pod", up(parallel, 1),
			crashLoop(0).gives(pods("0a unready"), firstPod("UID", fromStep("1")))),
		that("a pod on a lost node stays, ready until it is marked, and is replaced only once it is deleted by force",
			up(parallel, 1),
			deletePod(0).gives(have(func(m moment) bool { return kube.PodReady(m.pod(0)) }, true)),
			unready(0).gives(pods("0a unready terminating")), remove(0).gives(pods("0a pending"))),
	}
}

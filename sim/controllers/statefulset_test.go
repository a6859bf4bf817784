package controllers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

var _ = Describe("A StatefulSet", func() {
	It("grows lowest first, rolls and shrinks highest first, and keeps its claims", func() {
		var rolled, shrunk view
		w := simulate(&world{}, func(w *world) {
			w.create(database(3))
			w.settle()
			w.setImage("db:2")
			rolled = w.settle()
			w.scale(1)
			shrunk = w.settle()
		})
		Expect(w.programs).To(Equal([]string{
			"start db-0", "start db-1", "start db-2",
			"stop db-2", "start db-2", "stop db-1", "start db-1", "stop db-0", "start db-0",
			"stop db-2", "stop db-1",
		}))
		revision := rolled.pod("db-0").Labels[appsv1.ControllerRevisionHashLabelKey]
		Expect(rolled.status()).To(Equal(appsv1.StatefulSetStatus{
			ObservedGeneration: 2, Replicas: 3, ReadyReplicas: 3, AvailableReplicas: 3, CurrentReplicas: 3, UpdatedReplicas: 3,
			CurrentRevision: revision, UpdateRevision: revision, CollisionCount: new(int32(0)),
		}))
		Expect(shrunk.names(kube.PodKind)).To(ConsistOf("db-0"))
		Expect(shrunk.names(kube.ClaimKind)).To(HaveLen(3))
	})

	It("is not replaced after a revert until somebody deletes its broken pod", func() {
		var reverted, fixed view
		simulate(&world{}, func(w *world) {
			w.create(database(2))
			w.settle()
			w.setImage("broken")
			w.settle()
			w.setImage("db:1")
			reverted = w.settle()
			w.delete(kube.PodKind, "db-1", background)
			fixed = w.settle()
		})
		Expect(reverted.ready()).To(ConsistOf("db-0"))
		Expect(fixed.ready()).To(ConsistOf("db-0", "db-1"))
		Expect(fixed.names(kube.RevisionKind)).To(HaveLen(2))
	})

	// Kubernetes 1.37 makes a pod below status.currentReplicas on the old revision, and deletes it as unavailable.
	DescribeTable("with no rollingUpdate block, makes a low pod that is down again and again, as 1.37 does",
		func(ordinal int, loops bool) {
			w := simulate(&world{}, func(w *world) {
				w.create(database(3, parallel, func(set *appsv1.StatefulSet) { set.Spec.UpdateStrategy.Type = "RollingUpdate" }))
				w.settle()
				w.SetFaults(ordinal, fault.Member{CrashLoop: true})
				w.settle()
				w.setImage("db:2")
				w.wait(10 * time.Second)
			})
			looped := len(w.departures()) > 20
			Expect(looped).To(Equal(loops), "%d pods went", len(w.departures()))
		},
		Entry(nil, 0, true), Entry(nil, 1, false), Entry(nil, 2, false),
	)

	DescribeTable("rolls past a crashing low pod as its version of Kubernetes does",
		func(kubernetes string, updated int) {
			var v view
			simulate(&world{kubernetes: kubernetes}, func(w *world) {
				w.create(database(3, parallel))
				w.SetFaults(0, fault.Member{CrashLoop: true})
				w.settle()
				w.setImage("db:2")
				v = w.settle()
			})
			Expect(v.status().UpdatedReplicas).To(BeEquivalentTo(updated))
		},
		Entry(nil, "1.34.3", 3), Entry(nil, "1.35.2", 0), Entry(nil, "v1.35.4", 3), Entry(nil, "1.37.2", 1),
	)

	It("waits out minReadySeconds, with no event to wake it", func() {
		var early, late view
		simulate(&world{}, func(w *world) {
			w.create(database(2, func(set *appsv1.StatefulSet) { set.Spec.MinReadySeconds = 60 }))
			early, late = w.wait(time.Minute), w.wait(30*time.Second)
		})
		Expect(early.names(kube.PodKind)).To(ConsistOf("db-0"))
		Expect(late.status()).To(And(HaveField("ReadyReplicas", int32(2)), HaveField("AvailableReplicas", int32(1))))
	})

	It("gives a fresh claim to an ordinal that is scaled away and back", func() {
		var before, after view
		simulate(&world{}, func(w *world) {
			w.create(database(2, deletingClaims))
			before = w.settle()
			w.scale(1)
			w.SetFaults(1, fault.Member{HoldTerminating: true})
			w.settle()
			w.scale(2)
			w.SetFaults(1, fault.Member{})
			after = w.settle()
		})
		Expect(after.ready()).To(HaveLen(2))
		Expect(after.claim("data-db-1").UID).NotTo(Equal(before.claim("data-db-1").UID))
		Expect(after.claim("data-db-0").UID).To(Equal(before.claim("data-db-0").UID))
	})

	It("adopts, without a restart, what an orphan deletion left", func() {
		var left, adopted view
		w := simulate(&world{}, func(w *world) {
			w.create(database(2, deletingClaims))
			w.settle()
			w.delete(kube.StatefulSetKind, "db", orphan)
			left = w.settle()
			w.create(database(2, deletingClaims))
			adopted = w.settle()
		})
		Expect(left).To(And(HaveLen(5), HaveEach(HaveField("GetOwnerReferences()", BeEmpty()))))
		Expect(adopted[1:]).To(And(HaveLen(5), HaveEach(HaveField("GetOwnerReferences()", controlledBy(adopted[0])))))
		Expect(adopted.status().ReadyReplicas).To(BeEquivalentTo(2))
		Expect(w.programs).To(HaveLen(2))
	})

	It("waits for the pods of an earlier set of its name to go", func() {
		var v view
		w := simulate(&world{}, func(w *world) {
			w.create(database(1, deletingClaims))
			w.settle()
			w.delete(kube.StatefulSetKind, "db", background)
			w.create(database(1, deletingClaims))
			v = w.settle()
		})
		Expect(w.programs).To(Equal([]string{"start db-0", "stop db-0", "start db-0"}))
		Expect(v[1:]).To(And(HaveLen(3), HaveEach(HaveField("GetOwnerReferences()", controlledBy(v[0])))))
	})

	It("goes stale while its controller is paused", func() {
		var paused, resumed view
		simulate(&world{}, func(w *world) {
			w.create(database(2))
			w.settle()
			w.Pause(true)
			w.scale(3)
			w.delete(kube.PodKind, "db-0", background)
			paused = w.settle()
			w.Pause(false)
			resumed = w.settle()
		})
		Expect(paused.names(kube.PodKind)).To(ConsistOf("db-1"))
		Expect(paused.status()).To(And(HaveField("ObservedGeneration", int64(1)), HaveField("ReadyReplicas", int32(2))))
		Expect(resumed.ready()).To(HaveLen(3))
	})

	It("gets a status and one Event, and is no failure of the harness, when its claims are refused", func() {
		var v view
		simulate(&world{}, func(w *world) {
			w.create(database(1, func(set *appsv1.StatefulSet) {
				set.Spec.VolumeClaimTemplates[0].Labels = map[string]string{"size": "too big"}
			}))
			v = w.settle()
		})
		Expect(v.status()).To(And(HaveField("ObservedGeneration", int64(1)), HaveField("Replicas", int32(0))))
		Expect(v.names(eventKind)).To(HaveLen(1))
		Expect(find[*corev1.Event](v, v.names(eventKind)[0])).
			To(And(HaveField("Reason", "FailedCreate"), HaveField("Message", ContainSubstring("too big"))))
	})
})

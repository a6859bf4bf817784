package controllers_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

var _ = Describe("A pod", func() {
	It("gets a node and a loopback address of its own", func() {
		var v view
		simulate(&world{}, func(w *world) {
			w.create(database(2))
			v = w.settle()
		})
		Expect(v.pod("db-0").Spec.NodeName).To(Equal("trial-worker-1"))
		Expect(v.pod("db-0").Status.PodIP).To(And(HavePrefix("127."), Not(Equal(v.pod("db-1").Status.PodIP))))
	})

	It("changes readiness only when its probe has run often enough", func() {
		var doubted, unready, recovered view
		simulate(&world{}, func(w *world) {
			w.create(database(1, func(set *appsv1.StatefulSet) {
				probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}}}
				set.Spec.Template.Spec.Containers[0].ReadinessProbe = probe
			}))
			w.settle()
			w.running["db-0"](false)
			doubted, unready = w.wait(19*time.Second), w.wait(12*time.Second)
			w.running["db-0"](true)
			recovered = w.wait(11 * time.Second)
		})
		Expect(doubted.ready()).To(HaveLen(1))
		Expect(unready.ready()).To(BeEmpty())
		Expect(recovered.ready()).To(HaveLen(1))
	})

	It("is held Pending only if it has not started", func() {
		var held, released view
		simulate(&world{}, func(w *world) {
			w.create(database(1))
			w.settle()
			w.SetFaults(0, fault.Member{HoldPending: true})
			w.SetFaults(1, fault.Member{HoldPending: true})
			w.scale(2)
			held = w.settle()
			w.SetFaults(1, fault.Member{})
			released = w.wait(5 * time.Second)
		})
		Expect(held.ready()).To(ConsistOf("db-0"))
		Expect(held.pod("db-1")).To(And(HaveField("Spec.NodeName", ""), HaveField("Status.Phase", corev1.PodPending)))
		Expect(released.ready()).To(HaveLen(2))
	})

	It("runs, and counts as ready, while it is held terminating", func() {
		var held view
		var programs int
		w := simulate(&world{}, func(w *world) {
			w.create(database(1))
			w.settle()
			w.SetFaults(0, fault.Member{HoldTerminating: true})
			w.delete(kube.PodKind, "db-0", background)
			held, programs = w.settle(), len(w.running)
			w.SetFaults(0, fault.Member{})
			w.settle()
		})
		Expect(programs).To(Equal(1))
		Expect(held.status()).To(And(HaveField("ReadyReplicas", int32(1)), HaveField("CurrentReplicas", int32(0))))
		Expect(w.programs).To(Equal([]string{"start db-0", "stop db-0", "start db-0"}))
	})

	It("loses its program when it is deleted by force", func() {
		w := simulate(&world{}, func(w *world) {
			w.create(database(1))
			pod := w.settle().pod("db-0")
			w.SetFaults(0, fault.Member{HoldTerminating: true})
			w.check(w.api.Delete(context.Background(), kube.RefOf(pod), *metav1.NewDeleteOptions(0)))
			w.settle()
		})
		Expect(w.programs).To(Equal([]string{"start db-0", "stop db-0", "start db-0"}))
	})

	It("crash-loops without running its program, and restarts as soon as it is healed", func() {
		var looping, healed view
		var programs int
		w := simulate(&world{}, func(w *world) {
			w.create(database(1))
			w.settle()
			w.SetFaults(0, fault.Member{CrashLoop: true})
			programs = len(w.running)
			looping = w.wait(10 * time.Minute)
			w.SetFaults(0, fault.Member{})
			healed = w.wait(time.Second)
		})
		Expect(programs).To(BeZero())
		Expect(looping.pod("db-0").Status.Phase).To(Equal(corev1.PodRunning))
		Expect(looping.pod("db-0").Status.ContainerStatuses[0]).To(And(
			HaveField("RestartCount", int32(6)),
			HaveField("State.Waiting.Reason", "CrashLoopBackOff"),
			HaveField("LastTerminationState.Terminated.ExitCode", int32(1)),
		))
		Expect(healed.ready()).To(HaveLen(1))
		Expect(healed.pod("db-0").UID).To(Equal(looping.pod("db-0").UID))
		Expect(w.programs).To(Equal([]string{"start db-0", "stop db-0", "start db-0"}))
	})

	It("on a lost node turns unready, is evicted, and is replaced only when the node returns", func() {
		var unnoticed, tolerated, evicted, returned view
		var programs int
		simulate(&world{}, func(w *world) {
			w.create(database(1))
			w.settle()
			w.SetFaults(0, fault.Member{NodeLost: true})
			programs = len(w.running)
			unnoticed, tolerated, evicted = w.wait(49*time.Second), w.wait(300*time.Second), w.wait(time.Hour)
			w.SetFaults(0, fault.Member{})
			returned = w.settle()
		})
		Expect(programs).To(BeZero())
		Expect(unnoticed.ready()).To(HaveLen(1))
		Expect(tolerated.ready()).To(BeEmpty())
		Expect(tolerated.pod("db-0").DeletionTimestamp).To(BeNil())
		Expect(evicted.pod("db-0").DeletionTimestamp).NotTo(BeNil())
		Expect(returned.ready()).To(HaveLen(1))
		Expect(returned.pod("db-0").UID).NotTo(Equal(evicted.pod("db-0").UID))
		Expect(returned.claim("data-db-0").UID).To(Equal(evicted.claim("data-db-0").UID))
	})

	It("restarts in place when its node returns in time", func() {
		var v view
		w := simulate(&world{}, func(w *world) {
			w.create(database(1))
			w.settle()
			w.SetFaults(0, fault.Member{NodeLost: true})
			w.wait(2 * time.Minute)
			w.SetFaults(0, fault.Member{})
			v = w.settle()
		})
		Expect(w.departures()).To(BeEmpty())
		Expect(v.ready()).To(HaveLen(1))
		Expect(v.pod("db-0").Status.ContainerStatuses[0].RestartCount).To(BeEquivalentTo(1))
	})
})

var _ = Describe("A claim", func() {
	It("is bound, and grows", func() {
		var bound, grown view
		simulate(&world{}, func(w *world) {
			w.create(database(1))
			bound = w.settle()
			w.patch(kube.ClaimKind, "data-db-0", `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`)
			grown = w.settle()
		})
		Expect(bound.claim("data-db-0").Status.Capacity.Storage().String()).To(Equal("1Gi"))
		Expect(grown.claim("data-db-0").Status.Capacity.Storage().String()).To(Equal("2Gi"))
	})

	It("grows in a class that nobody has installed", func() {
		var grown view
		simulate(&world{}, func(w *world) {
			w.create(database(2, func(set *appsv1.StatefulSet) {
				set.Spec.VolumeClaimTemplates[0].Spec.StorageClassName = new("gp3")
			}))
			w.settle()
			w.patch(kube.ClaimKind, "data-db-1", `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`)
			grown = w.settle()
		})
		Expect(grown.claim("data-db-1").Status.Capacity.Storage().String()).To(Equal("2Gi"))
	})

	It("outlives its deletion until its pod has gone, and is then made again", func() {
		var held, after view
		w := simulate(&world{}, func(w *world) {
			w.create(database(1))
			w.settle()
			w.delete(kube.ClaimKind, "data-db-0", background)
			held = w.settle()
			w.delete(kube.PodKind, "db-0", background)
			after = w.settle()
		})
		Expect(held.claim("data-db-0").DeletionTimestamp).NotTo(BeNil())
		Expect(w.departures()).To(Equal([]string{"Pod db-0", "PersistentVolumeClaim data-db-0"}))
		Expect(after.ready()).To(HaveLen(1))
	})

	It("is not given to a pod after its deletion, however late the watch is", func() {
		var before, after view
		simulate(&world{lag: map[string]time.Duration{"PersistentVolumeClaim": time.Minute}}, func(w *world) {
			w.create(database(1))
			before = w.settle()
			w.scale(0)
			w.settle()
			w.delete(kube.ClaimKind, "data-db-0", background)
			w.scale(1)
			after = w.settle()
		})
		Expect(after.ready()).To(HaveLen(1))
		Expect(after.claim("data-db-0").UID).NotTo(Equal(before.claim("data-db-0").UID))
	})
})

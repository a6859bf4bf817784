package controllers_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

// storm changes a set and disturbs its pods at random, heals them, and returns the size that it last asked for.
func storm(w *world, random *rand.Rand) (replicas int) {
	set := database(3)
	for _, change := range []func(*appsv1.StatefulSet){parallel, deletingClaims} {
		if random.IntN(2) == 0 {
			change(set)
		}
	}
	w.create(set)
	replicas = 3
	for step := range 20 {
		v := w.wait(time.Duration(random.ExpFloat64() * float64(4*time.Second)))
		switch ordinal, toss := random.IntN(4), func() bool { return random.IntN(3) == 0 }; random.IntN(5) {
		case 0:
			replicas = random.IntN(5)
			w.scale(replicas)
		case 1:
			w.setImage(fmt.Sprint("db:", step%3))
		case 2:
			if pod := v.pod(kube.PodName("db", ordinal)); pod != nil {
				w.delete(kube.PodKind, pod.Name, background)
			}
		default:
			w.SetFaults(ordinal, fault.Member{HoldPending: toss(), HoldTerminating: toss(), CrashLoop: toss(), NodeLost: toss()})
		}
	}
	for ordinal := range 4 {
		w.SetFaults(ordinal, fault.Member{})
	}
	return replicas
}

var _ = Describe("The controllers", func() {
	It("come to the spec, and fall silent, after any storm of changes, faults and failed requests", func() {
		for seed := range int64(100) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			w := &world{seed: seed, kubernetes: []string{"1.34.3", "1.35.1", "1.37.2"}[seed%3], lag: map[string]time.Duration{}}
			for _, kind := range []string{"Pod", "StatefulSet", "PersistentVolumeClaim"} {
				w.lag[kind] = time.Duration(random.IntN(3)) * time.Second
			}
			w.fault = func(string, string) error {
				if random.IntN(10) == 0 {
					return apierrors.NewServiceUnavailable("away")
				}
				return nil
			}
			var v view
			var replicas int
			simulate(w, func(w *world) {
				replicas = storm(w, random)
				w.settle()
				clear(w.requests)
				v = w.wait(24 * time.Hour)
			})
			n, revision := int32(replicas), v.status().UpdateRevision
			Expect(v.status()).To(Equal(appsv1.StatefulSetStatus{
				ObservedGeneration: v[0].GetGeneration(), Replicas: n, ReadyReplicas: n, AvailableReplicas: n, CurrentReplicas: n,
				UpdatedReplicas: n,
				CurrentRevision: revision, UpdateRevision: revision, CollisionCount: new(int32(0)),
			}), "seed %d", seed)
			Expect(v.ready()).To(HaveLen(replicas), "seed %d", seed)
			Expect(w.running).To(HaveLen(replicas), "seed %d", seed)
			Expect(w.requests).To(BeEmpty(), "seed %d", seed)
		}
	})

	It("make the same history from the same seed, and another from another", func() {
		history := func(seed int64) string {
			w := simulate(&world{seed: seed}, func(w *world) {
				storm(w, rand.New(rand.NewPCG(1, 1)))
				w.delete(kube.NamespaceKind, w.namespace, background)
				w.settle()
			})
			text, err := json.Marshal(w.history)
			Expect(err).NotTo(HaveOccurred())
			return string(text)
		}
		first := history(1)
		for range 10 {
			Expect(history(1)).To(Equal(first))
		}
		Expect(history(2)).NotTo(Equal(first))
	})

	It("make few writes for each pod", func() {
		w := simulate(&world{}, func(w *world) {
			w.create(database(10))
			w.settle()
		})
		// A claim is created, takes two writes to bind and is marked as used; a pod is created, bound and started; the status
		// moves twice.
		Expect(w.requests["write"]).To(BeNumerically("<=", 10*9+2))
	})

	DescribeTable("tell a broken harness from an API server that is away",
		func(failure error, lasts time.Duration, outcome OmegaMatcher) {
			w := &world{kubernetes: "1.37"}
			err := w.run(suite, func(w *world) {
				until := time.Now().Add(lasts)
				w.fault = func(actor, _ string) error {
					if actor == "kubelet" && time.Now().Before(until) {
						return failure
					}
					return nil
				}
				w.create(database(1))
				if len(w.settle().ready()) == 0 {
					w.check(errors.New("the pod is not ready"))
				}
			})
			Expect(err).To(outcome)
		},
		Entry("no answer", errors.New("connection refused"), 2*time.Minute, Succeed()),
		Entry("a short denial", apierrors.NewUnauthorized("starting"), 10*time.Second, Succeed()),
		Entry("a lasting denial", apierrors.NewForbidden(corev1.Resource("pods"), "db-0", errors.New("no")), time.Hour,
			MatchError(ContainSubstring("the simulated kubelet cannot sync Pod db-0"))),
		Entry("a bad request", apierrors.NewBadRequest("nonsense"), 10*time.Second,
			MatchError(ContainSubstring("update Pod db-0/status: nonsense"))),
	)

	It("name a version that they cannot read", func() {
		w := &world{kubernetes: "newest"}
		Expect(w.run(suite, func(*world) {})).To(MatchError(ContainSubstring(`"newest"`)))
	})
})

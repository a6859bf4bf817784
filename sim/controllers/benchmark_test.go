package controllers_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
)

// BenchmarkLifeCycle includes the engine and the in-memory API server.
func BenchmarkLifeCycle(b *testing.B) { benchmark(b, lifeCycle) }

// BenchmarkPlacement starts a set whose pods keep apart and spread out, with Nodes, volumes and a budget.
func BenchmarkPlacement(b *testing.B) {
	for _, size := range []int32{50, 500} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			benchmark(b, func(w *world) {
				w.check(errors.Join(w.Publish(controllers.Nodes), w.Publish(controllers.Volumes)))
				set := database(size, parallel, among("podAntiAffinity", host), spreadOver(zone, 1))
				w.create(set)
				w.create(&policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "db"},
					Spec: policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1)), Selector: set.Spec.Selector}})
				if ready := w.settle().status().ReadyReplicas; ready != size {
					w.check(fmt.Errorf("%d pods are ready", ready))
				}
			})
		})
	}
}

func benchmark(b *testing.B, script func(*world)) {
	ran := false
	loop := func(t *testing.T) {
		for !ran && b.Loop() {
			if err := (&world{kubernetes: "1.37"}).run(t, script); err != nil {
				t.Fatal(err)
			}
		}
		ran = true // -count repeats this function too
	}
	// A bubble needs a *testing.T, and a benchmark has no other way to one.
	if !testing.RunTests(func(string, string) (bool, error) { return true, nil },
		[]testing.InternalTest{{Name: b.Name(), F: loop}}) {
		b.Fail()
	}
}

// lifeCycle is about as much as one scenario asks of the controllers.
func lifeCycle(w *world) {
	w.create(database(3, deletingClaims))
	w.settle()
	w.scale(5)
	w.SetFaults(1, fault.Member{CrashLoop: true})
	w.wait(5 * time.Minute)
	w.SetFaults(1, fault.Member{})
	w.settle()
	w.scale(3)
	w.settle()
	w.delete(kube.StatefulSetKind, "db", foreground)
	w.settle()
}

package controllers_test

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

// BenchmarkLifeCycle includes the engine and the in-memory API server.
func BenchmarkLifeCycle(b *testing.B) {
	ran := false
	loop := func(t *testing.T) {
		for !ran && b.Loop() {
			if err := (&world{kubernetes: "1.37"}).run(t, lifeCycle); err != nil {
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

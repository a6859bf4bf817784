package statefulset

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

func check(t *testing.T, property func(*rapid.T, *fixture)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		pods := ""
		for ordinal := range 6 {
			if state := rapid.SampledFrom([]string{"a", "a", "a", "b", "", "a-", "b-", "at", "ap", "af", "bn"}).Draw(t,
				"pod"); state != "" {
				pods += fmt.Sprint(" ", ordinal, state)
			}
		}
		options := []option{
			on(rapid.SampledFrom([]string{"1.34.3", "1.35.0", "1.37.0"}).Draw(t, "version")), image("b"), claims("0 1s 2p 3"),
			maxUnavailable(strconv.Itoa(rapid.IntRange(1, 3).Draw(t, "budget"))),
			partition(rapid.Int32Range(0, 2).Draw(t, "partition")),
		}
		for _, maybe := range []option{parallel, minReady, start(1), retention("Delete", "Delete")} {
			if rapid.Bool().Draw(t, "option") {
				options = append(options, maybe)
			}
		}
		property(t, build(rapid.Int32Range(0, 5).Draw(t, "replicas"), pods, options...))
	})
}

// The state is the cache's, which everyone shares.
func TestPlanLeavesItsStateAloneAndIgnoresItsOrder(t *testing.T) {
	check(t, func(t *rapid.T, f *fixture) {
		show := func() string { return fmt.Sprint(f.Set, f.Pods, f.Revisions, f.claims) }
		before, first := show(), f.plan()
		if show() != before {
			t.Fatal("the plan changed its state")
		}
		slices.Reverse(f.Pods)
		slices.Reverse(f.Revisions)
		if diff := cmp.Diff(first, f.plan()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestPlanTakesDownOnlyWhatItMay(t *testing.T) {
	check(t, func(t *rapid.T, f *fixture) {
		s := &sync{State: f.State, now: now}
		s.first, s.end = kube.Ordinals(f.Set)
		kept := func(pod *corev1.Pod) bool { return ordinalOf(pod) >= s.first && ordinalOf(pod) < s.end }
		down, taken := s.end-s.first, 0
		for _, pod := range f.Pods {
			down -= int(count(kept(pod) && s.healthy(pod)))
		}
		for _, action := range f.plan() {
			if pod, ok := action.Object.(*corev1.Pod); ok && action.Verb == control.Deletes && kept(pod) && s.healthy(pod) {
				if taken++; revisionOf(pod) == "b" || ordinalOf(pod) < s.lowestToUpdate() {
					t.Fatalf("%s needs no update", pod.Name)
				}
			}
		}
		allowed := 1
		if f.Behaviour.MaxUnavailable {
			allowed = max(0, s.maxUnavailable()-down)
		}
		if taken > allowed {
			t.Fatalf("with %d pods down, the plan takes %d more", down, taken)
		}
	})
}

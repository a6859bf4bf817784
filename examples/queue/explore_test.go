package main

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/conformance/target"
)

// A search from Go, in virtual time, finds a bug with no scenario written for it.
func TestASearchFindsAnUntruthfulStatus(t *testing.T) {
	careless := func(s *appsv1.StatefulSet) (metav1.ConditionStatus, string) {
		s = s.DeepCopy()
		s.Status.ReadyReplicas = s.Status.Replicas
		return readiness(s)
	}
	described, err := target.Load("target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := memory.New(described.Manifests.ClusterWide)
	if err != nil {
		t.Fatal(err)
	}
	runner, err := conformance.NewRunner(conformance.Options{Target: described, Cluster: cluster,
		Operator: operator(careless)})
	if err != nil {
		t.Fatal(err)
	}

	executor := conformance.NewExecutor(runner, conformance.ExecutorOptions{T: t})
	defer executor.Close()
	report := executor.NewReport()
	search := explore.New(executor, explore.Options{
		Random: true, Seed: 1, Runs: 200, First: explore.Any, Overtime: time.Minute, Out: t.TempDir(),
	})
	if err := search.Explore(t.Context(), report); err != nil {
		t.Fatal(err)
	}
	if len(report.Runs) == 0 || !report.Runs[0].Violates("truthful-status") {
		t.Errorf("want a violation of truthful-status, got %v", report.Runs)
	}
}

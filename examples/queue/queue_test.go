package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
)

func operator(ready readinessFunc) conformance.Operator {
	return func(ctx context.Context, env conformance.Env) error {
		return run(ctx, env.Config, env.Namespace, ready)
	}
}

// The whole catalog, in virtual time.
func TestAsFunction(t *testing.T) {
	conformance.Test(t, conformance.Suite{Target: "target.yaml", Operator: operator(readiness)})
}

// With no Operator, the target's command runs, in real time.
func TestAsProgram(t *testing.T) {
	bin := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s", "-o", bin,
		".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	conformance.Test(t, conformance.Suite{Target: "target.yaml", Scenarios: []string{"crash-while-shrinking"}})
}

func TestCountingPodsInPlaceOfReadyPodsIsCaught(t *testing.T) {
	careless := func(s *appsv1.StatefulSet) (metav1.ConditionStatus, string) {
		s = s.DeepCopy()
		s.Status.ReadyReplicas = s.Status.Replicas
		return readiness(s)
	}
	cases, err := conformance.Suite{Target: "target.yaml", Operator: operator(careless),
		Scenarios: []string{"member-down"}}.Cases()
	if err != nil {
		t.Fatal(err)
	}
	result := cases[0].Run(t.Context(), t)
	if !slices.ContainsFunc(result.Violations, func(v reports.Violation) bool {
		return v.Invariant == "truthful-status"
	}) {
		t.Errorf("want a violation of truthful-status, got:\n%s", result)
	}
}

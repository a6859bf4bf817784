package conformance_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

func simulateOrders(t *testing.T, operator conformance.Operator) (*target.Target, *conformance.Runner) {
	t.Helper()
	g := NewWithT(t)
	described, err := target.Load(ordersTarget)
	g.Expect(err).NotTo(HaveOccurred())
	cluster, err := memory.New(described.Manifests.ClusterWide)
	g.Expect(err).NotTo(HaveOccurred())
	runner, err := conformance.NewRunner(conformance.Options{Target: described, Cluster: cluster, Operator: operator})
	g.Expect(err).NotTo(HaveOccurred())
	return described, runner
}

// careless is the orders operator, which also makes a ConfigMap for the Order, uses a second for a moment, and ignores
// their errors.
func careless(name func(order client.Object) string) conformance.Operator {
	return func(ctx context.Context, env conformance.Env) error {
		go func() {
			api, err := client.New(env.Config, client.Options{})
			order, key := newOrder(), client.ObjectKey{Namespace: env.Namespace, Name: "shop"}
			for err == nil && ctx.Err() == nil && api.Get(ctx, key, order) != nil {
				time.Sleep(time.Second)
			}
			for _, name := range []string{name(order), "scratch"} {
				child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace, Name: name}}
				if ctrl.SetControllerReference(order, child, api.Scheme()) == nil && api.Create(ctx, child) == nil &&
					name == "scratch" {
					_ = api.Delete(ctx, child)
				}
			}
		}()
		return orders{}.run(ctx, env)
	}
}

func TestTheEndIsComparedWithTheUndisturbedRun(t *testing.T) {
	_, steady := simulateOrders(t, careless(func(client.Object) string { return "settings" }))
	_, random := simulateOrders(t,
		careless(func(order client.Object) string { return "settings-" + string(order.GetUID()) }))
	_, dated := simulateOrders(t,
		careless(func(client.Object) string { return "settings-" + time.Now().Format("20060102-1504") }))
	const lostCreate = "api-error: {verb: create, resource: configmaps, times: 1}, create: 1"
	for _, c := range []struct {
		runner         *conformance.Runner
		compare, steps string
		verdict        reports.Verdict
		message        string
	}{
		{steady, "true", lostCreate, reports.Fail, "ConfigMap settings is missing"},
		{steady, "true", "api-error: {verb: delete, resource: configmaps, times: 1}, create: 1", reports.Fail,
			"ConfigMap scratch is there"},
		{steady, "false", lostCreate, reports.Pass, ""},
		{steady, "true", "api-error: {verb: create, resource: statefulsets, times: 1}, create: 1", reports.Pass, ""},
		{steady, "true", "create: 1, await: {writes: 1}, scale: 2", reports.Pass, ""},
		{steady, "true", "create: 1, await: {writes: 99}, scale: 2", reports.Inconclusive, "never came"},
		{steady, "true", "api-error: {verb: create, resource: configmaps, after: 2, times: 1}, create: 1",
			reports.Inconclusive, "never took effect"},
		{steady, "true", "create: 1, settle, patch: {spec: {replicas: many}}", reports.Error, "refused"},
		{random, "true", "create: 1", reports.Pass, ""},
		{dated, "true", "wait: 2m, create: 1", reports.Pass, ""},
	} {
		g := NewWithT(t)
		s, err := scenarios.Parse("s",
			[]byte("{apiVersion: seatrial.dev/v1, kind: Scenario, name: s, compare: "+c.compare+", steps: ["+c.steps+"]}"))
		g.Expect(err).NotTo(HaveOccurred())
		run := c.runner.Simulate(t, conformance.Job{Scenario: s, Seed: 3})
		g.Expect(run.Verdict).To(Equal(c.verdict), "%s\n%s", c.steps, run)
		g.Expect(run.String()).To(ContainSubstring(c.message), c.steps)
	}
}

// The orders operator shares nothing with the reference, and leaves rollouts and claims to Kubernetes.
func TestGeneratedScenariosAreFairToAnotherOperator(t *testing.T) {
	described, runner := simulateOrders(t, orders{}.run)
	generator, random := generate.Generator{Features: described.Features}, rand.New(rand.NewPCG(1, 1))
	passed := 0
	for seed := range int64(40) {
		s := &scenarios.Scenario{Name: "drawn", Steps: generator.Draw(random)}
		run := runner.Simulate(t, conformance.Job{Scenario: s, Seed: seed})
		if run.Verdict == reports.Pass {
			passed++
		} else if run.Verdict != reports.Inconclusive {
			t.Errorf("seed %d\n%s%s", seed, s.YAML(), run)
		}
	}
	NewWithT(t).Expect(passed).To(BeNumerically(">", 25))
}

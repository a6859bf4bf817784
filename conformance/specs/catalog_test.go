package specs_test

import (
	"context"
	"flag"
	"maps"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/seatrial/seatrial/clusters/envtest"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

var _ = Describe("The reference operator in the simulator", Label("sim"), Ordered, ContinueOnFailure, func() {
	var runner *conformance.Runner
	BeforeAll(func() { runner = simulator(referenceTarget(), referenceOperator) })

	for _, scenario := range catalog {
		It(scenario.Name, func() {
			for seed := range int64(2) {
				result := runner.Simulate(suite, conformance.Job{Scenario: scenario, Seed: seed})
				Expect(result).To(haveVerdict(reports.Pass), "seed %d", seed)
				Expect(slices.Sorted(maps.Keys(result.NotJudged))).
					To(Equal([]string{"hands-over", "has-primary", "no-lost-write", "one-primary"}), "only those of a primary")
			}
		})
	}
})

var everyScenario = flag.Bool("real-controllers", false,
	"run the whole catalog with the real controllers, and not only a few scenarios")

var _ = Describe("The reference operator on envtest", Label("envtest"), Ordered, ContinueOnFailure, func() {
	passesOnEnvtest(false, catalog)
})

var _ = Describe("The reference operator with the real controllers", Label("envtest", "real-controllers"), Ordered,
	ContinueOnFailure, func() {
		// Between them these pause and restart the manager, and need each of its controllers that the reference uses.
		few := []string{"rollout-on-stale-status", "api-restart", "scale-down", "delete-foreground"}
		passesOnEnvtest(true, slices.DeleteFunc(slices.Clone(catalog), func(s *scenarios.Scenario) bool {
			return !*everyScenario && !slices.Contains(few, s.Name)
		}))
	})

func passesOnEnvtest(realControllers bool, catalog []*scenarios.Scenario) {
	// A run in real time mostly waits, so the runs go side by side and each spec collects its own.
	const sideBySide = 12
	results := map[string]chan reports.Run{}

	BeforeAll(func() {
		ctx, cancel := context.WithCancel(context.Background())
		DeferCleanup(gexec.CleanupBuildArtifacts)
		binary, err := gexec.Build("github.com/seatrial/seatrial/cmd/reference-operator")
		Expect(err).NotTo(HaveOccurred())
		t := referenceTarget()
		t.Operator.Command = []string{binary}

		cluster, err := envtest.Start(ctx,
			envtest.Options{RealControllers: realControllers, Install: t.Manifests.ClusterWide, Progress: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Close)
		runner, err := conformance.NewRunner(conformance.Options{Target: t, Cluster: cluster})
		Expect(err).NotTo(HaveOccurred())

		executor := conformance.NewExecutor(runner, conformance.ExecutorOptions{})
		queue := make(chan conformance.Job, len(catalog))
		for _, alone := range []bool{true, false} {
			for _, scenario := range catalog {
				if (executor.Fit(scenario) == conformance.Exclusive) == alone {
					results[scenario.Name] = make(chan reports.Run, 1)
					queue <- conformance.Job{Scenario: scenario, Seed: 1}
				}
			}
		}
		close(queue)
		var lanes sync.WaitGroup
		for range sideBySide {
			lanes.Go(func() {
				for job := range queue {
					results[job.Scenario.Name] <- runner.Run(ctx, job)
				}
			})
		}
		DeferCleanup(func() { cancel(); lanes.Wait() })
	})

	for _, scenario := range catalog {
		It(scenario.Name, func() {
			Expect(<-results[scenario.Name]).To(haveVerdict(reports.Pass))
		})
	}
}

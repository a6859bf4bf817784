package conformance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/scenarios"
)

// An Executor makes runs side by side. These are in real time, since it is given neither a T nor a Worker.
func ExampleExecutor_RunAll() {
	described, err := target.Load("testdata/orders.yaml")
	if err != nil {
		log.Fatal(err)
	}
	cluster, err := memory.New(described.Manifests.ClusterWide)
	if err != nil {
		log.Fatal(err)
	}
	runner, err := conformance.NewRunner(conformance.Options{Target: described, Cluster: cluster, Operator: orders{}.run})
	if err != nil {
		log.Fatal(err)
	}
	chosen, err := scenarios.Choose([]string{"scale-up", "delete"}, described.LoadScenario)
	if err != nil {
		log.Fatal(err)
	}

	executor := conformance.NewExecutor(runner, conformance.ExecutorOptions{Parallel: 2})
	defer executor.Close()
	report := executor.NewReport()
	report.Runs = executor.RunAll(context.Background(),
		[]conformance.Job{{Scenario: chosen[0]}, {Scenario: chosen[1]}}, nil)
	fmt.Println(report.Summary())
	// Output: 2 passed, 0 failed
}

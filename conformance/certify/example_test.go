package certify_test

import (
	"fmt"
	"log"

	"github.com/seatrial/seatrial/conformance/certify"
	"github.com/seatrial/seatrial/conformance/target"
)

// Give a plan's jobs to a conformance.Executor on envtest or kind, save the report, and then call Issue.
func ExampleNewPlan() {
	described, err := target.Load("../testdata/orders.yaml")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := certify.NewPlan(certify.Core, &described.Contract)
	if err != nil {
		log.Fatal(err)
	}
	for _, job := range plan.Jobs("reports/out")[:3] {
		fmt.Println(job.Scenario.Name)
	}
	// Output:
	// api-errors
	// api-outage
	// at-rest
}

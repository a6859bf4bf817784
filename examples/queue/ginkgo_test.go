package main

import (
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/ginkgoadapter"
)

// A scenario of the operator's own, in several orders of events, from Ginkgo.
func TestWithGinkgo(t *testing.T) {
	ginkgoadapter.Describe(t, "The queue operator", conformance.Suite{
		Target: "target.yaml", Operator: operator(readiness),
		Scenarios: []string{"testdata/shrink-without-set.yaml"}, Seeds: 3,
	})
	ginkgo.RunSpecs(t, "Queue")
}

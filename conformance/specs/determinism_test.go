package specs_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var repeats = flag.Int("repeats", 3, "how often each scenario is run to see that its trace stays the same")

var _ = Describe("A seed", Label("sim", "determinism"), Ordered, ContinueOnFailure, func() {
	var runner *conformance.Runner
	BeforeAll(func() { runner = simulator(referenceTarget(), referenceOperator) })

	record := func(scenario *scenarios.Scenario, seed int64) []byte {
		out := GinkgoT().TempDir()
		result := runner.Simulate(suite, conformance.Job{Scenario: scenario, Seed: seed, Out: out})
		Expect(result).To(haveVerdict(reports.Pass))
		data, err := os.ReadFile(filepath.Join(out, result.Dir, "trace.jsonl"))
		Expect(err).NotTo(HaveOccurred())
		return data
	}

	for _, scenario := range catalog {
		It("gives the same trace of "+scenario.Name+" every time", func() {
			first := bytes.Split(record(scenario, 1), []byte("\n"))
			for range *repeats - 1 {
				for i, line := range bytes.Split(record(scenario, 1), []byte("\n")) {
					if !bytes.Equal(line, first[i]) {
						Fail(fmt.Sprintf("Line %d was\n%.400s\nand is\n%.400s", i+1, first[i], line))
					}
				}
			}
		})
	}

	It("gives another order of events than other seeds do", func() {
		var orders [][]string
		for seed := range int64(5) {
			t, err := trace.Read("trace.jsonl", bytes.NewReader(record(script("create: 3"), seed)))
			Expect(err).NotTo(HaveOccurred())
			var order []string
			for _, e := range t.Events {
				// Generated names differ by seed anyway, so they would prove nothing.
				if e.Change != nil && e.Change.Object.GetGenerateName() == "" {
					order = append(order, e.Actor+" "+e.Change.Object.GetName())
				}
			}
			Expect(slices.ContainsFunc(orders, func(earlier []string) bool { return slices.Equal(earlier, order) })).
				To(BeFalse(), "seed %d", seed)
			orders = append(orders, order)
		}
	})
})

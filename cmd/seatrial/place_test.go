package main

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The choice of Kubernetes", func() {
	var here folder
	BeforeEach(func() { here = newFolder() })

	It("reaches the simulator's workers, and a replay", func() {
		Expect(here.seatrial("run", "scale-up", "--kubernetes", "1.34")).To(HaveField("Status", 0))
		Expect(here.report().Kubernetes).To(HavePrefix("1.34."))
		Expect(os.ReadFile(here.path("reports/out/runs/scale-up-1/trace.jsonl"))).To(ContainSubstring(`"kubernetes":"1.34.`))
		Expect(here.seatrial("replay", "reports/out/runs/scale-up-1").Out).
			To(HaveSuffix("The trace is the same, byte for byte.\n"))
		Expect(here.seatrial("replay", "reports/out/runs/scale-up-1", "--kubernetes", "1.37").Out).
			To(ContainSubstring("The traces first part"))
	})

	It("keeps the real controllers in a replay, unless that is on another cluster", Label("envtest"), func() {
		here.write("mine.yaml", scenario("create: 1"))
		Expect(here.seatrial("run", "mine.yaml", "--cluster", "envtest", "--controllers", "real", "--out", "first")).
			To(HaveField("Status", 0))
		Expect(here.seatrial("replay", "first/runs/mine-1", "--out", "reports/out")).To(HaveField("Status", 0))
		Expect(here.report().Controllers).To(Equal("real"))
		Expect(here.seatrial("replay", "first/runs/mine-1", "--cluster", "sim", "--out", "reports/out")).
			To(HaveField("Status", 0))
		Expect(here.report().Controllers).To(BeEmpty())
	})

	DescribeTable("is refused if it cannot be had",
		func(message string, args ...string) {
			Expect(here.seatrial(args...)).To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring(message))))
		},
		Entry(nil, "add --cluster envtest", "run", "--controllers", "real"),
		Entry(nil, `did you mean "real"`, "run", "--cluster", "envtest", "--controllers", "reel"),
		Entry(nil, `did you mean "real"`, "setup", "--controllers", "reel"),
		Entry(nil, "kind always runs the real ones", "run", "--cluster", "kind", "--controllers", "simulated"),
		Entry(nil, "1.34 to 1.37", "run", "--kubernetes", "1.33"),
	)
})

package main

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/cachedir"
	"github.com/seatrial/seatrial/reports"
)

// newCheckout returns a folder with the source and the target of the operator tiny, and a cache of its own.
func newCheckout() folder {
	GinkgoHelper()
	here := newFolder()
	Expect(os.CopyFS(string(here), os.DirFS("testdata/tiny"))).To(Succeed())
	GinkgoT().Setenv(cachedir.Variable, GinkgoT().TempDir())
	return here
}

func (f folder) writeScenario(name, steps string) {
	GinkgoHelper()
	f.write(name+".yaml", "{apiVersion: seatrial.dev/v1, kind: Scenario, name: "+name+", steps: ["+steps+"]}")
}

var _ = Describe("An operator with operator.build", func() {
	var here folder
	BeforeEach(func() {
		here = newCheckout()
		here.writeScenario("grow", "create: 1, settle, crash-operator: {afterWrites: 0}, scale: 2")
	})

	It("runs in virtual time with its webhook, replays exactly, and is built again when it is stale", func() {
		here.writeScenario("unlucky", "create: 1, settle, scale: 4")
		Expect(here.seatrial("run", "grow.yaml", "unlucky.yaml").Out).To(ContainSubstring(": 2 scenarios, seed 1\n"))
		Expect(here.report()).To(And(HaveField("Clock", reports.VirtualClock), HaveField("Runs", HaveExactElements(
			end(reports.Pass), end(reports.Error, "four is unlucky")))))
		Expect(here.text("reports/out/runs/grow-1/operator.log")).NotTo(ContainSubstring("GOCOVERDIR"))
		Expect(here.seatrial("replay", "reports/out/runs/grow-1").Out).To(ContainSubstring("the same, byte for byte"))

		By("keeping the report when a build fails")
		here.replace("main.go", "!= 4", "!= four")
		Expect(here.seatrial("run", "unlucky.yaml")).To(And(HaveField("Status", 2),
			HaveField("Err", And(ContainSubstring("seatrial.yaml: operator.build"), ContainSubstring("undefined: four")))))
		Expect(here.report().Runs).To(HaveLen(2))

		here.replace("main.go", "!= four", "!= 13")
		Expect(here.seatrial("run", "unlucky.yaml")).To(HaveField("Status", 0))
	})

	It("runs in real time if asked, and is replayed so", func() {
		Expect(here.seatrial("run", "grow.yaml", "--clock", "real")).To(HaveField("Status", 0))
		Expect(here.report().Clock).To(Equal(reports.RealClock))
		Expect(here.seatrial("replay", "reports/out/runs/grow-1").Out).
			To(ContainSubstring(": 1 scenario, seed 1, in real time\n"))
	})

	It("is searched in shards, from a binary that was built beforehand", func() {
		Expect(here.seatrial("build", "-o", "bin/tiny", ".")).To(HaveField("Status", 0))
		here.replace("seatrial.yaml", "build: .\n  args: [", "command: [bin/tiny, ")
		for _, shard := range []string{"1", "2"} {
			Expect(here.seatrial("explore", "grow.yaml", "--runs", "6", "--shard", shard+"/2", "--out", shard)).
				To(HaveField("Status", 0))
		}
		Expect(here.seatrial("merge", "1", "2")).To(HaveField("Status", 0))
		Expect(here.report()).To(And(HaveField("Clock", reports.VirtualClock), HaveField("Explored", 6)))
	})

	DescribeTable("refuses a clock that it cannot have", func(problem string, args ...string) {
		here.replace("seatrial.yaml", "build: .\n  args: [", "command: [/bin/sh, ")
		Expect(here.seatrial(append([]string{"run"}, args...)...)).
			To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring(problem))))
	},
		Entry("for an ordinary program", "--clock: virtual time needs operator.build", "--clock=virtual"),
		Entry("on a real API server", "envtest runs in real time", "--clock=virtual", "--cluster=envtest"),
		Entry("that does not exist", `did you mean "virtual"`, "--clock=virtal"),
	)
})

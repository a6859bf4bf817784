package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/seatrial/seatrial/reports"
)

func (f folder) entries(name string) (names []string) {
	GinkgoHelper()
	entries, err := os.ReadDir(f.path(name))
	Expect(err).NotTo(HaveOccurred())
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (f folder) finding() reports.Finding {
	GinkgoHelper()
	findings := f.report().Exploration.Findings
	Expect(findings).To(HaveLen(1))
	return findings[0]
}

var _ = Describe("seatrial explore", Label("explore"), func() {
	var here folder
	BeforeEach(func() { here = newFolder() })

	It("raises no alarm on the reference, says what is left, and keeps no files of the runs", func() {
		Expect(here.seatrial("explore", "--no-catalog", "--runs", "120")).
			To(And(HaveField("Status", 0), HaveField("Out", MatchRegexp(`crash after a write +[1-9]\d* +[1-9]`))))
		Expect(here.report()).To(And(HaveField("Explored", 120), HaveField("Runs", BeEmpty())))
		Expect(here.entries("reports/out")).NotTo(ContainElement(Or(Equal("runs"), HavePrefix("."))))
	})

	It("finds the write after which a crash does harm, as a file that run, replay and verify all take", func() {
		here.write("mine.yaml", scenario("create: 3", "settle", "scale: 4", "settle", "change: grow-volume"))
		Expect(here.seatrial("explore", "mine.yaml", "--bug", "resize-lost-on-crash", "--first", "--runs", "200").Status).
			To(Equal(1))
		example := here.finding().Examples[0]
		Expect(example).To(And(HaveField("Steps", BeNumerically("<=", 4)),
			HaveField("Repeats", reports.Repeats{Tried: 1, CameBack: 1})))
		Expect(here.seatrial("verify", "reports/out").Status).To(Equal(0))

		dir := filepath.Join("reports/out", example.Dir)
		Expect(here.seatrial("replay", dir).Out).
			To(HaveSuffix("The violation of converges came back.\nThe trace is the same, byte for byte.\n"))
		Expect(here.seatrial("run", filepath.Join(dir, "scenario.yaml"), "--bug", "resize-lost-on-crash", "--out",
			"again").Status).To(Equal(1))
		Expect(here.seatrial("run", filepath.Join(dir, "scenario.yaml"), "--out", "fixed").Status).To(BeElementOf(0, 3))
	})

	It("keeps its findings on Ctrl-C", func() {
		session := here.start(nil, "explore", "--no-catalog", "--bug", "keep-leftover-pilots", "--budget", "1h")
		Eventually(session.Err).WithTimeout(5 * time.Minute).Should(gbytes.Say("found  no-leftovers"))
		Expect(finish(session.Interrupt())).To(And(HaveField("Status", 1), HaveField("Err", ContainSubstring("interrupted"))))
		Expect(here.finding().Invariants).To(ContainElement("no-leftovers"))
		Expect(here.seatrial("verify", "reports/out").Status).To(Equal(0))
	})

	It("searches a binary in real time, says how often a finding came back, and confirms it on envtest", func() {
		here.writeTarget(self(), "reference-operator", "--bug=delete-foreign-sets")
		here.write("mine.yaml", scenario("create: 1", "settle", "delete: background"))
		Expect(here.seatrial("explore", "--target", "target.yaml", "mine.yaml", "--confirm", "--first",
			"--overtime", "10m")).To(And(
			HaveField("Status", 1), HaveField("Out", ContainSubstring("On envtest it held"))))
		Expect(here.finding().Examples[0].Repeats).
			To(And(HaveField("Tried", 5), HaveField("CameBack", BeNumerically(">", 0))))
	})

	It("gives up on an operator that cannot start", func() {
		here.writeTarget("sh", "-c", "echo no licence key >&2; exit 7")
		Expect(here.seatrial("explore", "--target", "target.yaml", "--budget", "1h", "--parallel", "2")).To(And(
			HaveField("Status", 2), HaveField("Out", ContainSubstring("no licence key"))))
	})

	DescribeTable("refuses bad input with status 2, and writes nothing", func(message string, args ...string) {
		Expect(here.seatrial(args...)).To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring(message))))
		Expect(here.path("reports")).NotTo(BeAnExistingFile())
	},
		Entry(nil, "--budget must be", "explore", "--budget", "0s"),
		Entry(nil, "--runs must be", "explore", "--runs", "0"),
		Entry(nil, `did you mean "converges"?`, "explore", "--first=converge"),
		Entry(nil, "so name none", "explore", "--no-catalog", "scale-up"),
		Entry(nil, "this search is on envtest", "explore", "--confirm", "--cluster", "envtest"),
		Entry(nil, "the parts are 1/4 to 4/4", "run", "--shard", "0/4"),
		Entry(nil, "it has no report.json", "merge", "."),
	)
})

var _ = Describe("seatrial merge", Label("explore"), func() {
	var here folder
	BeforeEach(func() { here = newFolder() })
	inShards := func(args ...string) {
		for i := 1; i <= 2; i++ {
			here.seatrial(append([]string{"--shard", fmt.Sprintf("%d/2", i), "--out", fmt.Sprint("part", i)}, args...)...)
		}
	}

	It("joins the shards of run, and notices one that is missing, doubled or changed", func() {
		inShards("run", "delete", "pod-killed", "scale-up")
		Expect(here.seatrial("merge", "part1", "part2").Status).To(Equal(0))
		Expect(here.report().Runs).
			To(ConsistOf(HaveField("Scenario", "delete"), HaveField("Scenario", "pod-killed"),
				HaveField("Scenario", "scale-up")))
		Expect(here.seatrial("verify", "reports/out").Status).To(Equal(0))

		refuses := func(message string, args ...string) {
			GinkgoHelper()
			Expect(here.seatrial(append([]string{"merge"}, args...)...)).
				To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring(message))))
		}
		refuses("shard 1/2 of reference on sim", "part2", "--out", "half")
		refuses("they overlap", "part1", "part1", "part2")
		refuses("both have delete with seed 1", "reports/out", "part1", "--out", "twice")
		refuses("would overwrite", "part1", "part2", "--out", "part1")
		here.write("part1/runs/delete-1/trace.jsonl", "")
		refuses("part1/runs/delete-1/trace.jsonl", "part1", "part2")
	})

	It("makes one finding of a bug that both shards found", func() {
		inShards("explore", "--no-catalog", "--bug", "undo-infra-first", "--runs", "41")
		Expect(here.seatrial("merge", "part1", "part2").Status).To(Equal(1))
		Expect(here.report().Explored).To(Equal(41))
		Expect(here.finding()).To(And(HaveField("Invariants", ContainElement("teardown-order")),
			HaveField("Failures", BeNumerically(">", 2))))
		Expect(here.seatrial("verify", "reports/out").Status).To(Equal(0))
	})

	It("keeps apart the cells of a matrix", func() {
		for _, version := range []string{"1.34", "1.37"} {
			Expect(here.seatrial("run", "delete", "--bug", "undo-infra-first", "--kubernetes", version, "--out",
				version).Status).To(Equal(1))
		}
		Expect(here.seatrial("merge", "1.34", "1.37").Status).To(Equal(1))
		runs := here.report().Runs
		Expect(runs).To(HaveExactElements(HaveField("Cell", HavePrefix("reference on sim 1.34")),
			HaveField("Cell", HavePrefix("reference on sim 1.37"))))
		Expect(here.seatrial("verify", "reports/out").Status).To(Equal(0))
		Expect(here.seatrial("replay", filepath.Join("reports/out", runs[0].Dir)).Out).
			To(ContainSubstring("The trace is the same"))
	})

	It("reads the search report of format 1", func() {
		Expect(os.CopyFS(here.path("old"), os.DirFS("testdata/search-v1"))).To(Succeed())
		Expect(here.seatrial("merge", "old")).
			To(And(HaveField("Status", 1), HaveField("Out", ContainSubstring("It came back in 1 of 1."))))
	})
})

package specs_test

import (
	"context"
	"crypto/sha256"
	"flag"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/reports"
)

var referenceBinary = flag.String("binary", "", `the absolute path of cmd/reference-operator, made by "seatrial build"`)

var _ = Describe("A binary in virtual time", Label("sim"), func() {
	runnerOf := func(command ...string) *conformance.Runner {
		t := referenceTarget()
		t.Operator.Command, t.Operator.Dir = command, ""
		return simulator(t, nil)
	}

	It("is refused if seatrial did not build it", func() {
		Expect(runnerOf("/bin/sh").Simulate(suite, conformance.Job{Scenario: script("create: 1")})).To(And(
			haveVerdict(reports.Error), HaveField("Reason", ContainSubstring("seatrial build"))))
	})

	It("gets a warning if its run cannot be repeated, and also starts in real time", func(ctx context.Context) {
		program := filepath.Join(GinkgoT().TempDir(), "habits")
		Expect(lockstep.Build(ctx, lockstep.BuildOptions{
			Dir: "../../internal/lockstep/testdata/habits", Args: []string{"-ldflags=-s -w", "-o", program},
			Stderr: GinkgoWriter,
		})).To(Succeed())
		job := conformance.Job{Scenario: script("create: 1")}

		Expect(runnerOf(program, "child").Simulate(suite, job)).To(And(
			HaveField("Reason", ContainSubstring("1000000 <nil>")),
			HaveField("Warnings", ConsistOf(HaveField("Kind", "not-repeatable")))))
		Expect(runnerOf(program, "random").Run(ctx, job).Reason).To(ContainSubstring("exited (with no error)"))
	})

	// Building the reference with the overlay takes minutes, so these run only when they are given the result.
	for _, scenario := range catalog {
		It("passes "+scenario.Name+" with the same trace every time", Label("binary"), func() {
			if *referenceBinary == "" {
				Skip("there is no -binary")
			}
			runner, traces := runnerOf(*referenceBinary), map[[sha256.Size]byte]int{}
			for range *repeats {
				out := GinkgoT().TempDir()
				result := runner.Simulate(suite, conformance.Job{Scenario: scenario, Seed: 1, Out: out})
				Expect(result).To(haveVerdict(reports.Pass))
				Expect(result.Warnings).NotTo(ContainElement(HaveField("Kind", "not-repeatable")))
				data, err := os.ReadFile(filepath.Join(out, result.Dir, "trace.jsonl"))
				Expect(err).NotTo(HaveOccurred())
				traces[sha256.Sum256(data)]++
			}
			Expect(traces).To(HaveLen(1))
		})
	}
})

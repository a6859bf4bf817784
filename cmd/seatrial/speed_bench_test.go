package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
)

var benchTarget = flag.String("target", "",
	"the absolute path of the target for BenchmarkClocks (default: the reference)")

// timed runs the command, and returns the seconds that each scenario took, with its files written.
func timed(b *testing.B, args ...string) map[string]float64 {
	b.Helper()
	g, out := NewWithT(b), b.TempDir()
	cmd := exec.CommandContext(b.Context(), os.Args[0], append([]string{"run", "--out", out}, args...)...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	output, err := cmd.CombinedOutput()
	// Another's operator may have faults, and a run that finds one takes its time too.
	if *benchTarget == "" || cmd.ProcessState.ExitCode() == 2 {
		g.Expect(err).NotTo(HaveOccurred(), string(output))
	}
	report, err := reports.Load(out)
	g.Expect(err).NotTo(HaveOccurred())
	seconds := map[string]float64{}
	for _, run := range report.Runs {
		if run.Verdict != reports.Skip {
			seconds[run.Scenario] = run.Seconds
		}
	}
	return seconds
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkClusters times the same scenarios in the simulator and on envtest, where few run at once so that none waits
// for a core.
func BenchmarkClusters(b *testing.B) {
	var sim, envtest, ratios []float64
	for b.Loop() {
		fast := timed(b, "--cluster", "sim", "--parallel", "1")
		for scenario, seconds := range timed(b, "--cluster", "envtest", "--parallel", "6") {
			sim, envtest, ratios = append(sim, fast[scenario]), append(envtest, seconds), append(ratios, seconds/fast[scenario])
		}
	}
	b.ReportMetric(1000*median(sim), "sim-median-ms")
	b.ReportMetric(1000*median(envtest), "envtest-median-ms")
	b.ReportMetric(median(ratios), "median-ratio")
	b.ReportMetric(slices.Min(ratios), "least-ratio")
}

// referenceBinary builds the reference's own main, and returns a target for it such as anyone would write.
func referenceBinary(b *testing.B) string {
	b.Helper()
	g, dir := NewWithT(b), b.TempDir()
	g.Expect(lockstep.Build(b.Context(), lockstep.BuildOptions{
		Args: []string{"-o", dir + "/operator", "../reference-operator"}, Stderr: os.Stderr,
	})).To(Succeed())
	g.Expect(os.CopyFS(dir, reference.Files)).To(Succeed())
	text, err := reference.Files.ReadFile("target.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	text = []byte(strings.Replace(string(text), "[reference-operator]", "[./operator]", 1))
	g.Expect(os.WriteFile(dir+"/seatrial.yaml", text, 0o600)).To(Succeed())
	return dir + "/seatrial.yaml"
}

// BenchmarkClocks times one binary through the catalog on both clocks, and sums the runs.
func BenchmarkClocks(b *testing.B) {
	target := *benchTarget
	if target == "" {
		target = referenceBinary(b)
	}
	var inVirtual, inReal float64
	for b.Loop() {
		fast := timed(b, "--target", target, "--clock", "virtual", "--parallel", "1")
		for scenario, seconds := range timed(b, "--target", target, "--clock", "real") {
			inVirtual, inReal = inVirtual+fast[scenario], inReal+seconds
		}
	}
	b.ReportMetric(inVirtual/float64(b.N), "virtual-s")
	b.ReportMetric(inReal/float64(b.N), "real-s")
	b.ReportMetric(inReal/inVirtual, "ratio")
}

// BenchmarkMembers shows how the time of a run grows with the size.
func BenchmarkMembers(b *testing.B) {
	for _, size := range []int{50, 500} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			file := b.TempDir() + "/many.yaml"
			steps := fmt.Sprintf("[create: %d, settle, kill-pod: {member: 7}, settle, scale: %d]", size, size-1)
			scenario := "{apiVersion: seatrial.dev/v1, kind: Scenario, name: many, steps: " + steps + "}"
			NewWithT(b).Expect(os.WriteFile(file, []byte(scenario), 0o600)).To(Succeed())
			for b.Loop() {
				timed(b, file)
			}
		})
	}
}

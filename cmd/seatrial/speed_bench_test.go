package main

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/reports"
)

// timed runs the command, and returns the seconds that each scenario took, with its files written.
func timed(b *testing.B, args ...string) map[string]float64 {
	b.Helper()
	g, out := NewWithT(b), b.TempDir()
	cmd := exec.CommandContext(b.Context(), os.Args[0], append([]string{"run", "--out", out}, args...)...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	output, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), string(output))
	report, err := reports.Load(out)
	g.Expect(err).NotTo(HaveOccurred())
	seconds := map[string]float64{}
	for _, run := range report.Runs {
		seconds[run.Scenario] = run.Seconds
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

func BenchmarkFiftyMembers(b *testing.B) {
	file := b.TempDir() + "/fifty.yaml"
	scenario := "{apiVersion: seatrial.dev/v1, kind: Scenario, name: fifty, steps: [create: 50, settle, kill-pod: {member: 7}, settle, scale: 49]}"
	NewWithT(b).Expect(os.WriteFile(file, []byte(scenario), 0o600)).To(Succeed())
	for b.Loop() {
		timed(b, file)
	}
}

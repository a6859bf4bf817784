package shapes

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	cacheoperator "github.com/seatrial/seatrial/examples/cache/operator"
	poolsoperator "github.com/seatrial/seatrial/examples/pools/operator"
	"github.com/seatrial/seatrial/scenarios"
)

var (
	runs = flag.Int("runs", 15, "how many runs of a search each operator gets")
	seed = flag.Int64("seed", 1, "the seed of that search")
	part = flag.String("shard", "1/1", "which part of that search to make")
	out  = flag.String("out", "", "a folder for what the search finds")
)

// expectNoAlarm searches as "seatrial explore" does, and fails the test with each finding and each error.
func expectNoAlarm(t *testing.T, runner *conformance.Runner) {
	t.Helper()
	g, executor := NewWithT(t), conformance.NewExecutor(runner, conformance.ExecutorOptions{T: t})
	defer executor.Close()
	catalog, err := scenarios.Catalog()
	g.Expect(err).NotTo(HaveOccurred())
	options := explore.Options{
		Scenarios: catalog, Random: true, Seed: *seed, Runs: *runs, Overtime: time.Hour, Out: t.TempDir(),
	}
	g.Expect(options.Shard.Set(*part)).To(Succeed())
	if *out != "" {
		options.Out = filepath.Join(*out, filepath.Base(t.Name()))
		g.Expect(os.MkdirAll(options.Out, 0o755)).To(Succeed())
	}
	report := executor.NewReport()
	g.Expect(explore.New(executor, options).Explore(t.Context(), report)).To(Succeed())
	for _, run := range report.Runs {
		t.Errorf("%s  files  %s", run, filepath.Join(options.Out, run.Dir))
	}
	t.Log(report.Exploration.Summary(report.Explored))
}

func TestASearchRaisesNoAlarmOnAnyShape(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) { expectNoAlarm(t, runnerFor(t, targetWith(t, shape.keys), shape.run)) })
	}
}

func TestASearchRaisesNoAlarmOnTheExamples(t *testing.T) {
	t.Run("cache", func(t *testing.T) {
		expectNoAlarm(t, runnerFor(t, "../../../examples/cache/target.yaml",
			func(ctx context.Context, env conformance.Env) error {
				return cacheoperator.Run(ctx, cacheoperator.Options{
					Config: env.Config, Namespace: env.Namespace, Logger: env.Logger, Dial: env.Dial,
					Decide: cacheoperator.Sound(),
				})
			}))
	})
	t.Run("pools", func(t *testing.T) {
		expectNoAlarm(t, runnerFor(t, "../../../examples/pools/target.yaml",
			func(ctx context.Context, env conformance.Env) error {
				return poolsoperator.Run(ctx, poolsoperator.Options{
					Config: env.Config, Namespace: env.Namespace, Logger: env.Logger, Transport: env.Transport,
					Decide: poolsoperator.Sound(),
				})
			}))
	})
}

package worker_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/stall"
	"github.com/seatrial/seatrial/conformance/internal/worker"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var runsMade int

// mishaps are what a goroutine of the operator's does ten virtual minutes into a run.
var mishaps = map[string]func(){
	"none":  func() {},
	"panic": func() { panic("index out of range") },
	"leak": func() {
		if runtime.NumGoroutine() > 1000 {
			panic("an earlier run's goroutines are still here")
		}
		for range 1000 {
			go func() { select {} }()
		}
	},
	"tire": func() {
		if runsMade++; runsMade == 3 {
			panic("this process has made two runs already")
		}
	},
	"hang": func() {
		var lock sync.Mutex
		lock.Lock()
		lock.Lock() // waiting for a lock is what stops virtual time
	},
}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "worker" {
		serve(mishaps[os.Args[2]])
	}
	os.Exit(m.Run())
}

func serve(mishap func()) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	stall.Default = stall.Limits{Look: 50 * time.Millisecond, Waiting: 10, Busy: 10_000}
	// As in the real command, a goroutine that waits for signals keeps the runtime from calling a hang a deadlock.
	go time.Sleep(time.Hour)
	conformance.ServeWorker(func(t *target.Target) (*conformance.Runner, error) { return newRunner(t, mishap) })
}

func newRunner(t *target.Target, mishap func()) (*conformance.Runner, error) {
	cluster, err := memory.New(t.Manifests.ClusterWide)
	if err != nil {
		return nil, err
	}
	return conformance.NewRunner(conformance.Options{Target: t, Cluster: cluster,
		Operator: func(ctx context.Context, env conformance.Env) error {
			defer time.AfterFunc(10*time.Minute, mishap).Stop()
			return reference.Run(ctx, reference.Options{
				Config: env.Config, Namespace: env.Namespace, Getenv: env.Getenv, Logger: env.Logger, Transport: env.Transport,
			})
		}})
}

func newWorker(mishap string) *conformance.Executor {
	GinkgoHelper()
	t, err := target.LoadFS(reference.Files, "target.yaml")
	Expect(err).NotTo(HaveOccurred())
	runner, err := newRunner(t, nil)
	Expect(err).NotTo(HaveOccurred())
	return conformance.NewExecutor(runner, conformance.ExecutorOptions{Worker: []string{os.Args[0], "worker", mishap}})
}

func TestWorker(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Worker")
}

var _ = Describe("A worker", func() {
	one := 1
	short := &scenarios.Scenario{Name: "short", Steps: []scenarios.Step{{Create: &one}}}
	long := &scenarios.Scenario{Name: "long", Steps: []scenarios.Step{{Create: &one}, {Wait: "1h"}}}

	run := func(w *conformance.Executor) (result reports.Run, log string) {
		DeferCleanup(w.Close)
		out := GinkgoT().TempDir()
		result = w.Run(context.Background(), conformance.Job{Scenario: long, Out: out})

		By("keeping the trace")
		file, err := os.Open(filepath.Join(out, result.Dir, "trace.jsonl"))
		Expect(err).NotTo(HaveOccurred())
		defer file.Close()
		kept, err := trace.Read(file.Name(), file)
		Expect(err).NotTo(HaveOccurred())
		Expect(kept.Events).To(ContainElement(HaveField("Member", And(Not(BeNil()), HaveField("Act", trace.Founded)))))

		By("going on with the next run")
		Expect(w.Run(context.Background(), conformance.Job{Scenario: short}).Verdict).To(Equal(reports.Pass))
		data, err := os.ReadFile(filepath.Join(out, result.Dir, "operator.log"))
		Expect(err).NotTo(HaveOccurred())
		return result, string(data)
	}

	It("makes one run after another", func() {
		result, log := run(newWorker("none"))
		Expect(result.Verdict).To(Equal(reports.Pass))
		Expect(log).To(ContainSubstring("Starting workers"))
	})

	It("reports a panic that kills it as the operator's crash", func() {
		result, log := run(newWorker("panic"))
		Expect(result.Violations).
			To(ConsistOf(And(HaveField("Invariant", "no-crash"), HaveField("Message", ContainSubstring("index out of range")))))
		Expect(log).To(ContainSubstring("worker_test.go"))
	})

	It("makes a run that killed it again, for the evidence that a search does not keep", func() {
		w := newWorker("panic")
		DeferCleanup(w.Close)
		result := w.Run(context.Background(),
			conformance.Job{Scenario: long, Out: GinkgoT().TempDir(), Keep: conformance.KeepFailures})
		Expect(result.Violations).To(ConsistOf(HaveField("Invariant", "no-crash")))
	})

	It("is replaced before the goroutines that runs leave behind add up", func() {
		w := newWorker("leak")
		DeferCleanup(w.Close)
		for range 3 {
			Expect(w.Run(context.Background(), conformance.Job{Scenario: long}).Verdict).To(Equal(reports.Pass))
		}
	})

	DescribeTable("is replaced after as many runs as it may make", func(most int, want ...reports.Verdict) {
		w := newWorker("tire")
		DeferCleanup(func(before int) { worker.MaxOrders = before }, worker.MaxOrders)
		worker.MaxOrders = most
		DeferCleanup(w.Close)
		var got []reports.Verdict
		for range want {
			got = append(got, w.Run(context.Background(), conformance.Job{Scenario: long, Out: GinkgoT().TempDir()}).Verdict)
		}
		Expect(got).To(Equal(want))
	},
		Entry("each time", 2, reports.Pass, reports.Pass, reports.Pass, reports.Pass, reports.Pass),
		Entry("and no sooner", 3, reports.Pass, reports.Pass, reports.Fail),
	)

	It("reports a hang as an error, with the stacks", func() {
		w := newWorker("hang")
		Expect(w.Run(context.Background(), conformance.Job{Scenario: short}).Verdict).To(Equal(reports.Pass))
		result, log := run(w)
		Expect(result).To(And(HaveField("Verdict", reports.Error), HaveField("Error.Code", reports.Hung)))
		Expect(log).To(ContainSubstring("sync.(*Mutex).Lock"))
	})
})

// BenchmarkCatalog runs the catalog in one worker, with a new seed each round.
// A run's time covers starting the operator, the scenario and judging.
func BenchmarkCatalog(b *testing.B) {
	RegisterTestingT(b)
	catalog, err := scenarios.Catalog()
	Expect(err).NotTo(HaveOccurred())
	w := newWorker("none")
	defer w.Close()
	var seconds []float64
	for seed := int64(1); b.Loop(); seed++ {
		for _, scenario := range catalog {
			result := w.Run(context.Background(), conformance.Job{Scenario: scenario, Seed: seed})
			if result.Verdict == reports.Skip {
				continue
			}
			Expect(result.Verdict).To(Equal(reports.Pass), result.String())
			seconds = append(seconds, result.Seconds)
		}
	}
	slices.Sort(seconds)
	b.ReportMetric(1000*seconds[len(seconds)/2], "median-ms/scenario")
	b.ReportMetric(1000*seconds[len(seconds)-1], "max-ms/scenario")
}

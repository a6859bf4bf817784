package specs_test

import (
	"context"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

var (
	// suite lets a spec enter virtual time.
	suite   *testing.T
	catalog []*scenarios.Scenario
)

func TestSpecs(t *testing.T) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	var err error
	if catalog, err = scenarios.Catalog(); err != nil {
		t.Fatal(err)
	}
	// The examples have the features that the reference lacks, and play those scenarios in their own tests.
	claimed, err := target.LoadFS(reference.Files, "target.yaml")
	if err != nil {
		t.Fatal(err)
	}
	catalog = slices.DeleteFunc(catalog, func(s *scenarios.Scenario) bool { return len(claimed.Lacks(s)) > 0 })
	suite = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "Conformance")
}

func referenceTarget() *target.Target {
	GinkgoHelper()
	t, err := target.LoadFS(reference.Files, "target.yaml")
	Expect(err).NotTo(HaveOccurred())
	return t
}

func referenceOperator(ctx context.Context, env conformance.Env) error {
	return reference.Run(ctx,
		reference.Options{Config: env.Config, Getenv: env.Getenv, Logger: env.Logger, Transport: env.Transport})
}

func simulator(t *target.Target, operator conformance.Operator) *conformance.Runner {
	GinkgoHelper()
	cluster, err := memory.New(t.Manifests.ClusterWide)
	Expect(err).NotTo(HaveOccurred())
	runner, err := conformance.NewRunner(conformance.Options{Target: t, Cluster: cluster, Operator: operator})
	Expect(err).NotTo(HaveOccurred())
	return runner
}

// script is a scenario with those steps, in YAML's flow style.
func script(steps string) *scenarios.Scenario {
	GinkgoHelper()
	s, err := scenarios.Parse("script",
		[]byte("{apiVersion: seatrial.dev/v1, kind: Scenario, name: script, steps: ["+steps+"]}"))
	Expect(err).NotTo(HaveOccurred())
	return s
}

// haveVerdict fails with the run's story.
func haveVerdict(verdict reports.Verdict) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(run reports.Run) (bool, error) { return run.Verdict == verdict, nil }).
		WithTemplate("Expected the verdict " + string(verdict) + ", and got:\n{{.Actual}}")
}

func violate(invariant string) types.GomegaMatcher {
	return And(haveVerdict(reports.Fail), HaveField("Violations", ConsistOf(HaveField("Invariant", invariant))))
}

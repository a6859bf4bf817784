package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// Simulate needs the real *testing.T, which GinkgoT is not.
var suiteT *testing.T

func TestQueue(t *testing.T) {
	suiteT = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "Queue")
}

func operator(ready readinessFunc) conformance.Operator {
	return func(ctx context.Context, env conformance.Env) error {
		return run(ctx, env.Config, env.Namespace, ready)
	}
}

// newRunner tests a function or, given none, the target's command.
func newRunner(function conformance.Operator) *conformance.Runner {
	GinkgoHelper()
	t, err := target.Load("target.yaml")
	Expect(err).NotTo(HaveOccurred())
	cluster, err := memory.New(t.Manifests.ClusterWide)
	Expect(err).NotTo(HaveOccurred())
	runner, err := conformance.NewRunner(conformance.Options{Target: t, Cluster: cluster, Operator: function})
	Expect(err).NotTo(HaveOccurred())
	return runner
}

var _ = Describe("The queue operator", func() {
	catalog, err := scenarios.Catalog()
	Expect(err).NotTo(HaveOccurred())
	job := func(name string) conformance.Job {
		i := slices.IndexFunc(catalog, func(s *scenarios.Scenario) bool { return s.Name == name })
		Expect(i).NotTo(Equal(-1), "the catalogue has no %s", name)
		return conformance.Job{Scenario: catalog[i], Seed: 1}
	}

	Context("as a function, in virtual time", func() {
		for _, s := range catalog {
			It(s.Name, func() {
				result := newRunner(operator(readiness)).Simulate(suiteT, job(s.Name))
				if result.Verdict == reports.Skip {
					Skip(result.Reason)
				}
				Expect(result.Verdict).To(Equal(reports.Pass), result.String())
			})
		}

		It("passes a scenario of its own", func() {
			s, err := scenarios.Load("testdata/shrink-without-set.yaml")
			Expect(err).NotTo(HaveOccurred())
			result := newRunner(operator(readiness)).Simulate(suiteT, conformance.Job{Scenario: s, Seed: 1})
			Expect(result.Verdict).To(Equal(reports.Pass), result.String())
		})

		It("is caught if it counts pods in place of ready pods", func() {
			careless := func(s *appsv1.StatefulSet) (metav1.ConditionStatus, string) {
				s = s.DeepCopy()
				s.Status.ReadyReplicas = s.Status.Replicas
				return readiness(s)
			}
			result := newRunner(operator(careless)).Simulate(suiteT, job("member-down"))
			Expect(result.Verdict).To(Equal(reports.Fail))
			Expect(result.Violations).To(ContainElement(HaveField("Invariant", "truthful-status")), result.String())
		})
	})

	It("survives a crash as a program, in real time", func(ctx SpecContext) {
		bin := GinkgoT().TempDir()
		output, err := exec.CommandContext(ctx, "go", "build", "-ldflags=-s", "-o", bin, ".").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
		GinkgoT().Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))

		result := newRunner(nil).Run(ctx, job("crash-while-shrinking"))
		Expect(result.Verdict).To(Equal(reports.Pass), result.String())
	})
})

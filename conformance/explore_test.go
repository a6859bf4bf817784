package conformance_test

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// search returns the report of a search in virtual time that ends at its first finding, and that finding's scenario.
func search(t *testing.T, runner *conformance.Runner, o explore.Options) (*reports.Report, string) {
	t.Helper()
	g := NewWithT(t)
	executor := conformance.NewExecutor(runner, conformance.ExecutorOptions{T: t})
	defer executor.Close()
	o.Seed, o.First, o.Overtime, o.Out = 1, explore.Any, time.Hour, t.TempDir()
	report := executor.NewReport()
	g.Expect(explore.New(executor, o).Explore(t.Context(), report)).To(Succeed())
	if report.Count(reports.Fail) == 0 {
		return report, ""
	}
	found, err := scenarios.Load(o.Out + "/" + report.Runs[0].Dir + "/scenario.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	return report, string(found.YAML())
}

// forgetful makes four ConfigMaps and retries every error. But it makes the fourth only if it remembers the third.
func forgetful(ctx context.Context, env conformance.Env) error {
	madeThird := false
	return habits{poll: 5 * time.Second, before: func(p pass) error {
		for _, name := range []string{"first", "second", "third", "fourth"} {
			child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.order.GetNamespace(), Name: name}}
			err := p.Get(p, client.ObjectKeyFromObject(child), child)
			if apierrors.IsNotFound(err) && (name != "fourth" || madeThird) {
				madeThird = madeThird || name == "third"
				err = errors.Join(ctrl.SetControllerReference(p.order, child, p.Scheme()), p.Create(p, child))
			}
			if client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		return nil
	}}.run(ctx, env)
}

func TestASearchOfTheCatalogSoonCrashesBetweenTwoWritesOfTheCreation(t *testing.T) {
	_, runner := simulateOrders(t, forgetful)
	g := NewWithT(t)
	catalog, err := scenarios.Catalog()
	g.Expect(err).NotTo(HaveOccurred())
	report, steps := search(t, runner, explore.Options{Scenarios: catalog, Random: true, Runs: 70})
	g.Expect(steps).To(ContainSubstring("crash-operator: {afterWrites: 3}\n  - create: "))
	g.Expect(report.Runs[0].String()).To(ContainSubstring("ConfigMap fourth is missing"))
}

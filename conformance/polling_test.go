package conformance_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
)

// poll is the orders operator with no watch at all.
func poll(ctx context.Context, env conformance.Env) error {
	api, err := client.New(env.Config, client.Options{})
	if err != nil {
		return err
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		var all unstructured.UnstructuredList
		all.SetGroupVersionKind(newOrder().GroupVersionKind())
		if api.List(ctx, &all, client.InNamespace(env.Namespace)) == nil {
			for _, order := range all.Items {
				_ = orders{}.reconcile(ctx, api, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&order)}) // it comes round again
			}
		}
	}, time.Second)
	return nil
}

func TestAnOperatorThatOnlyPollsPasses(t *testing.T) {
	conformance.Test(t, conformance.Suite{Target: ordersTarget, Operator: poll})
}

func TestALagOnWhatIsNeverReadProvesNothing(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "mine.yaml")
	const scenario = "{apiVersion: seatrial.dev/v1, kind: Scenario, name: mine, steps: [create: 1, settle, watch-lag: {resource: secrets, by: 1s}]}"
	g.Expect(os.WriteFile(file, []byte(scenario), 0o600)).To(Succeed())
	g.Expect(runOne(t, poll, file).Verdict).To(Equal(reports.Inconclusive))
}

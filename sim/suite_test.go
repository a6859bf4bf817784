package sim_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
)

var (
	binariesDir string
	config      *rest.Config
	api         kube.API
)

// TestMain shows envtest, in the example, where the binaries are.
func TestMain(m *testing.M) {
	found, err := binaries.Find(context.Background(), binaries.Options{Progress: os.Stderr})
	check(err)
	binariesDir = found.Dir
	check(os.Setenv("KUBEBUILDER_ASSETS", binariesDir))
	os.Exit(m.Run())
}

func TestSim(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "sim")
}

var _ = BeforeSuite(func(ctx SpecContext) {
	plane := must(controlplane.Start(ctx, controlplane.Options{Binaries: binariesDir}))
	DeferCleanup(plane.Stop)
	config, api = plane.Config(), must(live.NewAPI(plane.Config()))
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func parse(format string, args ...any) kube.Object {
	GinkgoHelper()
	return must(kube.Decode(must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...)))))
}

// create makes an object in a namespace, which may be empty, with those owners.
func create(namespace, manifest string, owners ...kube.Object) kube.Object {
	GinkgoHelper()
	obj := parse("%s", manifest)
	obj.SetNamespace(namespace)
	for _, owner := range owners {
		obj.SetOwnerReferences(append(obj.GetOwnerReferences(), *metav1.NewControllerRef(owner, kube.KindOf(owner))))
	}
	return must(api.Create(context.Background(), obj))
}

func newNamespace() kube.Object {
	return create("", `{apiVersion: v1, kind: Namespace, metadata: {generateName: test-}}`)
}

func remove(obj kube.Object, policy metav1.DeletionPropagation) {
	GinkgoHelper()
	Expect(api.Delete(context.Background(), kube.RefOf(obj), metav1.DeleteOptions{PropagationPolicy: &policy})).
		To(Succeed())
}

// latest reads obj again each time that it is called.
func latest(obj kube.Object) func() (kube.Object, error) {
	return func() (kube.Object, error) { return api.Get(context.Background(), kube.RefOf(obj)) }
}

func awaitGone(objects ...kube.Object) {
	GinkgoHelper()
	for _, obj := range objects {
		Eventually(func() error {
			_, err := latest(obj)()
			return err
		}).Should(MatchError(apierrors.IsNotFound, "not found"), "%s stays", kube.RefOf(obj))
	}
}

func podNamed(namespace, name string) kube.Object {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

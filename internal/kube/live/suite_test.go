package live_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
)

func TestLive(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "live")
}

var (
	widgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}

	// shared has the Widget CRD.
	shared cluster
)

var _ = BeforeSuite(func(ctx SpecContext) {
	shared = startCluster(ctx, controlplane.Options{})
	DeferCleanup(shared.Stop)
	Expect(live.Install(ctx, shared.Config(), []kube.Object{definition("widgets", "Widget")})).To(Succeed())
})

type cluster struct {
	*controlplane.Plane
	kube.API
}

func startCluster(ctx context.Context, options controlplane.Options) cluster {
	options.Binaries = must(binaries.Find(ctx, binaries.Options{})).Dir
	plane := must(controlplane.Start(ctx, options))
	return cluster{plane, must(live.NewAPI(plane.Config()))}
}

func (c cluster) namespace(ctx context.Context) string {
	return must(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "run-"}})).GetName()
}

func (c cluster) touch(ctx context.Context, obj kube.Object, value int) kube.Object {
	return must(c.Patch(ctx, kube.RefOf(obj), "", fmt.Appendf(nil, `{"metadata": {"labels": {"n": "%d"}}}`, value)))
}

func (c cluster) remove(ctx context.Context, obj kube.Object) {
	ExpectWithOffset(1, c.Delete(ctx, kube.RefOf(obj), metav1.DeleteOptions{})).To(Succeed())
}

func must[T any](value T, err error) T {
	ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return value
}

func object(format string, args ...any) kube.Object {
	return must(kube.Decode(must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...)))))
}

func configMap(namespace, name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

func widget(namespace string) kube.Object {
	return object(`{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: %s, name: w}, spec: {size: 3}}`,
		namespace)
}

func definition(plural, kind string) kube.Object {
	return object(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: %[1]s, kind: %s}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
`, plural, kind)
}

// diary notes what a subscriber is told, in lines such as "ADDED ConfigMap a" and "GAP ConfigMap".
type diary struct {
	mu      sync.Mutex
	lines   []string
	changes []kube.Change
	cancel  func()
}

func subscribe(feed kube.Feed, namespace string) *diary {
	d := &diary{}
	d.cancel = feed.Subscribe(namespace, kube.Subscriber{
		Changed: func(change kube.Change) {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.lines = append(d.lines, fmt.Sprint(change.Type, " ", kube.RefOf(change.Object)))
			d.changes = append(d.changes, change)
		},
		Gap: func(kind schema.GroupVersionKind) {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.lines = append(d.lines, "GAP "+kind.Kind)
		},
	})
	return d
}

func (d *diary) Lines() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.lines)
}

func (d *diary) Changes() []kube.Change {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.changes)
}

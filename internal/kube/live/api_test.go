package live_test

import (
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
)

var _ = Describe("API", func() {
	var namespace string
	BeforeEach(func(ctx SpecContext) { namespace = shared.namespace(ctx) })

	DescribeTable("reads and writes", func(ctx SpecContext, build func() kube.Object, goType kube.Object) {
		given := build()
		kind := kube.KindOf(given)
		created := must(shared.Create(ctx, given))
		Expect(given).To(Equal(build()), "the argument was changed")

		edited := kube.Copy(created)
		edited.SetLabels(map[string]string{"n": "1"})
		updated := must(shared.Update(ctx, edited, ""))
		Expect(updated.GetLabels()).To(HaveKeyWithValue("n", "1"))
		patched := shared.touch(ctx, given, 2)
		Expect(patched.GetLabels()).To(HaveKeyWithValue("n", "2"))
		Expect(shared.Get(ctx, kube.RefOf(given))).To(Equal(patched))
		Expect(shared.List(ctx, kind, namespace)).To(ConsistOf(patched))
		Expect(shared.List(ctx, kind, "")).To(ContainElement(patched))
		for _, obj := range []kube.Object{created, updated, patched} {
			Expect(obj).To(BeAssignableToTypeOf(goType))
			Expect(obj.GetObjectKind().GroupVersionKind()).To(Equal(kind))
			Expect(obj.GetManagedFields()).To(BeEmpty())
		}

		Expect(shared.Create(ctx, given)).Error().To(MatchError(apierrors.IsAlreadyExists, "IsAlreadyExists"))
		Expect(shared.Update(ctx, edited, "")).Error().To(MatchError(apierrors.IsConflict, "IsConflict"))
		stale := []byte(`{"metadata": {"resourceVersion": "` + created.GetResourceVersion() + `"}}`)
		Expect(shared.Patch(ctx, kube.RefOf(given), "", stale)).Error().To(MatchError(apierrors.IsConflict, "IsConflict"))
		Expect(shared.Delete(ctx, kube.RefOf(given), *metav1.NewPreconditionDeleteOptions("another"))).
			To(MatchError(apierrors.IsConflict, "IsConflict"))
		shared.remove(ctx, given)
		Expect(shared.Get(ctx, kube.RefOf(given))).Error().To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	},
		Entry("a typed object", func() kube.Object { return configMap(namespace, "a") }, &corev1.ConfigMap{}),
		Entry("a custom resource", func() kube.Object { return widget(namespace) }, &unstructured.Unstructured{}),
		Entry("a known kind given as unstructured", func() kube.Object {
			return &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"namespace": namespace, "name": "a"},
			}}
		}, &corev1.ConfigMap{}),
	)

	It("takes a pod through binding, status and graceful deletion", func(ctx SpecContext) {
		pod := must(shared.Create(ctx, object(
			`{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: db-0}, spec: {containers: [{name: db, image: db}]}}`,
			namespace))).(*corev1.Pod)
		predecessor := kube.Copy(pod)
		predecessor.UID = "another"
		Expect(shared.Bind(ctx, predecessor, "node-1")).To(MatchError(apierrors.IsConflict, "IsConflict"))
		Expect(shared.Bind(ctx, pod, "node-0")).To(Succeed())

		pod = must(shared.Get(ctx, kube.RefOf(pod))).(*corev1.Pod)
		Expect(pod.Spec.NodeName).To(Equal("node-0"))
		pod.Status.Phase = corev1.PodRunning
		Expect(shared.Update(ctx, pod, "status")).To(HaveField("Status.Phase", corev1.PodRunning))
		Expect(shared.Patch(ctx, kube.RefOf(pod), "status", []byte(`{"status": {"message": "up"}}`))).
			To(HaveField("Status.Message", "up"))

		shared.remove(ctx, pod)
		Expect(shared.Get(ctx, kube.RefOf(pod))).To(Satisfy(kube.Terminating))
		Expect(shared.Delete(ctx, kube.RefOf(pod), *metav1.NewDeleteOptions(0))).To(Succeed())
		Expect(shared.List(ctx, kube.PodKind, namespace)).To(BeEmpty())
	})

	It("finalizes a namespace", func(ctx SpecContext) {
		ref := kube.Ref{Kind: kube.NamespaceKind, Name: namespace}
		Expect(shared.Delete(ctx, ref, metav1.DeleteOptions{})).To(Succeed())
		terminating := must(shared.Get(ctx, ref)).(*corev1.Namespace)
		terminating.Spec.Finalizers = nil
		must(shared.Update(ctx, terminating, "finalize"))
		Expect(shared.Get(ctx, ref)).Error().To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})

	It("names a kind that is not served", func(ctx SpecContext) {
		_, err := shared.List(ctx, widgetKind.GroupVersion().WithKind("Wodget"), namespace)
		Expect(err).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Expect(err).To(MatchError("the API server serves no kind Wodget in example.com/v1"))
	})

	It("calls a server that does not answer unavailable", func(ctx SpecContext) {
		mute := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := w.(http.Hijacker).Hijack()
			_, _ = conn.Write([]byte("not HTTP\r\n\r\n"))
			conn.Close()
		}))
		defer mute.Close()
		api := must(live.NewAPI(&rest.Config{Host: mute.URL}))
		Expect(api.Create(ctx, configMap(namespace, "a"))).Error().
			To(MatchError(apierrors.IsServiceUnavailable, "IsServiceUnavailable"))
	})
})

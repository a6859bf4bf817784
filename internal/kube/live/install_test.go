package live_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
)

var _ = Describe("Install", func() {
	It("orders what it is given, and updates it the second time", func(ctx SpecContext) {
		objects := []kube.Object{
			object(`{apiVersion: example.com/v1, kind: Gadget, metadata: {namespace: system, name: g}}`),
			object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: gadgets}}`),
			object(`{apiVersion: v1, kind: Namespace, metadata: {name: system}}`),
			definition("gadgets", "Gadget"),
		}
		Expect(shared.Get(ctx, kube.RefOf(objects[0]))).Error().To(MatchError(ContainSubstring("no kind Gadget")))
		for _, round := range []string{"first", "second"} {
			for _, obj := range objects {
				obj.SetLabels(map[string]string{"round": round})
			}
			Expect(live.Install(ctx, shared.Config(), objects)).To(Succeed())
			for _, obj := range objects {
				Expect(must(shared.Get(ctx, kube.RefOf(obj))).GetLabels()).To(HaveKeyWithValue("round", round))
			}
		}
	})

	It("leaves no CRD so new that the server would hold creates back", func(ctx SpecContext) {
		var crd apiextensionsv1.CustomResourceDefinition
		fields := must(kube.Fields(must(shared.Get(ctx, kube.RefOf(definition("widgets", "Widget"))))))
		Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &crd)).To(Succeed())
		Expect(crd.Status.Conditions).To(ContainElement(And(
			HaveField("Type", apiextensionsv1.Established),
			HaveField("LastTransitionTime.Time", BeTemporally("<", crd.CreationTimestamp.Add(-5*time.Second))))))
	})

	DescribeTable("names the object and the cause", func(ctx SpecContext, build func() kube.Object, want string) {
		Expect(live.Install(ctx, shared.Config(), []kube.Object{build()})).To(MatchError(MatchRegexp(want)))
	},
		Entry("for an invalid CRD", func() kube.Object { return definition("things", "a thing") },
			`^installing CustomResourceDefinition things.example.com: .*spec.names.kind: Invalid`),
		Entry("for a kind that is taken", func() kube.Object { return definition("rivals", "Widget") },
			`^installing CustomResourceDefinition rivals.example.com: its names were refused: .*already in use`),
		Entry("for a missing namespace", func() kube.Object { return configMap("", "a") },
			`^installing ConfigMap a: its kind is namespaced, and it names no namespace`),
	)
})

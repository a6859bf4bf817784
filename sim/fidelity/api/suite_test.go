package api_test

import (
	"context"
	"flag"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
)

var (
	release  = flag.String("kubernetes", "", "the release to compare with, such as 1.37")
	requests = flag.Int("requests", 800, "how many requests to generate for each seed")
	seeds    = flag.String("seeds", "1", "the seeds, separated by commas")
	only     = flag.String("only", "", "generate requests only for the resources whose path contains this")
	shrinks  = flag.Int("shrinks", 3, "how many differences to shrink")
	script   = flag.String("script", "testdata/scripts/*.txt", "the scripts to play")
)

var (
	config     *rest.Config
	kubernetes server
	// kinds follow the real server's release.
	kinds *apiserver.Kinds

	widgetsYAML = string(must(os.ReadFile("../../apiserver/testdata/widgets.yaml")))
	// kindsByResource starts with the kind that a script defines.
	kindsByResource = map[schema.GroupVersionResource]schema.GroupVersionKind{
		{Group: "test.seatrial.dev", Version: "v1", Resource: "gadgets"}: {Group: "test.seatrial.dev",
			Version: "v1", Kind: "Gadget"},
	}
)

func TestAgainstKubernetes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The in-memory API server, next to kube-apiserver")
}

var _ = BeforeSuite(func(ctx context.Context) {
	found, err := binaries.Find(ctx, binaries.Options{Kubernetes: *release})
	Expect(err).NotTo(HaveOccurred())
	// The watch cache stays off: it serves streaming lists only with a recent etcd.
	plane, err := controlplane.Start(ctx, controlplane.Options{Binaries: found.Dir})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
	config = plane.Config()
	kubernetes = server{client: must(rest.HTTPClientFor(config)), host: strings.TrimSuffix(config.Host, "/"),
		compact: func(version string) {
			Expect(plane.Compact(context.Background(), must(strconv.ParseUint(version, 10, 64)))).To(Succeed())
		}}

	crd := &apiextensionsv1.CustomResourceDefinition{}
	Expect(yaml.Unmarshal([]byte(widgetsYAML), crd)).To(Succeed())
	_, err = envtest.InstallCRDs(config, envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}})
	Expect(err).NotTo(HaveOccurred())
	kinds = compile(plane.Version(), widgetsYAML)

	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerGroupsAndResources()
	Expect(err).NotTo(HaveOccurred())
	for _, list := range lists {
		version := must(schema.ParseGroupVersion(list.GroupVersion))
		for _, resource := range list.APIResources {
			kindsByResource[version.WithResource(resource.Name)] = version.WithKind(resource.Kind)
		}
	}
	// The definition may be too new for the real server's discovery.
	for _, version := range crd.Spec.Versions {
		gv := schema.GroupVersion{Group: crd.Spec.Group, Version: version.Name}
		kindsByResource[gv.WithResource(crd.Spec.Names.Plural)] = gv.WithKind(crd.Spec.Names.Kind)
	}
})

func kindOf(resource schema.GroupVersionResource) schema.GroupVersionKind {
	return kindsByResource[resource]
}

func compile(release, crd string) *apiserver.Kinds {
	return must(apiserver.CompileFor(release, []kube.Object{must(kube.Decode(must(yaml.YAMLToJSON([]byte(crd)))))}))
}

// newModel returns a new server in memory. What it does not support gets a 501, which no real server gives.
func newModel(kinds *apiserver.Kinds) server {
	model := apiserver.New(apiserver.Options{Kinds: kinds, DialWebhook: new(net.Dialer).DialContext})
	return server{client: &http.Client{Transport: model}, host: "http://simulator.invalid",
		compact: func(string) { model.Restart() }, close: model.Close}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

package apiserver_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
)

func TestAgainstKubernetes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The in-memory API server")
}

var _ = Describe("Next to kube-apiserver", Ordered, ContinueOnFailure, func() {
	var (
		actual *rest.Config
		kinds  *apiserver.Kinds
	)

	BeforeAll(func(ctx context.Context) {
		found, err := controlplane.Setup(ctx, controlplane.SetupOptions{})
		Expect(err).NotTo(HaveOccurred())
		// The watch cache stays off: it serves streaming lists only with a recent etcd.
		plane, err := controlplane.Start(ctx, controlplane.Options{Binaries: found.Dir})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(plane.Stop)
		actual = plane.Config()

		crd := &apiextensionsv1.CustomResourceDefinition{}
		Expect(yaml.Unmarshal(widgetsYAML, crd)).To(Succeed())
		_, err = envtest.InstallCRDs(actual, envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}})
		Expect(err).NotTo(HaveOccurred())
		kinds, err = apiserver.CompileFor(plane.Version(), []kube.Object{object(string(widgetsYAML))})
		Expect(err).NotTo(HaveOccurred())
	})

	simulated := func() *rest.Config {
		return configOf(apiserver.New(apiserver.Options{Kinds: kinds, Unsupported: func(err error) { Fail(err.Error()) }}))
	}

	scripts, _ := filepath.Glob("testdata/scripts/*.txt")
	It("has scripts", func() { Expect(scripts).NotTo(BeEmpty()) })
	for _, file := range scripts {
		for _, format := range []string{"json", "protobuf"} {
			name := strings.TrimSuffix(filepath.Base(file), ".txt")
			It(fmt.Sprintf("answers the script %q alike in %s", name, format), func(ctx context.Context) {
				var players [2]*player
				for i, config := range []*rest.Config{actual, simulated()} {
					client, err := rest.HTTPClientFor(config)
					Expect(err).NotTo(HaveOccurred())
					players[i] = &player{
						client: client, host: strings.TrimSuffix(config.Host, "/"), kinds: kinds,
						protobuf: format == "protobuf", namespace: name + "-" + format, masks: masks{},
					}
				}
				if differences := compare(ctx, file, players[0], players[1]); len(differences) > 0 {
					Fail("- real, + simulated\n" + strings.Join(differences, "\n"))
				}
			}, SpecTimeout(time.Minute))
		}
	}

	DescribeTable("lists each resource of the real server in discovery", func(legacy bool) {
		list := func(config *rest.Config) map[string]string {
			client := discovery.NewDiscoveryClientForConfigOrDie(config)
			client.UseLegacyDiscovery = legacy
			_, lists, err := client.ServerGroupsAndResources()
			Expect(err).NotTo(HaveOccurred())
			return describeResources(lists)
		}
		want, got := list(actual), list(simulated())
		Expect(len(want)).To(BeNumerically(">", 50))
		for name := range got {
			if want[name] == "" {
				delete(got, name) // a newer release has it
			}
		}
		Expect(cmp.Diff(want, got)).To(BeEmpty())
	}, Entry("aggregated", false), Entry("legacy", true))
})

func describeResources(lists []*metav1.APIResourceList) map[string]string {
	described := map[string]string{}
	for _, list := range lists {
		for _, r := range list.APIResources {
			if !strings.Contains(r.Name, "/") {
				described[list.GroupVersion+" "+r.Name] = fmt.Sprint(r.Kind, " ", r.SingularName, " ", r.Namespaced)
			}
		}
	}
	return described
}

// compare plays a script on both servers and describes each difference.
func compare(ctx context.Context, file string, actual, simulated *player) (differences []string) {
	differ := func(s step, want, got any) {
		if diff := cmp.Diff(want, got); diff != "" {
			differences = append(differences, fmt.Sprintf("%s:%d: %s %s\n%s", file, s.line, s.verb, s.path, diff))
		}
	}
	var watches []func()
	first := step{code: http.StatusCreated, verb: http.MethodPost, path: "/api/v1/namespaces", body: "  metadata: {name: $ns}\n"}
	for _, s := range append([]step{first}, readScript(file)...) {
		if s.verb == "watch" {
			want, got := actual.watch(ctx, s), simulated.watch(ctx, s)
			watches = append(watches, func() { differ(s, want(), got()) })
			continue
		}
		wantCode, want := actual.play(ctx, s)
		gotCode, got := simulated.play(ctx, s)
		if wantCode != s.code || gotCode != s.code {
			return append(differences, fmt.Sprintf("%s:%d: want %d\nreal: %d %v\nsimulated: %d %v", file, s.line, s.code, wantCode, want, gotCode, got))
		}
		// A path that is not there has plain text for an answer.
		if want != nil {
			differ(s, actual.masks.hide(want), simulated.masks.hide(got))
		}
	}
	for _, read := range watches {
		read()
	}
	return differences
}

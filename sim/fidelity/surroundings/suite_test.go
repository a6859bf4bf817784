package surroundings_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/internal/budget"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/defaults"
	"github.com/seatrial/seatrial/sim/internal/endpoints"
	"github.com/seatrial/seatrial/sim/internal/job"
)

var (
	release   = flag.String("kubernetes", "", "the version of Kubernetes to compare with")
	cases     = flag.Int("cases", 12, "how many cases of each kind to generate")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first case")
)

// patience only turns a disagreement into a message. Agreement ends each wait at once.
const patience = time.Minute

var (
	// suite lets the model enter virtual time.
	suite *testing.T

	folder     string
	plane      *controlplane.Plane
	kubernetes kube.API
	kinds      *apiserver.Kinds
	namespaces int
)

func TestSurroundings(t *testing.T) {
	suite = t
	RegisterFailHandler(Fail)
	RunSpecs(t, "Fidelity of the surroundings")
}

var _ = BeforeSuite(func(ctx SpecContext) {
	found, err := binaries.Find(ctx, binaries.Options{Kubernetes: *release, Controllers: true, Progress: GinkgoWriter})
	Expect(err).NotTo(HaveOccurred())
	folder = found.Dir
	plane, err = controlplane.Start(ctx, controlplane.Options{Binaries: folder, Controllers: []string{
		"disruption-controller", "endpoints-controller", "job-controller", "serviceaccount-controller",
		"root-ca-certificate-publisher-controller", "garbage-collector-controller",
	}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)

	text, err := os.ReadFile("testdata/owners.yaml")
	Expect(err).NotTo(HaveOccurred())
	var definitions []kube.Object
	for document := range strings.SplitSeq(string(text), "---\n") {
		definitions = append(definitions, object("%s", document))
	}
	Expect(live.Install(ctx, plane.Config(), definitions)).To(Succeed())
	Expect(plane.StartControllers(ctx, 1)).To(Succeed())
	kubernetes, err = live.NewAPI(plane.Config())
	Expect(err).NotTo(HaveOccurred())
	kinds, err = apiserver.CompileFor(plane.Version(), definitions)
	Expect(err).NotTo(HaveOccurred())
})

// object reads YAML, and panics at a mistake in a test.
func object(format string, args ...any) kube.Object {
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	if err != nil {
		panic(err)
	}
	obj, err := kube.Decode(data)
	if err != nil {
		panic(err)
	}
	return obj
}

// stage is a namespace on either side. It keeps its errors, since nothing may assert in virtual time.
type stage struct {
	kube.API
	namespace string
	err       error
}

func newStage(api kube.API) *stage {
	namespaces++
	s := &stage{API: api, namespace: fmt.Sprint("case-", namespaces)}
	s.create(object("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", s.namespace))
	return s
}

func (s *stage) check(err error) { s.err = errors.Join(s.err, err) }

func (s *stage) create(obj kube.Object) kube.Object {
	if kind := kube.KindOf(obj); kind != kube.NamespaceKind && kind != kube.NodeKind {
		obj.SetNamespace(s.namespace)
	}
	created, err := s.Create(context.Background(), obj)
	if s.check(err); err != nil {
		return obj
	}
	return created
}

func (s *stage) patch(obj kube.Object, subresource, format string, args ...any) {
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	s.check(err)
	_, err = s.Patch(context.Background(), kube.RefOf(obj), subresource, data)
	s.check(err)
}

func list[T kube.Object](s *stage, example T) (all []T) {
	objects, err := s.List(context.Background(), kube.KindOf(example), s.namespace)
	s.check(err)
	for _, obj := range objects {
		all = append(all, obj.(T))
	}
	return all
}

// agree plays some steps on the model, and expects Kubernetes to come to the same view after each.
func agree(name string, view func(*stage) string, steps ...func(*stage)) {
	GinkgoHelper()
	var views []string
	var model *stage
	synctest.Test(suite, func(*testing.T) {
		ctx, server := context.Background(), apiserver.New(apiserver.Options{Kinds: kinds})
		model = newStage(server.API())
		env := control.Env{
			Engine: engine.Virtual(1), Cache: &kube.Cache{}, Namespace: model.namespace, Fail: model.check,
			API: func(string) kube.API { return model.API },
		}
		server.Subscribe(env.Namespace, kube.Subscriber{Changed: func(change kube.Change) {
			env.Engine.Post(kube.KindOf(change.Object).Kind, 0, func() { env.Cache.Apply(change) })
		}})
		budget.Start(ctx, env)
		job.Start(ctx, env, 10*time.Second)
		model.check(errors.Join(endpoints.NewLegacy(ctx, env, endpoints.PodIPs).Enable(),
			defaults.ServiceAccount(ctx, env).Enable(),
			defaults.RootCA(ctx, env).Enable()))
		for _, step := range steps {
			step(model)
			_, err := env.Engine.Run(ctx, time.Now().Add(time.Minute), func() bool { return false })
			model.check(err)
			views = append(views, view(model))
		}
	})
	Expect(model.err).NotTo(HaveOccurred(), name)
	actual := newStage(kubernetes)
	for i, step := range steps {
		step(actual)
		Eventually(view).WithArguments(actual).WithTimeout(patience).
			Should(Equal(views[i]), "%s, step %d: Kubernetes (first) differs from the model", name, i+1)
		Expect(actual.err).NotTo(HaveOccurred(), name)
		GinkgoWriter.Printf("%s, step %d: %s\n", name, i+1, views[i])
	}
}

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

const servedSet = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: "db:1"}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

const servedDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func (f folder) serve(args ...string) *gexec.Session {
	GinkgoHelper()
	session := f.start(nil, append([]string{"serve", "--kubeconfig", "config"}, args...)...)
	Eventually(session, time.Minute).Should(gbytes.Say("is ready"))
	return session
}

var _ = Describe("serve, with the real kubectl,", Label("serve"), Ordered, ContinueOnFailure, func() {
	var (
		here    folder
		program string
	)
	BeforeAll(func(ctx SpecContext) {
		found, err := binaries.Find(ctx, binaries.Options{Progress: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		if program, err = exec.LookPath(filepath.Join(found.Dir, binaries.Kubectl)); err != nil {
			program, err = exec.LookPath(binaries.Kubectl)
		}
		Expect(err).NotTo(HaveOccurred(), "kubectl is neither in %s nor on the PATH", found.Dir)
		here = newFolder()
		here.serve("--kubernetes", found.Version)
	})
	kubectl := func(line string) string {
		GinkgoHelper()
		cmd := exec.Command(program, strings.Fields(line)...)
		// The home folder takes kubectl's cache.
		cmd.Dir, cmd.Env = string(here), []string{"HOME=" + string(here), "KUBECONFIG=" + here.path("config")}
		session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		defer session.Kill()
		Eventually(session, time.Minute).Should(gexec.Exit(0), "kubectl %s", line)
		Expect(session.Err.Contents()).To(BeEmpty(), "kubectl %s", line)
		return string(session.Out.Contents())
	}

	It("takes a StatefulSet through its life", func() {
		here.write("db.yaml", servedSet)
		kubectl("create -f db.yaml --save-config")
		kubectl("rollout status statefulset/db")
		here.write("db.yaml", strings.Replace(servedSet, "replicas: 2", "replicas: 3", 1))
		Expect(kubectl("apply -f db.yaml")).To(ContainSubstring("configured"))
		kubectl("wait statefulset/db --for=jsonpath={.status.readyReplicas}=3")
		Expect(kubectl("get statefulsets")).To(MatchRegexp(`db +3/3`))

		kubectl("scale statefulset/db --replicas=1")
		kubectl("set image statefulset/db db=db:2")
		kubectl("rollout status statefulset/db")
		Expect(kubectl("get pods -o jsonpath={.items[*].spec.containers[0].image}")).To(Equal("db:2"))
		kubectl(`patch statefulset/db -p {"spec":{"replicas":2}}`)
		kubectl("rollout status statefulset/db")
		Expect(kubectl("get pods")).To(MatchRegexp(`db-0 +1/1 +Running.*\ndb-1 +1/1 +Running`))

		kubectl("delete -f db.yaml")
		kubectl("wait pod/db-0 pod/db-1 --for=delete")
		Expect(kubectl("get pvc")).To(MatchRegexp(`data-db-2 +Bound`))
	})

	It("rolls a Deployment into a broken image and back", func() {
		kubectl("create deployment web --image=web:1 --replicas=2")
		kubectl("wait deployment/web --for=condition=Available")
		kubectl("set image deployment/web web=web:broken")
		Eventually(kubectl, time.Minute).WithArguments("get pods -l app=web").Should(ContainSubstring("CrashLoopBackOff"))
		Expect(kubectl("get deployments")).To(MatchRegexp(`web +2/2 +1 +2`))
		kubectl("rollout undo deployment/web")
		Expect(kubectl("rollout status deployment/web")).To(ContainSubstring("successfully rolled out"))
		kubectl("delete deployment web --cascade=foreground")
		Expect(kubectl("get pods,replicasets -l app=web -o name")).To(BeEmpty())
	})

	It("runs a bare pod and a Job, and deletes their namespace with a custom resource in it", func() {
		here.write("crd.yaml", servedDefinition)
		here.write("widget.yaml", "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: team}\n")
		kubectl("create namespace team")
		kubectl("apply -f crd.yaml")
		kubectl("apply -f widget.yaml")
		kubectl("-n team run one --image=app:1")
		kubectl("-n team create job task --image=task:1")
		kubectl("-n team wait pod/one --for=condition=Ready")
		kubectl("-n team wait job/task --for=condition=Complete")
		kubectl("delete namespace team")
		Expect(kubectl("-n team get pods,jobs,widgets -o name")).To(BeEmpty())
	})
})

var _ = Describe("serve", Label("serve"), func() {
	It("follows the version, wants its credential, ends a watch on time, and cleans up on Ctrl-C", func(ctx SpecContext) {
		here := newFolder()
		session := here.serve("--kubernetes", "1.35")
		config, err := clientcmd.BuildConfigFromFlags("", here.path("config"))
		Expect(err).NotTo(HaveOccurred())
		Expect(config.Host).To(HavePrefix("https://127.0.0.1:"))
		client := kubernetes.NewForConfigOrDie(config)
		Expect(client.ServerVersion()).To(HaveField("Minor", "35"))
		_, err = kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(config)).CoreV1().Pods("").List(ctx,
			metav1.ListOptions{})
		Expect(err).To(MatchError(apierrors.IsUnauthorized, "unauthorized"))
		Expect(client.RESTClient().Get().AbsPath("/api/v1/pods").Param("watch", "true").Param("timeoutSeconds",
			"1").DoRaw(ctx)).To(BeEmpty())

		Expect(finish(session.Interrupt())).To(And(HaveField("Status", 0), HaveField("Err", "")))
		Expect(os.ReadDir(string(here))).To(BeEmpty())
	}, SpecTimeout(2*time.Minute))

	It("takes over the kubeconfig of a run that was killed, and not before", func() {
		here := newFolder()
		first := here.serve()
		Expect(here.seatrial("serve", "--kubeconfig", "config")).
			To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring("another seatrial serve"))))
		<-first.Kill().Exited
		here.serve()
	})

	DescribeTable("refuses bad input, and touches nothing", func(want string, args ...string) {
		here := newFolder()
		here.write("mine", "kind: Config\n")
		Expect(here.seatrial(append([]string{"serve"}, args...)...)).
			To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring(want))))
		Expect(os.ReadDir(string(here))).To(HaveLen(1))
		Expect(os.ReadFile(here.path("mine"))).To(BeEquivalentTo("kind: Config\n"))
	},
		Entry(nil, "needs --kubeconfig"),
		Entry(nil, "mine: the file holds something that seatrial serve did not write", "--kubeconfig", "mine"),
		Entry(nil, `1.34 to 1.37, with or without a patch number, not "1.20"`, "--kubeconfig", "new", "--kubernetes", "1.20"),
	)
})

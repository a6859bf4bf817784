package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

const webhookConfigurations = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hooks}
webhooks:
  - {name: default.example.com, clientConfig: {service: {name: s, namespace: system, path: /default}}, failurePolicy: Ignore, %[1]s}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: hooks}
webhooks:
  - {name: validate.example.com, clientConfig: {url: "https://hooks.invalid/validate"}, %[1]s}
`

// writeOperator writes a target for the operator of operator_test.go, with those arguments and further keys of its
// block.
func (f folder) writeOperator(args, keys string) {
	GinkgoHelper()
	Expect(os.CopyFS(string(f), reference.Files)).To(Succeed())
	f.write("front.yaml", `{apiVersion: v1, kind: Service, metadata: {name: front},
  spec: {selector: {statefulset.kubernetes.io/pod-name: db-1}, ports: [{port: 80, targetPort: peers}]}}`)
	f.write("hooks.yaml", fmt.Sprintf(webhookConfigurations, `sideEffects: None, admissionReviewVersions: [v1],
     rules: [{apiGroups: [reference.seatrial.dev], apiVersions: [v1], resources: [databases], operations: [CREATE, UPDATE]}]`))
	f.write("target.yaml", fmt.Sprintf(`apiVersion: seatrial.dev/v1
kind: Target
name: habits
operator: {command: [%q, %s, %s], env: {WATCH_NAMESPACE: "${NAMESPACE}"}, %s}
install: [config/crd, front.yaml]
resource: config/database.yaml
replicas: spec.replicas
# With no remote cluster, this is as far as the reference comes.
ready: resource.status.observedGeneration == resource.metadata.generation && resource.status.waitingFor == "the installer"
timeouts: {quiet: 200ms}
members:
  object: {apiVersion: reference.seatrial.dev/v1, kind: Pilot}
  reports: {joining: {status: {phase: Joining}}, joined: {status: {phase: Joined}}}
  http: [{port: 7000, method: GET, path: /index, reply: member.index}]
`, self(), asOperator, args, keys))
}

// played is a run with what it left behind.
type played struct {
	reports.Run
	Log      string
	Calls    []string
	Refusals []string
}

// play runs scenarios side by side, each given as its steps.
func (f folder) play(cluster string, scripts ...string) (runs []played) {
	GinkgoHelper()
	args := []string{"run", "--target", "target.yaml", "--cluster", cluster, "--parallel", fmt.Sprint(len(scripts))}
	for i, steps := range scripts {
		name := fmt.Sprint("script-", i)
		f.write(name+".yaml", fmt.Sprintf("{apiVersion: seatrial.dev/v1, kind: Scenario, name: %s, steps: [%s]}", name,
			steps))
		args = append(args, name+".yaml")
	}
	f.seatrial(args...)
	for _, run := range f.report().Runs {
		dir := f.path("reports/out/" + run.Dir)
		log, _ := os.ReadFile(dir + "/operator.log")
		lines, err := os.ReadFile(dir + "/trace.jsonl")
		Expect(err).NotTo(HaveOccurred())
		saved, err := trace.Read(dir, strings.NewReader(string(lines)))
		Expect(err).NotTo(HaveOccurred())
		p := played{Run: run, Log: string(log)}
		for _, e := range saved.Events {
			if c := e.Call; c != nil {
				p.Calls = append(p.Calls,
					strings.ReplaceAll(fmt.Sprint(c.Pod, " ", c.Method, " ", c.Path, " ", c.Code, " ", c.Injected),
						saved.Header.Namespace, "NS"))
			} else if r := e.Request; r != nil && r.Code == 403 {
				p.Refusals = append(p.Refusals, r.Message)
			}
		}
		runs = append(runs, p)
	}
	return runs
}

func end(verdict reports.Verdict, reason ...string) types.GomegaMatcher {
	all := []types.GomegaMatcher{HaveField("Verdict", verdict)}
	for _, part := range reason {
		all = append(all, HaveField("Reason", ContainSubstring(part)))
	}
	return And(all...)
}

func needNamespaces() {
	flags := "-Urmn"
	if os.Geteuid() == 0 {
		flags = "-mn"
	}
	if output, err := exec.Command("unshare", flags, "true").CombinedOutput(); err != nil {
		Skip(fmt.Sprintf("this machine gives no namespaces: %v %s", err, output))
	}
}

var _ = Describe("An operator's process", func() {
	const untilCalled = `create: 2, expect: "'called' in resource.metadata.annotations"`
	var here folder
	BeforeEach(func() {
		if runtime.GOOS != "linux" {
			Skip("only Linux can listen at the addresses of simulated pods")
		}
		here = newFolder()
	})

	It("calls members at their addresses, by name and through a Service", func() {
		here.writeOperator(`"--calls=http://{pod}:7000/index,http://front.{ns}.svc/index,http://{service}/index,`+
			`http://db-0.db.{ns}.svc.cluster.local:7000/index,!http://{pod}:7000/absent,!http://nobody.{ns}.svc/"`, "")
		run := here.play("sim", untilCalled)[0]
		Expect(run).To(end(reports.Pass))
		Expect(run.Log).To(And(ContainSubstring("{pod}:7000/index: 200 1"), ContainSubstring("svc/index: 200 1"),
			ContainSubstring("{service}/index: 200 1"), ContainSubstring("local:7000/index: 200 0")))
		Expect(run.Calls).To(ContainElements("db-1 GET /index 200 false", "db-1 GET /absent 404 false",
			"nobody.NS.svc GET / 0 false"))
	})

	It("meets member-errors at a member's address, in its next life too", func() {
		here.writeOperator(`"--calls=http://{pod}:7000/index"`, "")
		run := here.play("sim", untilCalled+`, settle, member-errors: {member: 1, times: 2}, crash-operator: {afterWrites: 0},
  patch: {metadata: {annotations: null}}, expect: "'called' in resource.metadata.annotations"`)[0]
		Expect(run).To(end(reports.Pass))
		Expect(run.Calls[len(run.Calls)-3:]).
			To(Equal([]string{"db-1 GET /index 0 true", "db-1 GET /index 0 true", "db-1 GET /index 200 false"}))
	})

	Context("in the cluster", func() {
		BeforeEach(needNamespaces)

		It("needs no kubeconfig and no proxy, and shares no port with another run", func() {
			here.writeOperator(`--in-cluster, "--own=:8081", "--calls=http://{pod}:7000/index,http://front.{ns}.svc/index,`+
				`http://db-0.db.{ns}.svc.cluster.local:7000/index,!http://nobody.{ns}.svc/,!https://{pod}:7000/"`,
				"inCluster: true")
			Expect(here.play("sim", untilCalled, untilCalled)).
				To(And(HaveLen(2), HaveEach(And(end(reports.Pass), HaveField("Calls", ContainElements(
					"db-1 GET /index 200 false", "db-0 GET /index 200 false", "nobody.NS.svc LOOKUP nobody.NS.svc 0 false",
					"db-1 DIAL :7000 404 false"))))))
		})

		It("is told when it has taken its members' port", func() {
			here.writeOperator(`"--own=:7000"`, "inCluster: true")
			Expect(here.play("sim", "create: 1")).To(ConsistOf(end(reports.Error, "members cannot answer at port 7000")))
		})
	})

	Context("with webhooks", func() {
		const admitted = `expect: "resource.metadata.labels.admitted == string(wanted)"`

		DescribeTable("admits its own run's writes, which wait for it after a crash too", func(cluster string) {
			here.writeOperator(`"--webhooks=${WEBHOOK_PORT}", "--certs=${WEBHOOK_CERTS}"`, "webhooks: [hooks.yaml]")
			Expect(here.play(cluster, "create: 1, "+admitted+", settle, crash-operator: {afterWrites: 0}, scale: 2, "+admitted,
				"create: 1, settle, scale: 4")).To(ConsistOf(
				end(reports.Pass), end(reports.Error,
					`admission webhook "validate.example.com" denied the request: four is unlucky`)))
		}, Entry("on sim", "sim"), Entry("on envtest", "envtest"))

		It("serves them in the cluster where controller-runtime does by default, with only its own roles", func() {
			needNamespaces()
			here.writeOperator(`--webhooks=9443`, "inCluster: true, webhooks: [hooks.yaml], rbac: [config/rbac]")
			Expect(here.play("envtest", "create: 1, "+admitted)).
				To(ConsistOf(And(end(reports.Pass), HaveField("Refusals", BeEmpty()))))
		})
	})
})

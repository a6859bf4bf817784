package specs_test

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// beside runs the reference operator, and something else in the same process.
func beside(other func(context.Context, conformance.Env, kubernetes.Interface)) conformance.Operator {
	return func(ctx context.Context, env conformance.Env) error {
		go other(ctx, env, kubernetes.NewForConfigOrDie(env.Config))
		return referenceOperator(ctx, env)
	}
}

var _ = Describe("The runner", Label("sim"), func() {
	play := func(operator conformance.Operator, steps string) reports.Run {
		return simulator(referenceTarget(), operator).Simulate(suite, conformance.Job{Scenario: script(steps), Seed: 1})
	}

	DescribeTable("passes a correct operator through each form of a step",
		func(steps string) { Expect(play(referenceOperator, steps)).To(haveVerdict(reports.Pass)) },
		Entry("a patch", `create: 3, settle, patch: {spec: {replicas: 4}}, expect: "members.size() == 4 && resource.spec.replicas == wanted"`),
		Entry("a timed hold", `hold: {member: 0, at: joining, for: 20m}, create: 1`),
		Entry("a timed crash loop that a settle outlasts",
			`create: 3, settle, crashloop: {member: 0, for: 30m}, expect: "members[0].restarts > 5", settle`),
		Entry("a state that came and went",
			`create: 3, settle, kill-pod: {member: 1}, await: {member: 1, is: gone}, await: {member: 1, is: ready}`),
		Entry("a member that has left", `create: 3, settle, scale: 2, await: {member: 2, is: left}`),
		Entry("errors on reads", `create: 3, settle, api-error: {verb: get, resource: the-resource, code: 503, times: 4}, scale: 4`),
		Entry("errors on a subresource", `create: 3, settle, api-error: {resource: databases/status, for: 1m}, scale: 4`),
		Entry("a short fault in which events bring many tries, and so a long back-off",
			`create: 3, settle, api-error: {verb: get, resource: the-resource}, `+strings.Repeat(
				`scale: 4, wait: 1s, scale: 5, wait: 1s, `, 8)+`heal`),
		Entry("a long outage", `create: 3, settle, api-outage: {for: 10m}, scale: 2`),
		Entry("lag of the member objects",
			`create: 3, settle, watch-lag: {resource: member-objects, by: 20s}, scale: 2, settle`),
		Entry("errors from every member", `create: 3, settle, member-errors, scale: 2, await: {member: 2, is: left}`),
		Entry("no members at all", `create: 0`),
		Entry("a neighbour that outlives the resource",
			`create: 1, create-neighbour: 2, settle, delete: foreground, settle: neighbour`),
	)

	DescribeTable("calls a run inconclusive",
		func(steps, reason string) {
			Expect(play(referenceOperator, steps)).
				To(And(haveVerdict(reports.Inconclusive), HaveField("Reason", ContainSubstring(reason))))
		},
		Entry("if a fault never fires", `create: 1, api-error: {resource: ingresses, times: 1}`,
			"never took effect: api-error: {resource: ingresses, times: 1}"),
		Entry("if a hold is never reached", `create: 1, hold: {member: 4, at: joining}`, "never took effect: hold"),
		Entry("if there is no pod to kill", `create: 1, settle, kill-pod: {member: 4}`, "never took effect: kill-pod"),
		Entry("if there is no child to delete", `create: 1, settle, delete-children: {kind: Ingress}`,
			"never took effect: delete-children"),
		Entry("if the crash point is never reached", `create: 1, settle, crash-operator: {afterWrites: 3}`,
			"never took effect: crash-operator"),
		Entry("if a trigger never comes", `create: 1, await: {member: 0, is: crashlooping}`,
			"never came: await: {member: 0, is: crashlooping}"),
		Entry("if errors that never end keep a trigger from coming",
			`create: 1, settle, api-error, scale: 2, await: {member: 1, is: ready}`, "never came"),
		Entry("if a settle is asked for that nobody could reach", `crashloop: {member: 0}, create: 1, settle`,
			"heal first: crashloop: {member: 0}"),
	)

	It("fails an expectation that never holds", func() {
		Expect(play(referenceOperator, `create: 1, expect: "members.size() == 2"`)).To(violate("expectation"))
	})

	It("skips what the target does not claim, and still puts it through the core", func() {
		bare := referenceTarget()
		bare.Features = nil
		runner := simulator(bare, referenceOperator)
		for _, scenario := range catalog {
			result := runner.Simulate(suite, conformance.Job{Scenario: scenario, Seed: 1})
			if len(scenario.Needs) > 0 {
				Expect(result).To(And(haveVerdict(reports.Skip),
					HaveField("Reason", ContainSubstring(scenarios.Join(scenario.Needs)))))
			} else {
				Expect(result).To(And(haveVerdict(reports.Pass), HaveField("NotJudged", HaveKey("leaves-before-removal"))))
			}
		}
	})

	It("skips a shrink that the scenario did not declare", func() {
		growOnly := referenceTarget()
		growOnly.Features = nil
		result := simulator(growOnly, referenceOperator).Simulate(suite,
			conformance.Job{Scenario: script("create: 3, scale: 2")})
		Expect(result).To(And(haveVerdict(reports.Skip), HaveField("Reason", ContainSubstring("scale-in"))))
	})

	DescribeTable("ends in an error, and no finding",
		func(operator conformance.Operator, steps, reason string) {
			Expect(play(operator, steps)).
				To(And(haveVerdict(reports.Error), HaveField("Violations", BeEmpty()),
					HaveField("Reason", ContainSubstring(reason))))
		},
		Entry("if the operator exits at its first start",
			func(context.Context, conformance.Env) error { return errors.New("no licence key") }, "create: 1", "no licence key"),
		Entry("if it panics at its first start",
			func(context.Context, conformance.Env) error { panic("nil config") }, "create: 1", "nil config"),
		Entry("if it never looks at its resource",
			func(ctx context.Context, _ conformance.Env) error { <-ctx.Done(); return nil }, "create: 1",
			"did not list or watch databases"),
		Entry("if it asks for what the simulator cannot serve faithfully",
			beside(func(ctx context.Context, env conformance.Env, client kubernetes.Interface) {
				time.Sleep(30 * time.Second)
				_, _ = client.CoreV1().ReplicationControllers(env.Namespace).List(ctx, metav1.ListOptions{})
			}), "create: 1", "not modelled"),
		Entry("if the API server refuses the scenario's own change", referenceOperator,
			`create: 1, patch: {spec: {image: ""}}`, "spec.image"),
	)

	DescribeTable("refuses a scenario that was built wrongly in Go",
		func(s *scenarios.Scenario, reason string) {
			result := simulator(referenceTarget(), referenceOperator).Simulate(suite, conformance.Job{Scenario: s})
			Expect(result).To(And(haveVerdict(reports.Error), HaveField("Reason", ContainSubstring(reason))))
		},
		Entry(nil, nil, "has no Scenario"),
		Entry(nil, &scenarios.Scenario{Name: "idle"}, "steps needs a value"),
		Entry(nil, &scenarios.Scenario{Name: "blank", Steps: []scenarios.Step{{}}}, "Steps[0] is empty"),
		Entry(nil, &scenarios.Scenario{Name: "../escape", Steps: []scenarios.Step{{Create: new(1)}}}, "the name"),
	)

	It("starts an operator again that exits later, and does not blame it", func() {
		starts := 0
		exitsOnce := func(ctx context.Context, env conformance.Env) error {
			if starts++; starts == 1 {
				var cancel func()
				ctx, cancel = context.WithTimeout(ctx, 5*time.Minute)
				defer cancel()
			}
			return referenceOperator(ctx, env)
		}
		Expect(play(exitsOnce, "create: 3, settle, wait: 10m, scale: 4")).To(haveVerdict(reports.Pass))
		Expect(starts).To(Equal(2))
	})

	It("ends a hot loop of writes with a verdict", func() {
		restless := beside(func(ctx context.Context, env conformance.Env, client kubernetes.Interface) {
			for ctx.Err() == nil {
				_ = client.CoreV1().ConfigMaps(env.Namespace).Delete(ctx, "absent", metav1.DeleteOptions{})
			}
		})
		Expect(play(restless, "create: 1")).To(violate("goes-quiet"))
	})

	Context("with an operator that handles a Secret carelessly", func() {
		const password = "correct-horse-battery"
		var (
			dir    string
			result reports.Run
		)
		BeforeEach(func() {
			careless := beside(func(ctx context.Context, env conformance.Env, client kubernetes.Interface) {
				name := metav1.ObjectMeta{Name: "login"}
				_, _ = client.CoreV1().Secrets(env.Namespace).Create(ctx,
					&corev1.Secret{ObjectMeta: name, StringData: map[string]string{"password": password}}, metav1.CreateOptions{})
				_, _ = client.CoreV1().ConfigMaps(env.Namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: name,
					Data: map[string]string{"url": "db://root:" + password}}, metav1.CreateOptions{})
				env.Logger.Info("Logging in", "password", password)
			})
			out := GinkgoT().TempDir()
			result = simulator(referenceTarget(), careless).Simulate(suite,
				conformance.Job{Scenario: script(`create: 1, expect: "false"`), Out: out})
			dir = filepath.Join(out, result.Dir)
		})

		It("writes its value nowhere", func() {
			for _, name := range []string{"trace.jsonl", "operator.log"} {
				data, err := os.ReadFile(filepath.Join(dir, name))
				Expect(err).NotTo(HaveOccurred())
				Expect(string(data)).To(ContainSubstring("REDACTED"), name)
				Expect(string(data)).NotTo(Or(ContainSubstring(password),
					ContainSubstring(base64.StdEncoding.EncodeToString([]byte(password)))), name)
			}
		})

		It("saves a trace that gives the same verdict with no cluster", func() {
			file, err := os.Open(filepath.Join(dir, "trace.jsonl"))
			Expect(err).NotTo(HaveOccurred())
			defer file.Close()
			saved, err := trace.Read(file.Name(), file)
			Expect(err).NotTo(HaveOccurred())
			Expect(result).To(violate("expectation"))
			Expect(conformance.Judge(saved).Violations).To(Equal(result.Violations))
		})
	})
})

package specs_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// elected runs the reference once it holds a lease that lasts longer than any run, and exits if it loses that.
func elected(ctx context.Context, env conformance.Env) error {
	lock := &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: "operators", Name: "lock"},
		Client:     kubernetes.NewForConfigOrDie(env.Config).CoordinationV1(),
		LockConfig: resourcelock.ResourceLockConfig{Identity: rand.Text()},
	}
	leads := make(chan context.Context, 1)
	go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: 100 * time.Hour, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(ctx context.Context) { leads <- ctx },
			OnStoppedLeading: func() {}},
	})
	select {
	case leading := <-leads:
		return referenceOperator(leading, env)
	case <-ctx.Done():
		return nil
	}
}

// shouting greets with its pod's name, and repeats each line in capitals.
type shouting struct{}

func (shouting) Serve(_ context.Context, conn net.Conn, m member.Handle) {
	fmt.Fprintln(conn, m.Pod)
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		fmt.Fprintln(conn, strings.ToUpper(lines.Text()))
	}
}

var _ = Describe("The operator's access", Label("sim"), func() {
	traced := func(t *target.Target, operator conformance.Operator, steps string) (reports.Run, []trace.Event) {
		GinkgoHelper()
		out := GinkgoT().TempDir()
		run := simulator(t, operator).Simulate(suite, conformance.Job{Scenario: script(steps), Seed: 1, Out: out})
		file, err := os.Open(filepath.Join(out, run.Dir, "trace.jsonl"))
		Expect(err).NotTo(HaveOccurred(), run.Reason)
		defer file.Close()
		saved, err := trace.Read(file.Name(), file)
		Expect(err).NotTo(HaveOccurred())
		return run, saved.Events
	}
	released := func(events []trace.Event) (names []string) {
		for _, e := range events {
			if e.Change != nil && e.Actor == "supervisor" {
				names = append(names, e.Change.Object.GetName())
			}
		}
		return names
	}

	DescribeTable("gives up its leader lease", func(steps string) {
		run, events := traced(referenceTarget(), elected, steps)
		Expect(run).To(haveVerdict(reports.Pass))
		Expect(released(events)).To(ConsistOf("lock"))
	},
		Entry("after a crash", "create: 1, settle, crash-operator: {afterWrites: 0}, scale: 2"),
		Entry("after it has exited in an outage", "create: 1, settle, api-outage: {for: 30s}, scale: 2"),
	)

	It("leaves alone a lease that it keeps for a member, or whose holder another has named", func() {
		held := func(name, holder string) *coordinationv1.Lease {
			return &coordinationv1.Lease{
				TypeMeta:   metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "Lease"},
				ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: coordinationv1.LeaseSpec{HolderIdentity: &holder},
			}
		}
		t := referenceTarget()
		t.Manifests.Namespaced = append(t.Manifests.Namespaced, held("theirs", "a stranger"))
		keeper := beside(func(ctx context.Context, env conformance.Env, client kubernetes.Interface) {
			leases := client.CoordinationV1().Leases(env.Namespace)
			_, _ = leases.Patch(ctx, "theirs", types.MergePatchType, []byte(`{"metadata":{"labels":{"seen":"yes"}}}`),
				metav1.PatchOptions{})
			for _, lease := range []*coordinationv1.Lease{held("db-0", "1:2:Leader"), held("primary", "db-0"),
				held("lock", "me")} {
				_, _ = leases.Create(ctx, lease, metav1.CreateOptions{})
			}
		})
		run, events := traced(t, keeper, "create: 1, settle, crash-operator: {afterWrites: 0}")
		Expect(run).To(haveVerdict(reports.Pass))
		Expect(released(events)).To(ConsistOf("lock"))
	})

	It("dials members from this process, and leaves a trace of what nothing answers", func() {
		t := referenceTarget()
		t.Members.Coded, t.Members.Protocols = []int{6000}, map[int]member.Protocol{6000: shouting{}}
		var heard []string
		dialer := beside(func(ctx context.Context, env conformance.Env, _ kubernetes.Interface) {
			time.Sleep(time.Minute)
			for _, address := range []string{"db-1.db:6000", "db-1.db:6001", "db-7.db:6000", "db-0.db:6000"} {
				conn, err := env.Dial(ctx, "tcp", address)
				if err != nil {
					heard = append(heard, err.Error())
					continue
				}
				fmt.Fprintln(conn, "hello")
				_ = conn.SetReadDeadline(time.Now().Add(time.Second))
				answer, _ := io.ReadAll(conn)
				heard = append(heard, string(answer))
				conn.Close()
			}
		})
		run, events := traced(t, dialer, "create: 2, member-errors: {member: 0}, wait: 2m")
		Expect(run).To(haveVerdict(reports.Pass))
		Expect(heard).To(HaveExactElements("db-1\nHELLO\n", "", ContainSubstring("no member is at db-7.db"),
			ContainSubstring("injected")))
		var calls []string
		for _, e := range events {
			if c := e.Call; c != nil {
				calls = append(calls, fmt.Sprint(c.Method, " ", c.Pod, c.Path, " ", c.Code))
			}
		}
		Expect(calls).To(Equal([]string{"DIAL db-1:6000 200", "DIAL db-1:6001 404", "DIAL db-7.db:6000 0",
			"DIAL db-0:6000 0"}))
	})

	Context("under its own role", func() {
		without := func(resource string) *target.Target {
			var role rbacv1.ClusterRole
			data, err := reference.Files.ReadFile("config/rbac/role.yaml")
			Expect(err).NotTo(HaveOccurred())
			Expect(yaml.Unmarshal(data, &role)).To(Succeed())
			for i := range role.Rules {
				role.Rules[i].Resources = slices.DeleteFunc(role.Rules[i].Resources, func(r string) bool { return r == resource })
			}
			t := referenceTarget()
			t.Operator.Manifests.RBAC = []trace.Object{&role}
			return t
		}
		refusal := func(message string) OmegaMatcher {
			return ContainElement(HaveField("Request",
				And(Not(BeNil()), HaveField("Code", 403), HaveField("Message", ContainSubstring(message)))))
		}

		It("is enough for a whole life cycle", func() {
			run, events := traced(without(""), referenceOperator,
				"create: 3, settle, upgrade: next, settle, scale: 2, settle, delete: background")
			Expect(run).To(haveVerdict(reports.Pass))
			Expect(events).NotTo(refusal(""))
		})

		It("shows a permission that is missing", func() {
			run, events := traced(without("databases/status"), referenceOperator, "create: 1")
			Expect(run).To(haveVerdict(reports.Fail))
			Expect(events).To(refusal(`update "databases/status"`))
		})
	})
})

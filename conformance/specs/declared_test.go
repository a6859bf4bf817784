package specs_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/reports"
)

// lines is a protocol in which a member answers "who" with its name and the size of its cluster, and obeys "leave".
type lines struct{}

func (lines) Serve(ctx context.Context, conn net.Conn, m member.Handle) {
	for scanner := bufio.NewScanner(conn); scanner.Scan(); {
		if scanner.Text() == "leave" {
			fmt.Fprintln(conn, m.Leave(ctx))
		} else if state, err := m.State(ctx); err == nil {
			fmt.Fprintln(conn, state.Member.Name, len(state.Members))
		}
	}
}

var _ = Describe("What a target declares", Label("sim"), func() {
	var t *target.Target
	BeforeEach(func() { t = referenceTarget() })
	play := func(operator conformance.Operator, steps string) reports.Run {
		return simulator(t, operator).Simulate(suite, conformance.Job{Scenario: script(steps), Seed: 1})
	}

	It("names the false part of ready, and the end of the log, when a first run cannot settle", func() {
		t.Ready = `wanted == 1 && resource.status.phase == "Running"`
		Expect(play(referenceOperator, `create: 1`)).To(And(
			violate("converges"),
			HaveField("Violations", ConsistOf(HaveField("Message",
				HaveSuffix(`this is still false: resource.status.phase == "Running"`)))),
			HaveField("Clues", ContainElement(HavePrefix("the operator's log ends with:\n"))),
		))
	})

	It("judges its own invariants, and shows a waived violation in a run that passes", func() {
		t.Invariants = []contract.Invariant{{Name: "few-pilots", Always: "objects.Pilot.size() < 3"}}
		Expect(play(referenceOperator, `create: 2`)).To(haveVerdict(reports.Pass))
		Expect(play(referenceOperator, `create: 3`)).To(violate("few-pilots"))
		t.Waivers = []contract.Waiver{{Invariant: "few-pilots", Reason: "three is fine"}}
		waived := play(referenceOperator, `create: 3`)
		Expect(waived).To(haveVerdict(reports.Pass))
		Expect(waived.String()).To(And(ContainSubstring("waived few-pilots"), ContainSubstring("because: three is fine")))
	})

	It("catches an operator that shrinks though it is said to refuse", func() {
		t.Features, t.RefusesShrink = nil,
			&contract.Refusal{By: contract.InStatus, Says: `resource.status.phase == "Refused"`}
		Expect(play(referenceOperator, `create: 3, settle, scale: 2`).Violations).
			To(ContainElement(HaveField("Invariant", "no-unrequested-destruction")))
	})

	It("goes on when the CRD refuses a smaller size, as the target says that it does", func() {
		for _, obj := range t.Manifests.ClusterWide {
			crd := obj.(*unstructured.Unstructured)
			version := crd.Object["spec"].(map[string]any)["versions"].([]any)[0].(map[string]any)
			if crd.GetName() == "databases.reference.seatrial.dev" {
				Expect(unstructured.SetNestedSlice(version, []any{map[string]any{"rule": "self >= oldSelf"}}, "schema",
					"openAPIV3Schema", "properties", "spec", "properties", "replicas", "x-kubernetes-validations")).To(Succeed())
			}
		}
		t.Features, t.RefusesShrink = nil, &contract.Refusal{By: contract.ByAdmission}
		Expect(play(referenceOperator, `create: 3, settle, scale: 2`)).To(haveVerdict(reports.Pass))
	})

	Context("with a coded protocol", func() {
		var answer string
		saying := func(line string) conformance.Operator {
			return beside(func(ctx context.Context, env conformance.Env, _ kubernetes.Interface) {
				time.Sleep(3 * time.Minute)
				if conn, err := env.Dial(ctx, "tcp", "db-1.db."+env.Namespace+".svc:9042"); err == nil {
					defer conn.Close()
					fmt.Fprintln(conn, line)
					answer, _ = bufio.NewReader(conn).ReadString('\n')
				}
			})
		}
		BeforeEach(func() { t.Members.Coded, t.Members.Protocols = []int{9042}, map[int]member.Protocol{9042: lines{}} })

		It("lets it read the member's state", func() {
			Expect(play(saying("who"), `create: 2, settle, wait: 5m`)).To(haveVerdict(reports.Pass))
			Expect(answer).To(Equal("db-1 2\n"))
		})

		It("holds a request to leave against the operator", func() {
			Expect(play(saying("leave"), `create: 2, settle, wait: 5m`).Violations).
				To(ContainElement(HaveField("Message", HavePrefix("db-1 was asked to leave"))))
		})

		It("does not run without the code", func() {
			t.Members.Protocols = nil
			Expect(play(referenceOperator, `create: 1`)).
				To(And(haveVerdict(reports.Error), HaveField("Reason", ContainSubstring("Members.Protocols[9042]"))))
		})
	})
})

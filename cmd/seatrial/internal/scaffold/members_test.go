package scaffold

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/member"
)

func TestWhatATrialSawIsWrittenSoThatItLoads(t *testing.T) {
	g, dir := NewWithT(t), files{"crd.yaml": crd("Db", replicas, "", "")}.write(t)
	file := filepath.Join(dir, "seatrial.yaml")
	draft, _ := load(t, dir, file, "")
	draft.Seen.AbsentKinds = []runtimeschema.GroupVersionKind{{Group: "a.example.com", Version: "v1", Kind: "Policy"}}
	draft.Seen.Members = Members{
		RESPPort: 6379, RoleLabel: &RoleLabel{Key: "db.example.com/role", Primary: "leader", Replica: "standby"},
		TLS: []member.TLS{{Port: 443, Cert: "{resource}-a/tls.crt", Key: "{resource}-a/tls.key"}},
		Calls: []Call{
			{Method: "GET", Path: "/health/*", Port: 443, Reply: `{"status": "ok"}`, Answered: true},
			{Method: member.RESPMethod, Path: "ACL LOAD", Answered: true}, {Method: member.ExecMethod, Path: "dbctl"},
		},
	}
	g.Expect(draft.Save(file)).Error().NotTo(HaveOccurred())
	g.Expect(target.Load(file)).To(And(
		HaveField("Members.TLS", draft.Seen.Members.TLS), HaveField("Members.HTTP", HaveLen(1)),
		HaveField("Members.RESP.Commands", HaveLen(1)), HaveField("Members.Exec", BeEmpty()),
		HaveField("Members.Triggers", HaveLen(1)),
		HaveField("Manifests.ClusterWide", ContainElement(HaveField("GetName()", "policies.a.example.com"))),
	))
}

func TestCallsWithNoAnswerAreComments(t *testing.T) {
	NewWithT(t).Expect(Members{Calls: []Call{{Method: member.ExecMethod, Path: "dbctl"}}}.Lines()).
		To(Equal([]string{"# members:", "#   exec:", "#     - {contains: dbctl}"}))
}

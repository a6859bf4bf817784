package member_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/sim/trace"
)

// withRoles runs a test on three members that have joined.
func withRoles(t *testing.T, electedBy replication.Elector, test func(*rig)) {
	t.Helper()
	s := spec(member.ForMembership)
	s.Primary = &replication.Spec{ElectedBy: electedBy}
	route := func(path string, response member.Response) {
		s.HTTP = append(s.HTTP, member.Route{Port: 80, Method: "POST", Path: path, Response: response})
	}
	route("/roles", member.Response{Reply: `members.map(m, m.role + ">" + m.follows + (m.linked ? "+" : "")).join(" ")`})
	route("/promote/{pod}", member.Response{Action: member.Action{Does: member.Promote, On: "request.params.pod"}})
	route("/follow/*", member.Response{Action: member.Action{Does: member.Follow}})
	route("/adopt/{pod}", member.Response{Action: member.Action{Does: member.Follow, On: "request.params.pod"}})
	s.RESP = &member.RESP{Port: 6379, Commands: []member.RESPCommand{
		{Command: "config get", Response: member.Response{When: `request.args[2] == "dir"`, Reply: `["dir", "/data"]`}},
		{Command: "PING", Error: "LOADING not yet"},
		{Command: "TAKEOVER", Response: member.Response{Action: member.Action{Does: member.Promote}}},
	}}
	withSpec(t, 1, s, func(r *rig) {
		r.fleet.RecordReplication(func(trace.Event) {})
		r.found(3)
		test(r)
	})
}

func (r *rig) post(pod, path string) member.Reply {
	defer r.settle()
	return must(r.fleet.Call(pod, member.Request{Port: 80, Method: "POST", Path: path}))
}

func (r *rig) expectRoles(asked, want string) {
	r.t.Helper()
	if got := string(r.post(asked, "/roles").Body); got != want {
		r.t.Errorf("%s sees the roles %q, want %q", asked, got, want)
	}
}

func TestCallsChangeRoles(t *testing.T) {
	withRoles(t, replication.ByOperator, func(r *rig) {
		r.expectRoles("db-0", "replica> replica> replica>")
		r.post("db-0", "/promote/db-1")
		r.post("db-0", "/follow/db-1.db.default.svc:5432")
		r.post("db-1", "/adopt/db-2")
		r.expectRoles("db-0", "replica>db-1+ primary> replica>db-1+")
		r.post("db-0", "/promote/db-0")
		r.post("db-2", "/follow/nobody")
		r.expectRoles("db-0", "primary> replica>db-0+ replica>")

		r.stop[0]()
		r.expectRoles("db-1", "> replica> replica>")
		r.start(0)
		r.expectRoles("db-1", "primary> replica>db-0+ replica>")
	})
}

func TestAReplicaFollowsWhereAServiceLeads(t *testing.T) {
	withRoles(t, replication.ByOperator, func(r *rig) {
		r.post("db-0", "/promote/db-0")
		must(r.fleet.Call("db-2", member.Request{Method: member.RESPMethod, Args: []string{"REPLICAOF", "rw.default", "1"}}))
		r.expectRoles("db-0", "primary> replica> replica>")
		service, pod := &corev1.Service{}, &corev1.Pod{}
		service.Spec.Selector = map[string]string{"writes": "here"}
		pod.Labels = service.Spec.Selector
		r.show(service, "rw")
		r.show(pod, "db-0")
		r.settle()
		r.expectRoles("db-0", "primary> replica> replica>db-0+")
	})
}

func TestMembersElectOnlyWithAQuorum(t *testing.T) {
	withRoles(t, replication.ByMembers, func(r *rig) {
		r.expectRoles("db-0", "primary> replica>db-0+ replica>db-0+")
		r.fleet.SetFaults("db-0", fault.Member{Partitioned: true})
		r.settle()
		r.expectRoles("db-1", "> primary> replica>db-1+")
		if reply := r.post("db-0", "/promote/db-0"); reply.Refusal == "" {
			t.Error("a member that is cut off was promoted")
		}
		r.stop[2]()
		r.settle()
		r.expectRoles("db-1", "> replica> >")
	})
}

func TestMembersDoNotElectOneThatTerminates(t *testing.T) {
	withRoles(t, replication.ByMembers, func(r *rig) {
		r.show(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: new(metav1.Now())}}, "db-1")
		r.settle()
		r.stop[0]()
		r.settle()
		r.expectRoles("db-2", "> replica>db-2+ primary>")
	})
}

func TestDeclaredCommandsComeBeforeTheBuiltInOnes(t *testing.T) {
	withRoles(t, replication.ByOperator, func(r *rig) {
		for _, exchange := range [][2]string{
			{"CONFIG GET dir", "*2\r\n$3\r\ndir\r\n$5\r\n/data\r\n"}, {"CONFIG GET port", "-ERR unknown command"},
			{"ping", "-LOADING not yet\r\n"}, {"ROLE", "*5\r\n$5\r\nslave"}, {"TAKEOVER", "+OK\r\n"},
			{"ROLE", "*3\r\n$6\r\nmaster"},
		} {
			command, want := exchange[0], exchange[1]
			reply := must(r.fleet.Call("db-0", member.Request{Method: member.RESPMethod, Args: strings.Fields(command)}))
			if !strings.HasPrefix(string(reply.Body), want) || reply.Undeclared != strings.Contains(want, "unknown") {
				t.Errorf("%s: got %q, undeclared %v; want %q", command, reply.Body, reply.Undeclared, want)
			}
		}
	})
}

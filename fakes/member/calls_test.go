package member_test

import (
	"encoding/json"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

// calling is a spec whose members act on the member that a path names, and keep settings.
func calling(rejoins bool) member.Spec {
	s := spec("")
	s.Rejoins, s.Settings = rejoins, json.RawMessage(`{"a":1}`)
	for _, act := range []member.Act{member.Leave, member.Stay} {
		s.HTTP = append(s.HTTP, member.Route{Port: 80, Method: "POST", Path: "/" + string(act) + "/{pod}",
			Response: member.Response{Action: member.Action{Does: act, On: "request.params.pod"}}})
	}
	s.HTTP = append(s.HTTP,
		member.Route{Port: 80, Method: "GET", Path: "/settings", Response: member.Response{Reply: "settings"}},
		member.Route{Port: 80, Method: "GET", Path: "/phases", Response: member.Response{Reply: "members.map(m, m.phase)"}},
		member.Route{Port: 80, Method: "PUT", Path: "/{key}",
			Response: member.Response{Remember: "{request.params.key: true}"}})
	return s
}

// expectReply checks the status, the body and the effects of a call to a member.
func (r *rig) expectReply(ordinal int, method, path, want string) {
	r.t.Helper()
	reply := must(r.fleet.Call(kube.PodName("db", ordinal), member.Request{Port: 80, Method: method, Path: path}))
	got := fmt.Sprintf("%d %s", reply.Status, reply.Body)
	for _, e := range reply.Effects {
		got += fmt.Sprint(e.On, " to ", e.Does)
	}
	if got != want {
		r.t.Errorf("%s %s: got %q, want %q", method, path, got, want)
	}
}

func TestAMemberThatIsDownLeavesWhenItIsBack(t *testing.T) {
	withSpec(t, 1, calling(false), func(r *rig) {
		r.found(3)
		r.stop[2]()
		r.expectReply(0, "POST", "/leave/db-2", "200 db-2 to leave")
		r.expectReply(1, "POST", "/leave/db-2", "200 ")
		r.expectReply(0, "POST", "/leave/db-7", "503 refused: db-7 is no member")
		r.stop[0]()
		r.start(2)
		r.expectActs("db-2 booted joined, db-2 leaving, db-2 left")
		r.expectReply(1, "POST", "/stay/db-2", "503 refused: db-2 has already left")

		// The request was for that volume, and not for its name.
		r.stop[2]()
		r.scale(3, "joining")
		r.newVolume(2)
		r.start(2)
		r.expectActs("db-2 booted, db-2 joining, db-2 joined")
	})
}

func TestStayCallsOffLeaving(t *testing.T) {
	withSpec(t, 1, calling(false), func(r *rig) {
		r.found(2)
		r.expectReply(0, "POST", "/stay/db-1", "200 ")
		r.fleet.SetFaults("db-1", fault.Member{HoldLeaving: true})
		r.expectReply(0, "POST", "/leave/db-1", "200 db-1 to leave")
		r.expectActs("db-1 leaving")
		r.expectReply(0, "POST", "/stay/db-1", "200 db-1 to stay")
		r.expectActs("db-1 joined")
		r.fleet.SetFaults("db-1", fault.Member{})
		r.expectActs("")
		r.expectState(1, "joined", true)
	})
}

func TestARestartInTheMiddleOfLeaving(t *testing.T) {
	for rule, want := range map[member.InterruptedLeave]struct{ acts, askedAgain string }{
		"":             {"db-1 left", "200 "},
		member.Resumes: {"db-1 left", "200 "},
		member.Aborts:  {"db-1 joined", "200 db-1 to leave"},
	} {
		s := calling(false)
		s.InterruptedLeave = rule
		withSpec(t, 1, s, func(r *rig) {
			r.found(2)
			r.fleet.SetFaults("db-1", fault.Member{HoldLeaving: true})
			r.expectReply(1, "POST", "/leave/db-1", "200 db-1 to leave")
			r.expectActs("db-1 leaving")
			r.stop[1]()
			r.fleet.SetFaults("db-1", fault.Member{})
			r.start(1)
			r.expectActs("db-1 booted leaving, " + want.acts)
			r.expectReply(0, "POST", "/leave/db-1", want.askedAgain)
		})
	}
}

func TestADrainedMemberIsReadyAndRejoins(t *testing.T) {
	withSpec(t, 1, calling(true), func(r *rig) {
		r.scale(2, "")
		r.add(0)
		r.settle()
		r.expectReply(0, "POST", "/leave/db-1", "200 db-1 to leave")
		r.add(1)
		r.expectActs("db-1 booted, db-1 joining, db-1 joined, db-1 leaving, db-1 left")
		r.expectState(1, "left", true)
		r.stop[1]()
		r.expectReply(0, "POST", "/stay/db-1", "200 db-1 to stay")
		r.expectReply(0, "GET", "/phases", `200 ["joined","left"]`)
		r.start(1)
		r.expectActs("db-1 booted left, db-1 joining, db-1 joined")
		r.stop[1]()
		r.expectReply(0, "GET", "/phases", `200 ["joined","joined"]`)
	})
}

func TestTheClusterRemembersItsSettings(t *testing.T) {
	withSpec(t, 1, calling(false), func(r *rig) {
		r.found(3)
		r.fleet.SetFaults("db-2", fault.Member{Partitioned: true})
		r.expectReply(0, "PUT", "/b", "200 ")
		r.expectReply(1, "PUT", "/c", "200 ")
		const all = `200 {"a":1,"b":true,"c":true}`
		r.expectReply(0, "GET", "/settings", all)
		r.expectReply(2, "GET", "/settings", `200 {"a":1}`)
		r.fleet.SetFaults("db-2", fault.Member{})
		r.settle()
		for ordinal := range 3 {
			r.stop[ordinal]()
		}
		r.start(2)
		r.expectReply(2, "GET", "/settings", all)
	})
}

func TestTriggersReadAndWriteOtherObjects(t *testing.T) {
	s := spec("")
	s.Objects = map[string]member.Related{
		"orders": {APIVersion: "v1", Kind: "Secret", Name: "orders"},
		"board":  {APIVersion: "v1", Kind: "ConfigMap", Name: "{pod}-board"},
	}
	s.Triggers = []member.Trigger{
		{When: "has(objects.orders)", Object: "board",
			Patch: json.RawMessage(`{"data":{"seen":"v{{ json.decode(base64.decode(objects.orders.data.json)).version }}"}}`)},
		{When: "objects.orders.metadata.labels.leaver == member.name", Action: member.Action{Does: member.Leave}},
	}
	withSpec(t, 1, s, func(r *rig) {
		r.found(2)
		create := func(obj kube.Object, name string) kube.Ref {
			obj.SetNamespace(metav1.NamespaceDefault)
			obj.SetName(name)
			defer r.expectActs("")
			return kube.RefOf(must(r.Create(t.Context(), obj)))
		}
		orders := create(&corev1.Secret{Data: map[string][]byte{"json": []byte(`{"version": 7}`)}}, "orders")
		board := create(&corev1.ConfigMap{}, "db-1-board")
		if seen := must(r.Get(t.Context(), board)).(*corev1.ConfigMap).Data["seen"]; seen != "v7" {
			r.t.Errorf("db-1 wrote %q, want v7", seen)
		}
		must(r.API.Patch(t.Context(), orders, "", []byte(`{"metadata":{"labels":{"leaver":"db-1"}}}`)))
		r.expectActs("db-1 leaving, db-1 left")
	})
}

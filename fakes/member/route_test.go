package member_test

import (
	"fmt"
	"testing"

	"github.com/seatrial/seatrial/fakes/member"
)

var answering = member.Spec{
	HTTP: []member.Route{
		{Port: 80, Method: "GET", Path: "/text", Response: member.Response{Reply: `member.id + " " + member.phase`}},
		{Port: 80, Method: "GET", Path: "/json", Response: member.Response{Reply: `{"next": [member.index + 1]}`}},
		{
			Port: 80, Method: "GET", Path: "/list",
			Response: member.Response{Reply: `members.map(m, m.name + (m.up ? "@" + m.address : " " + m.phase)).join(", ")`},
		},
		{
			Port: 80, Method: "PUT", Path: "/keys/*", Status: 201,
			Response: member.Response{Reply: `request.path + request.query.to + request.body`},
		},
		{Port: 80, Method: "GET", Path: "/typo", Response: member.Response{Reply: `request.query.missing`}},
		{Port: 80, Method: "POST", Path: "/drain", Response: member.Response{Action: member.Action{Does: member.Leave}}},
	},
	Exec: []member.Command{{Contains: "ctl status", Response: member.Response{Reply: "member.name"}, ExitCode: 3},
		{Contains: "ctl start", Response: member.Response{Action: member.Action{Does: member.Start}}}},
}

func TestAnswer(t *testing.T) {
	self := member.PersistentState{ID: "a", Index: 2, Name: "db-2", Address: "127.0.0.4", Phase: member.Joined,
		Database: "x", MemberList: []member.ListEntry{
			{ID: "gone", Index: 3, Name: "db-3", Left: true}, {ID: "down", Name: "db-0"}, {ID: "b", Index: 1, Name: "db-1"},
		}}
	state := member.View{Peers: []member.PersistentState{
		{ID: "b", Index: 1, Name: "db-1", Address: "127.0.0.3", Phase: member.Joined, Database: "x"},
		{ID: "waits", Index: 4}, {ID: "stranger", Index: 5, Phase: member.Joined, Database: "y"},
	}}.State(self)
	for _, c := range []struct {
		port                     int
		method, path, body, want string
	}{
		{80, "GET", "/text", "", "200 a joined"},
		{80, "GET", "/json", "", `200 {"next":[3]}`},
		{80, "GET", "/list", "", "200 db-0 joined, db-1@127.0.0.3, db-2@127.0.0.4, db-3 left"},
		{80, "PUT", "/keys/k", "v", "201 /keys/k=v"},
		{80, "GET", "/typo", "", "request.query.missing: no such key: missing"},
		{80, "POST", "/drain", "", "200 leave"},
		{80, "GET", "/drain", "", "404 "},
		{81, "GET", "/text", "", "404 "},
		{0, "exec", "sh -c ctl status", "", "200 db-2"},
		{0, "exec", "ctl start", "", "200 start"},
		{0, "exec", "ctl stop", "", "404 "},
		{80, "POST", "/seatrial/leave", "", "404 "},
	} {
		reply, err := answering.Answer(state,
			member.Request{Port: c.port, Method: c.method, Path: c.path, Body: c.body, Query: map[string]string{"to": "="}})
		got := fmt.Sprintf("%d %s", reply.Status, reply.Body)
		for _, effect := range reply.Effects {
			got += string(effect.Does)
		}
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

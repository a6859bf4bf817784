package member_test

import (
	"fmt"
	"testing"

	"github.com/seatrial/seatrial/fakes/member"
)

var answering = member.Spec{
	HTTP: []member.Route{
		{Port: 80, Method: "GET", Path: "/text", Reply: `member.id + " " + member.phase`},
		{Port: 80, Method: "GET", Path: "/json", Reply: `{"next": [member.index + 1]}`},
		{
			Port: 80, Method: "GET", Path: "/list",
			Reply: `members.map(m, m.name + (m.up ? "@" + m.address : " " + m.phase)).join(", ")`,
		},
		{Port: 80, Method: "PUT", Path: "/keys/*", Status: 201, Reply: `request.path + request.query.to + request.body`},
		{Port: 80, Method: "GET", Path: "/typo", Reply: `request.query.missing`},
		{Port: 80, Method: "POST", Path: "/drain", Does: member.Leave},
	},
	Exec: []member.Command{{Contains: "ctl status", Reply: "member.name", ExitCode: 3},
		{Contains: "ctl start", Does: member.Start}},
}

func TestAnswer(t *testing.T) {
	self := member.PersistentState{ID: "a", Index: 2, Name: "db-2", Address: "127.0.0.4", Phase: member.Joined,
		Database: "x", MemberList: []member.MemberEntry{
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
		{member.ControlPort, "POST", "/seatrial/exec", "sh -c ctl status", `200 {"stdout":"db-2","exitCode":3}`},
		{member.ControlPort, "POST", "/seatrial/exec", "ctl start", `200 {"stdout":"","exitCode":0}start`},
		{member.ControlPort, "POST", "/seatrial/exec", "ctl stop", "404 "},
		{80, "POST", "/seatrial/leave", "", "404 "},
	} {
		reply, err := answering.Answer(state,
			member.Request{Port: c.port, Method: c.method, Path: c.path, Body: c.body, Query: map[string]string{"to": "="}})
		got := fmt.Sprintf("%d %s%s", reply.Status, reply.Body, reply.Does)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestEffect(t *testing.T) {
	for _, c := range [][3]string{
		{"POST", "/drain", "leave true"}, {"GET", "/drain", " false"}, {"PUT", "/keys/a/b", " true"},
		{"exec", "/bin/ctl start now", "start true"}, {"exec", "ls", " false"}, {"POST", "/seatrial/leave", "leave true"},
	} {
		if does, declared := answering.Effect(c[0], c[1]); fmt.Sprintf("%s %v", does, declared) != c[2] {
			t.Errorf("%v: got %q, %v", c, does, declared)
		}
	}
}

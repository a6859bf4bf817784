package member_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/fakes/member"
)

const choosing = `
http:
  - {port: 80, method: POST, path: /a, when: request.query.mode == "text", contentType: text/csv, reply: '"a,b"'}
  - {port: 80, method: POST, path: /a, when: request.json.size > 2, status: 201, reply: request.json.size + 1}
  - {port: 80, method: POST, path: /a, when: request.form.user == "me", headers: {x-who: me}, reply: 'b"\xff"'}
  - {port: 80, method: POST, path: "/b/{id}/c*", reply: 'request.params.id + request.headers["x-tag"]'}
  - {port: 80, method: POST, path: /map, reply: 'members.transformMapEntry(i, m, {m.id: m.index})'}
  - {port: 80, method: POST, path: /on, does: leave, "on": request.json.who, also: [{does: stay}]}
exec:
  - {contains: sql, when: request.input.contains("DROP"), stderr: '"no " + request.args[1]', exitCode: 1}
  - {contains: sql, reply: request.body}`

func TestAnAnswerDependsOnTheRequest(t *testing.T) {
	var spec member.Spec
	if err := yaml.UnmarshalStrict([]byte(choosing), &spec); err != nil {
		t.Fatal(err)
	}
	state := member.View{Peers: []member.PersistentState{
		{ID: "b", Index: 1, Name: "db-1", Address: "10.0.0.2", Phase: member.Joined},
	}}.State(member.PersistentState{ID: "a", Name: "db-0", Phase: member.Joined})
	const asJSON, stays = "map[Content-Type:[application/json]] ", "{stay db-0 }]"
	for _, c := range []struct{ url, body, want string }{
		{"/a?mode=text", "", "200 map[Content-Type:[text/csv]] a,b[]"},
		{"/a?mode=other", `{"size": 3}`, "201 " + asJSON + "4[]"},
		{"/a", `{"size": 2}`, "404 " + asJSON + "[]"},
		{"/a", "user=me", "200 map[Content-Type:[application/json] X-Who:[me]] \xff[]"},
		{"/b/7/cd/e", "", "200 " + asJSON + "7tag[]"},
		{"/b//c", "", "404 " + asJSON + "[]"},
		{"/map", "", "200 " + asJSON + `{"a":0,"b":1}[]`},
		{"/on", `{"who": "10.0.0.2:80"}`, "200 " + asJSON + "[{leave db-1 } " + stays},
		{
			"/on", `{"who": [1, "a", "db-1.db.svc", ""]}`,
			"200 " + asJSON + "[{leave db-1 } {leave db-0 } {leave db-1 } " + stays,
		},
		{"/on", `{"who": true}`, "request.json.who gives true, which is not a member's name, id, address or index"},
	} {
		sent := httptest.NewRequest(http.MethodPost, c.url, strings.NewReader(c.body))
		sent.Header.Set("X-Tag", "tag")
		reply, err := spec.Answer(state, must(member.ReadRequest(80, sent)))
		got := fmt.Sprintf("%d %v %s%v", reply.Status, reply.HTTPHeader(), reply.Body, reply.Effects)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.url, c.body, got, c.want)
		}
	}
	for input, want := range map[string]string{"DROP a": "|no -q|1", "SELECT 1": "sql -q||0"} {
		reply := must(spec.Answer(state,
			member.Request{Method: member.ExecMethod, Path: "sql -q", Args: []string{"sql", "-q"}, Body: input}))
		if got := fmt.Sprintf("%s|%s|%d", reply.Body, reply.Stderr, reply.ExitCode); got != want {
			t.Errorf("%s: got %q, want %q", input, got, want)
		}
	}
}

package member_test

import (
	"fmt"
	"testing"

	"github.com/seatrial/seatrial/fakes/member"
)

func TestAnswer(t *testing.T) {
	spec := member.Spec{HTTP: []member.Route{
		{Port: 80, Method: "GET", Path: "/text", Reply: `member.id + " " + member.phase`},
		{Port: 80, Method: "GET", Path: "/json", Reply: `{"next": [member.index + 1]}`},
		{Port: 80, Method: "POST", Path: "/empty"},
	}}
	for _, c := range []struct {
		port               int
		method, path, want string
	}{
		{80, "GET", "/text", "200 a joined"},
		{80, "GET", "/json", `200 {"next":[3]}`},
		{80, "POST", "/empty", "200 "},
		{80, "GET", "/empty", "404 "},
		{81, "GET", "/text", "404 "},
	} {
		code, body, err := spec.Answer(member.Memory{ID: "a", Index: 2, Phase: member.Joined}, c.port, c.method, c.path)
		if got := fmt.Sprintf("%d %s", code, body); got != c.want || err != nil {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}

package trace

import (
	"fmt"
	"strings"
	"testing"
)

func TestFormat1GetsTheEffectsThatItsTargetDeclared(t *testing.T) {
	const header = `{"format":1,"promises":{"members":{"exec":[{"contains":"drain","does":"leave"}],"http":[` +
		`{"method":"POST","path":"/leave/*","does":"leave"},{"method":"GET","path":"/none","status":404}]}}}`
	for call, want := range map[string]string{
		`"method":"POST","path":"/leave/now","code":200`:      "[{leave db-1 }] false",
		`"method":"POST","path":"/leave/now","applied":true`:  "[{leave db-1 }] false",
		`"method":"POST","path":"/leave/now","code":0`:        "[] false",
		`"method":"POST","path":"/seatrial/leave","code":200`: "[{leave db-1 }] false",
		`"method":"exec","path":"ctl drain","code":200`:       "[{leave db-1 }] false",
		`"method":"exec","path":"ls","code":404`:              "[] true",
		`"method":"GET","path":"/leave/now","code":404`:       "[] true",
		`"method":"GET","path":"/none","code":404`:            "[] false",
	} {
		read, err := Read("f", strings.NewReader(header+"\n"+`{"call":{"pod":"db-1",`+call+`}}`))
		if err != nil {
			t.Fatal(err)
		}
		if c := read.Events[0].Call; fmt.Sprint(c.Effects, " ", c.Undeclared) != want {
			t.Errorf("%s: got %v %v, want %s", call, c.Effects, c.Undeclared, want)
		}
	}
}

package expr

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestHolds(t *testing.T) {
	vars := Vars{"resource": Object(&corev1.Pod{Status: corev1.PodStatus{Phase: "Running"}}),
		"statefulSet": Object(nil), "wanted": 3}
	for source, want := range map[string]string{
		`resource.status.phase == "Running"`:           "true <nil>",
		`resource.status.phase.lowerAscii() == "down"`: "false <nil>",
		`wanted > 2.5`:                                 "true <nil>",
		`resource.status.reason != "x"`:                "false <nil>",
		`!resource.status.reason`:                      "false <nil>",
		`resource.status.reason == "x" || wanted == 3`: "true <nil>",
		`resource.status.?reason.orValue("x") == "x"`:  "true <nil>",
		`statefulSet.spec.replicas == 3`:               "false <nil>",
		`statefulSet == null`:                          "true <nil>",
		`[1][wanted] == 1`:                             "false <nil>",
		`resource.status.phase`:                        "false resource.status.phase gives string, not true or false",
		`wanted / 0 == 1`:                              "false wanted / 0 == 1: division by zero",
	} {
		if got := strings.TrimSpace(fmt.Sprintln(Resource.Holds(source, vars))); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	const costly = "the expression takes more steps than the cost limit of 1000000"
	members := make([]any, 500)
	for source, want := range map[string]string{
		strings.Repeat("[0,1,2,3,4,5,6,7,8,9].all(i, ", 9) + "true" + strings.Repeat(")", 9): costly,
		"[resource.text]" + strings.Repeat(".map(a, a + a)", 25) + " == []":                  costly,
		"[resource.list]" + strings.Repeat(".map(a, a + a)", 25) + " == []":                  costly,
		strings.Repeat("(", 101) + "true" +
			strings.Repeat(")", 101): "the expression is nested deeper than the limit of 100 levels",
		strings.Repeat(" ", maxLength) +
			"true": "the expression has 10004 characters, more than the limit of 10000",
		"resource.list.all(a, resource.list.size() > 0) && resource.list.map(a, 1) != []": "<nil>",
	} {
		_, err := Resource.Holds(source, Vars{"resource": map[string]any{"text": "ab", "list": members}})
		if !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("%.60s: got %v, want %s", source, err, want)
		}
	}
}

func TestCheckCondition(t *testing.T) {
	for _, c := range []struct {
		scope        *Scope
		source, want string
	}{
		{Scenario, `members.all(m, m.ready && m.state != "left") && has(facts.a)`, "<nil>"},
		{Scenario, `members.all(m, resource.spec.racks.all(m, m.size > 0))`, "<nil>"},
		{Scenario, `resource.status.members.all(member, member.healthy)`, "<nil>"},
		{Scenario, `wanted + 1`, "the expression gives int, not true or false"},
		{Scenario, `size == 3`, "undeclared reference to 'size'; the variables here are members, wanted, facts, resource, objects"},
		{Scenario, `members.all(m, m.redy)`, `unknown field of a member "redy"; did you mean "ready"?`},
		{
			Scenario, `members[0]["phase"] == 1`,
			`unknown field of a member "phase"; the choices are name, group, index, ordinal, ready, restarts, state, role, follows, position`,
		},
		{Scenario, `members.exists(m, "Ready" == m.state)`, `unknown state "Ready"; did you mean "ready"?`},
		{Reply, `member.phase == "joind"`, `unknown phase "joind"; did you mean "joined"?`},
	} {
		if got := fmt.Sprint(c.scope.CheckCondition(c.source)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.source, got, c.want)
		}
	}
}

func TestSelects(t *testing.T) {
	if got, want := Scenario.Selects(`facts.a.x && facts["b-c"] && resource.facts.d`, "facts"),
		[]string{"a", "b-c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPathsLeavesOutWhatIsTested(t *testing.T) {
	got := fmt.Sprint(Member.Paths(`object.a.b && has(object.c) && object.c.d`, "object"))
	if want := "[[a] [a b]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFalseParts(t *testing.T) {
	vars := Vars{"resource": map[string]any{"a": 1, "list": []any{1, 2}}, "wanted": 3}
	got := Resource.FalseParts(
		`wanted == 3 && (resource.a == 2 || wanted < 1) && resource.b && resource.list.exists(n, n > 1 && n > wanted)`, vars)
	want := []string{
		"resource.a == 2 || wanted < 1", "resource.b: no such key: b", "resource.list.exists(n, n > 1 && n > wanted)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

var templates = map[string]string{
	`{"a":"plain"}`: `{"a":"plain"}`,
	`{"a":["{{ member.id }}:{{member.index}}"]}`: `{"a":["a:2000000"]}`,
	`{"a":"{{ member.index }}","b":null}`:        `{"a":2000000,"b":null}`,
	`{"a":"{{ {'b': {'c': true}}}}"}`:            `{"a":{"b":{"c":true}}}`,
	`{"a":"{{ object.x }}"}`:                     "object.x: no such key: x",
	`{"a":"{{ member.id }"}`:                     `a "{{" has no "}}" after it`,
	`{"a":"{{ now }}"}`:                          "undeclared reference to 'now'; the variables here are member, members, object, pod, resource, objects, settings",
	`{"a":"{{ 1 }}","b":9007199254740993}`:       `{"a":1,"b":9007199254740993}`,
}

func TestFill(t *testing.T) {
	vars := Vars{"member": map[string]any{"id": "a", "index": 2_000_000}, "object": map[string]any{}}
	for template, want := range templates {
		filled, err := Sidecar.Fill([]byte(template), vars)
		got := string(filled)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

func FuzzFill(f *testing.F) {
	for template := range templates {
		f.Add(template)
	}
	f.Add(`{"a":"{{ members.filter(m, m.up).map(m, m.?address.orValue('')).join(',') }} {{ has(object.a) && object['b'][0] }}"}`)
	self := map[string]any{"id": "a", "index": 2, "up": true}
	vars := Vars{"member": self, "members": []any{self}, "object": map[string]any{}}
	f.Fuzz(func(t *testing.T, template string) {
		checkErr := Sidecar.CheckTemplate([]byte(template))
		filled, err := Sidecar.Fill([]byte(template), vars)
		if err == nil && checkErr != nil {
			t.Fatalf("it can be filled, and the check says %v", checkErr)
		}
		if err == nil && json.Valid([]byte(template)) && !json.Valid(filled) {
			t.Fatalf("%s is no JSON", filled)
		}
		for _, match := range hole.FindAllStringSubmatch(template, -1) {
			Sidecar.Paths(match[1], "object")
			Sidecar.FalseParts(match[1], vars)
		}
	})
}

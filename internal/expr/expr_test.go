package expr

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestHolds(t *testing.T) {
	vars := Vars{"resource": Object(&corev1.Pod{Status: corev1.PodStatus{Phase: "Running"}}), "statefulSet": Object(nil), "wanted": 3}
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

func TestARunawayExpressionIsStopped(t *testing.T) {
	source := strings.Repeat("[0,1,2,3,4,5,6,7,8,9].all(i, ", 9) + "true" + strings.Repeat(")", 9)
	if _, err := Resource.Holds(source, nil); err == nil || !strings.Contains(err.Error(), "cost limit") {
		t.Errorf("got %v, want the cost limit", err)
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
		{Scenario, `size == 3`, "undeclared reference to 'size'; the variables here are members, wanted, facts, resource"},
		{Scenario, `members.all(m, m.redy)`, `unknown field of a member "redy"; did you mean "ready"?`},
		{Scenario, `members[0]["phase"] == 1`, `unknown field of a member "phase"; the choices are name, ordinal, ready, restarts, state`},
		{Scenario, `members.exists(m, "Ready" == m.state)`, `unknown state "Ready"; did you mean "ready"?`},
		{Reply, `member.phase == "joind"`, `unknown phase "joind"; did you mean "joined"?`},
	} {
		if got := fmt.Sprint(c.scope.CheckCondition(c.source)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.source, got, c.want)
		}
	}
}

func TestSelects(t *testing.T) {
	if got, want := Scenario.Selects(`facts.a.x && facts["b-c"] && resource.facts.d`, "facts"), []string{"a", "b-c"}; !slices.Equal(got, want) {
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
	got := Resource.FalseParts(`wanted == 3 && (resource.a == 2 || wanted < 1) && resource.b && resource.list.exists(n, n > 1 && n > wanted)`, vars)
	want := []string{"resource.a == 2 || wanted < 1", "resource.b: no such key: b", "resource.list.exists(n, n > 1 && n > wanted)"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFill(t *testing.T) {
	vars := Vars{"member": map[string]any{"id": "a", "index": 2_000_000}, "object": map[string]any{}}
	for template, want := range map[string]string{
		`{"a":"plain"}`: `{"a":"plain"}`,
		`{"a":["{{ member.id }}:{{member.index}}"]}`: `{"a":["a:2000000"]}`,
		`{"a":"{{ member.index }}","b":null}`:        `{"a":2000000,"b":null}`,
		`{"a":"{{ {'b': {'c': true}}}}"}`:            `{"a":{"b":{"c":true}}}`,
		`{"a":"{{ object.x }}"}`:                     "object.x: no such key: x",
		`{"a":"{{ member.id }"}`:                     `a "{{" has no "}}" after it`,
		`{"a":"{{ now }}"}`:                          "undeclared reference to 'now'; the variables here are member, members, object",
	} {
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

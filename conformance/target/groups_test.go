package target

import (
	"fmt"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/scenarios"
)

const firstGroup = "{name: core, replicas: spec.replicas}"

func withGroups(t *testing.T, lines string) (*Target, error) {
	t.Helper()
	return LoadFS(checkout(t, strings.Replace(startingWith(lines), "\nreplicas: spec.replicas", "", 1), ""), "t")
}

func TestBadGroups(t *testing.T) {
	for second, want := range map[string]string{
		"{name: core, replicas: 1, selector: {a: b}}":               `there is a group called "core" already`,
		"{name: edge, replicas: 1}":                                 "the groups core and edge both lack a selector, so their pods cannot be told apart",
		"{name: edge, replicas: -1, selector: {a: b}}":              "a size must be 0 or more, not -1",
		"{name: edge, replicas: spec.replica, selector: {a: b}}":    `the CRD has no spec.replica: unknown field "replica"; did you mean "replicas"?`,
		"{name: edge, replicas: spec.extra.size, selector: {a: b}}": "Order db has no spec.extra.size; give it a value there",
		"{name: edge, replicas: spec.replicas, selector: {a: b}, object: {apiVersion: example.com/v1, kind: Order, name: x}}": `install has no Order called "x"`,
		"{name: a, replicas: 1, selector: {a: b}}, {name: b, replicas: 1, selector: {a: b, c: d}}":                            "every pod that this selects falls in the group a, which comes first",
	} {
		if _, err := withGroups(t, "groups: ["+firstGroup+", "+second+"]"); fmt.Sprint(err) != "t:1: "+want {
			t.Errorf("%s:\ngot  %v\nwant t:1: %s", second, err, want)
		}
	}
	for lines, want := range map[string]string{
		"budget: 1":                           `the file needs "replicas", the path of the resource's size, or "groups"`,
		"groups: [{name: core, replicas: 3}]": "scenarios scale the first group, so put one first that scales",
		"replicas: spec.extra.size\ngroups: [" + firstGroup +
			"]": "replicas is short for one group; with groups, each has its own replicas",
		"features: [groups]\ngroups: [" + firstGroup + "]": "the feature groups needs two groups that scale",
	} {
		if _, err := withGroups(t, lines); fmt.Sprint(err) != "t:1: "+want {
			t.Errorf("%s:\ngot  %v\nwant t:1: %s", lines, err, want)
		}
	}
}

func TestBudgetsOfGroups(t *testing.T) {
	const groups = "groups: [" + firstGroup + ", {name: edge, replicas: spec.replicas, selector: {a: b}, budget: 2}]"
	for lines, want := range map[string]string{groups: "2 1 2", "budget: 3\n" + groups: "3 3 2",
		"budget: 1\n" + groups: "1 1 2"} {
		got, err := withGroups(t, lines)
		if err != nil {
			t.Fatal(err)
		}
		if budgets := fmt.Sprint(got.Budget, *got.Groups[0].Budget, *got.Groups[1].Budget); budgets != want ||
			!got.Has(scenarios.Groups) {
			t.Errorf("%s: got the budgets %s and the features %v, want %s and groups", lines, budgets, got.Features, want)
		}
	}
}

func TestStepsOnGroupsThatTheTargetLacks(t *testing.T) {
	described, err := withGroups(t, "groups: ["+firstGroup+", {name: edge, replicas: 1, selector: {a: b}}]")
	if err != nil {
		t.Fatal(err)
	}
	for step, want := range map[string]string{
		"kill-pod: {group: edge, member: 0}": "<nil>",
		"kill-pod: {group: egde, member: 0}": `s:1: the target has no such group: unknown group "egde"; did you mean "edge"?`,
		"scale: {group: edge, to: 2}":        "s:1: the group edge does not scale",
		"heal: {group: edge}":                "s:1: group needs a member beside it, as in {group: edge, member: 0}",
	} {
		text := "{apiVersion: seatrial.dev/v1, kind: Scenario, name: s, steps: [create: 1, " + step + "]}"
		if _, err := described.ParseScenario("s", []byte(text)); fmt.Sprint(err) != want {
			t.Errorf("%s:\ngot  %v\nwant %s", step, err, want)
		}
	}
}

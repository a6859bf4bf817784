package scenarios

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const head = "apiVersion: seatrial.dev/v1\nkind: Scenario\nname: x\n"

func TestFormat1OpensWhole(t *testing.T) {
	got, err := Load("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := &Scenario{Name: "every-step", About: "It is read, and never run: each step once.",
		Needs: []Feature{ScaleIn, Decommission}, Steps: []Step{
			{Create: new(3)},
			{CreateNeighbour: new(1)},
			{Settle: &Settle{}},
			{Settle: &Settle{Of: "neighbour"}},
			{Scale: &Scale{To: 0}},
			{Upgrade: "next"},
			{Change: "grow-volume"},
			{Patch: json.RawMessage(`{"spec":{"paused":true,"tier":null}}`)},
			{DeleteMemberObject: &Members{Member: new(0)}},
			{DeleteChildren: &Children{Kind: "Service"}},
			{DeleteMachine: "own"},
			{Await: &Await{Member: new(2), Is: "leaving"}},
			{Await: &Await{Remote: "called"}},
			{Await: &Await{Condition: "size(members) == wanted"}},
			{Expect: "!facts.joinMarker"},
			{Wait: "30s"},
			{Hold: &Hold{Member: 2, At: "leaving", Lasting: Lasting{For: time.Minute}}},
			{NoRoom: &NoRoom{From: 3}},
			{CrashLoop: &MemberFault{Member: 1}},
			{KillPod: &Member{Member: 1}},
			{LoseNode: &MemberFault{Member: 2}},
			{Partition: &MemberFault{Lasting: Lasting{For: 5 * time.Second}}},
			{MemberErrors: &MemberErrors{}},
			{APIOutage: &Lasting{For: 20 * time.Second}},
			{APIRestart: &struct{}{}},
			{APIError: &APIError{Verb: "write", Resource: "pods/status", Code: 409, Times: 1, Applied: true}},
			{WatchLag: &WatchLag{Resource: TheResource, By: 5 * time.Second}},
			{CrashOperator: &CrashOperator{AfterWrites: 2, StaleFor: 3 * time.Second}},
			{Pause: &Pause{Controller: "statefulset-controller"}},
			{Remote: &Remote{Is: "slow", Lasting: Lasting{For: 2 * time.Second}}},
			{Heal: &Members{Member: new(2)}},
			{Delete: "foreground"},
		}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSpellings(t *testing.T) {
	for step, want := range map[string]string{
		`scale: 010`: "scale: 10",
		`scale: "2"`: "scale: 2",
		`settle:`:    "settle",
		`heal: {}`:   "heal",
		"hold:\n      at: joining\n      member: 1":          "hold: {member: 1, at: joining}",
		"expect: >-\n      wanted > 1\n      ? true : false": `expect: "wanted > 1 ? true : false"`,
		`pause: {controller: statefulset-controller}`:        "pause: statefulset-controller",
		`api-error: {applied: yes}`:                          "api-error: {applied: true}",
	} {
		s, err := Parse("f", []byte(head+"steps:\n  - create: 3\n  - "+step))
		if err != nil {
			t.Errorf("%s: %v", step, err)
		} else if got := s.Steps[1].String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// badSteps are put on line 6, after "create: 3".
var badSteps = map[string]string{
	`sacle: 2`:                              `f:6: unknown step "sacle"; did you mean "scale"?`,
	`scale:`:                                `f:6: scale needs a value`,
	`scale`:                                 `f:6: scale needs a value`,
	`scale 2`:                               `f:6: scale must be followed by a colon and a space, as in "scale: ..."`,
	`scale: -1`:                             `f:6: scale must be a whole number from 0 up, not "-1"`,
	`scale: 2.5`:                            `f:6: scale must be a whole number from 0 up, not "2.5"`,
	`scale: 501`:                            `f:6: 501 members are more than the limit of 500`,
	``:                                      `f:6: expected a step, not nothing`,
	`delete`:                                `f:6: delete needs a value; the choices are background, foreground, orphan`,
	`hold: {member: 2}`:                     `f:6: hold needs "at"; the choices are pending, joining, leaving, terminating`,
	`hold: {member:2, at: leaving}`:         `f:6: member must be followed by a colon and a space, as in "member: ..."`,
	`hold: {membr: 2, at: leaving}`:         `f:6: unknown key "membr"; did you mean "member"?`,
	`kill-pod: 1`:                           `f:6: kill-pod must be a mapping such as {group: ..., member: ...}, not "1"`,
	`remote: {}`:                            `f:6: remote needs "is"; the choices are slow, unreachable, installing, gone`,
	`remote: {is: gone, for: 1s}`:           `f:6: a remote cluster that is gone does not come back; leave out "for"`,
	`patch: {}`:                             `f:6: the patch is empty, so it would change nothing`,
	`patch: [a]`:                            `f:6: patch must be a mapping, not a list`,
	`api-restart: 1`:                        `f:6: api-restart takes no value`,
	`api-outage: {for: 30}`:                 `f:6: for must be a positive duration with its unit, such as 30s, not "30"`,
	`api-outage: {for: 25h}`:                `f:6: for is longer than the limit of 24h`,
	`api-error: {code: 200}`:                `f:6: code 200 is not an error; it must be from 400 to 599`,
	`api-error: {resource: Pod}`:            `f:6: resource "Pod" must be a plural in lower case, such as statefulsets or pods/status`,
	`api-error: {verb: get, applied: true}`: `f:6: applied is for writes, so it never matches get`,
	`wait: 30`:                              `f:6: wait must be quiet, status, long, or a duration of up to 24h with its unit, such as 30s; not "30"`,
	`await: {member: 1}`:                    `f:6: await needs {member: N, is: STATE}, {remote: STATE}, {writes: N} or a CEL condition`,
	`await: {member: 1, is: redy}`:          `f:6: is: unknown value "redy"; did you mean "ready"?`,
	`await: !facts.a`:                       `f:6: await starts with "!", which YAML reads as a tag; put the value in quotes`,
	`expect: ! facts.a`:                     `f:6: expect starts with "!", which YAML reads as a tag; put the value in quotes`,
	`expect: !facts.a && facts.b`:           `f:6: not valid YAML: did not find expected alphabetic or numeric character; put the whole value in quotes`,
	`expect: facts.a ? true : false`:        `f:6: not valid YAML: mapping values are not allowed in this context; put the whole value in quotes`,
	`expect: "a" in facts`:                  `f:6: not valid YAML: did not find expected key; put the whole value in quotes`,
	`expect: members.all(m, m.redy)`:        `f:6: unknown field of a member "redy"; did you mean "ready"?`,
	"heal:\n    member: 1":                  `f:7: "member" is in the same step as "heal"; start a new one with "- ", or indent it further`,
	`create: 2`:                             `f:6: the resource exists already; use scale to change its size`,
	"delete: orphan\n  - scale: 1":          `f:7: scale needs the resource; put a create before it`,
	"delete: orphan\n  - create: 1":         `f:7: the deleted resource may still be there; put a settle before this create`,
	`settle: neighbour`:                     `f:6: there is no neighbour yet; put a create-neighbour before this`,
	`upgrade: previous`:                     `f:6: there is no previous version yet`,
	`upgrade: broken`:                       `f:6: the scenario ends on the broken version, so it can never settle; add "upgrade: previous"`,
}

func TestBadSteps(t *testing.T) {
	for step, want := range badSteps {
		if _, err := Parse("f", []byte(head+"steps:\n  - create: 3\n  - "+step+"\n")); fmt.Sprint(err) != want {
			t.Errorf("%s:\ngot  %v\nwant %s", step, err, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for file, want := range map[string]string{
		head + "compare: true\nsteps: [create: 1, upgrade: broken, upgrade: previous]": `f:4: there can be no undisturbed run to compare with: the broken version never settles`,
		"- create: 3":                 `f:1: the file must be a mapping, not a list`,
		"kind: Target":                `f:1: kind is "Target", but "Scenario" is needed here`,
		"apiVersion: seatrial.dev/v2": `f:1: apiVersion is "seatrial.dev/v2", but this release reads seatrial.dev/v1`,
		head:                          `f:1: the file needs "steps"`,
		head + "steps:":               `f:4: steps needs a value`,
		head + "steps: [settle]":      `f:4: the scenario never creates the resource; start with a step such as "create: 3"`,
		head + "steps: [create]":      `f:4: create needs a value`,
		head + "steps: [" + strings.Repeat("settle,", 1001) + "]": `f:4: 1001 steps are more than the limit of 1000`,
		"apiVersion: seatrial.dev/v1\nkind: Scenario\nname: ../x\nabot: y\nneeds: [scalein]\nsteps:\n- scale: 1\n- create: 1\n- wait: 1": `f:3: the name "../x" must be at most 100 ASCII letters, digits, dashes, dots and underscores, and start with a letter or digit
f:4: unknown key "abot"; did you mean "about"?
f:5: unknown feature "scalein"; did you mean "scale-in"?
f:7: scale needs the resource; put a create before it
f:9: wait must be quiet, status, long, or a duration of up to 24h with its unit, such as 30s; not "1"`,
	} {
		if _, err := Parse("f", []byte(file)); fmt.Sprint(err) != want {
			t.Errorf("%.100s:\ngot  %v\nwant %s", file, err, want)
		}
	}
}

func TestTheExampleInTheDocsLoads(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	s, err := Parse("the example", []byte(example))
	if err != nil {
		t.Fatal(err)
	}
	want := "[create: 3 settle hold: {member: 2, at: leaving} scale: 2 await: {member: 2, is: leaving} scale: 3]"
	if got := fmt.Sprint(s.Steps); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	for step := range badSteps {
		f.Add([]byte(head + "steps:\n  - create: 3\n  - " + step))
	}
	located := regexp.MustCompile(`^(f:[1-9]\d*: .+\n)+$`)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse("f", data)
		if err != nil {
			if !located.MatchString(err.Error() + "\n") {
				t.Fatalf("a problem has no place: %v", err)
			}
			return
		}
		if again, err := Parse("f", s.YAML()); err != nil || string(again.YAML()) != string(s.YAML()) {
			t.Fatalf("%s is not read back: %v", s.YAML(), err)
		}
	})
}

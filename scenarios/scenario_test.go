package scenarios

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

// awkward is text that YAML might take for something else.
var awkward = rapid.OneOf(
	rapid.StringN(1, 20, -1),
	rapid.SampledFrom([]string{"null", "~", "yes", "010", "1e3", "a: b", "! a", "#", " a ", "<<", "---", "2024-01-02",
		"\u0085", "\x7f", "\u2028", "\uFEFF"}),
)

// anyStep draws a step that is valid wherever the resource and its neighbour exist.
func anyStep(t *rapid.T) Step {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	text := awkward.Draw(t, "text")
	n := rapid.IntRange(0, maxMembers).Draw(t, "number")
	lasting := Lasting{For: time.Duration(rapid.Int64Range(0, int64(24*time.Hour)).Draw(t, "for"))}
	length := max(1, lasting.For)
	members := Members{Member: rapid.SampledFrom([]*int{nil, &n}).Draw(t, "member")}
	condition := pick("true", "!facts.a", "facts.a ? true : false", "facts.a ==\n"+strconv.Quote(text))
	patch, _ := json.Marshal(map[string]any{text: []any{text, n, nil, true, 0.5, map[string]any{}}})
	steps := []Step{
		{Scale: &Scale{To: n}}, {Scale: &Scale{Group: text, To: n}}, {Upgrade: "next"}, {Change: text}, {Patch: patch},
		{DeleteMemberObject: &members}, {DeleteChildren: &Children{Kind: text}},
		{DeleteMachine: pick("own", "namesake", "master", "worker")},
		{Settle: &Settle{Of: pick("", "neighbour")}}, {Expect: condition},
		{Wait: pick(WaitQuiet, WaitStatus, length.String())},
		{Await: &Await{Condition: condition}}, {Await: &Await{Member: &n, Is: pick("gone", "left")}},
		{Await: &Await{Remote: "called"}},
		{Await: &Await{Writes: n + 1}},
		{Hold: &Hold{Member: n, At: pick("pending", "leaving"), Lasting: lasting}},
		{NoRoom: &NoRoom{From: n, Lasting: lasting}},
		{CrashLoop: &MemberFault{"", n, lasting}}, {LoseNode: &MemberFault{text, n, lasting}},
		{Partition: &MemberFault{"", Primary, lasting}},
		{KillPod: &Member{text, n}},
		{MemberErrors: &MemberErrors{members, n, n, true, lasting}}, {APIOutage: &lasting}, {APIRestart: &struct{}{}},
		{
			APIError: &APIError{Verb: pick("", "write"), Resource: pick("", "pods/status", "null"), Cluster: pick("", "remote"),
				Code: 400 + n%200, After: n, Times: n, Applied: n%2 == 1, Lasting: lasting},
		},
		{WatchLag: &WatchLag{Resource: pick("", TheResource), By: length, Lasting: lasting}},
		{CrashOperator: &CrashOperator{AfterWrites: n, StaleFor: lasting.For}},
		{Pause: &Pause{"statefulset-controller", lasting}},
		{Remote: &Remote{pick("slow", "unreachable", "installing"), lasting}},
		{Remote: &Remote{Is: "gone"}}, {Heal: &members},
	}
	return rapid.SampledFrom(steps).Draw(t, "step")
}

func TestAnyScenarioSurvivesBeingWrittenAndRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := &Scenario{
			Name:  rapid.StringMatching(`null|1e3|[a-z0-9][-A-Z0-9_.]{0,20}`).Draw(t, "name"),
			About: rapid.OneOf(rapid.Just(""), awkward).Draw(t, "about"),
			Needs: rapid.SliceOf(rapid.SampledFrom(Features())).Draw(t, "needs"),
			Seed:  rapid.Int64Range(0, math.MaxInt32).Draw(t, "seed"),
			Steps: slices.Concat(
				[]Step{{Create: new(0)}, {CreateNeighbour: new(1)}},
				rapid.SliceOfN(rapid.Custom(anyStep), 10, 40).Draw(t, "steps"),
				[]Step{{Upgrade: "broken"}, {Upgrade: "previous"}, {Delete: "orphan"}},
			),
		}
		got, err := Parse("f", want.YAML())
		if err != nil {
			t.Fatalf("%v in\n%s", err, want.YAML())
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestStepsImplyFeatures(t *testing.T) {
	for step, want := range map[string]string{
		"scale: 4":                                    "",
		"scale: 2":                                    "scale-in",
		"upgrade: broken\n- upgrade: previous":        "rolling-update, rollback",
		"hold: {member: 0, at: leaving}":              "decommission",
		"await: {member: 0, is: left}":                "decommission",
		"delete-member-object":                        "member-objects",
		"api-error: {resource: member-objects}":       "member-objects",
		"watch-lag: {resource: the-machines, by: 1s}": "machines",
		"delete-children: {kind: Service}":            "repairs-children",
		"remote: slow":                                "remote-teardown",
		"api-error: {cluster: remote}":                "remote-teardown",
		"delete-machine: own":                         "self-protection",
	} {
		s, err := Parse("f", []byte(head+"steps:\n- create: 3\n- "+step))
		if err != nil {
			t.Fatal(err)
		}
		if got := Join(s.Features()); got != want {
			t.Errorf("%s: got %q, want %q", step, got, want)
		}
	}
}

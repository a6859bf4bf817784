package trial

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

func readyPod(set string, ordinal int) *corev1.Pod {
	name := fmt.Sprint(set, "-", ordinal)
	return &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Name: name, UID: types.UID(name), Labels: map[string]string{"app": "db", "hash": set, "pool": set},
			OwnerReferences: []metav1.OwnerReference{{Kind: "StatefulSet", Name: set, Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{Containers: []corev1.Container{{Image: set + ":1"}}},
		Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}

func resourceIn(phase string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Db", "status": map[string]any{"phase": phase},
	}}
}

// fussy plays an operator that refuses a flag, has a second pool, never shrinks, and is ready only once two calls
// have been answered, one after the other.
func fussy(d *scaffold.Draft, s *scenarios.Scenario) (Outcome, error) {
	if slices.Contains(d.Args, "--old=1") {
		return Outcome{Log: "flag provided but not defined: -old"}, nil
	}
	t := &trace.Trace{Header: trace.Header{Namespace: "run", Resource: trace.Resource{Kind: "Db", Plural: "dbs"}}}
	add := func(e trace.Event) {
		e.Actor = trace.ByOperator
		t.Events = append(t.Events, e)
	}
	add(trace.Event{Request: &trace.Request{Verb: "list", Resource: "dbs", Code: 200}})
	calls := []trace.Call{
		{Method: "GET", Path: "/v1/nodes/db-0?all", Port: 80, Undeclared: true},
		{Method: "exec", Path: "dbctl join db-1", Undeclared: true},
	}
	answered := len(slices.DeleteFunc(slices.Clone(d.Seen.Members.Calls), func(c scaffold.Call) bool { return !c.Answered }))
	for _, step := range s.Steps {
		add(trace.Event{Step: &trace.Step{Text: step.String()}})
		size := step.Traits().Size
		if size == nil {
			continue
		}
		for i := range *size {
			add(trace.Event{Change: &trace.Change{Object: readyPod("db-core", i)}})
		}
		add(trace.Event{Change: &trace.Change{Object: readyPod("db-edge", 0)}})
		phase := "Ready"
		if answered < len(calls) {
			phase = "Pending"
			add(trace.Event{Call: &calls[answered]})
		}
		add(trace.Event{Change: &trace.Change{Object: resourceIn(phase)}})
	}
	add(trace.Event{Step: &trace.Step{Text: "settle", Implied: true}})
	return Outcome{Trace: t}, nil
}

func TestADraftIsCorrectedStepByStep(t *testing.T) {
	const core, edge = "spec.pools[name=core].count", "spec.pools[name=edge].count"
	g, draft := NewWithT(t), &scaffold.Draft{
		Process: scaffold.Process{Args: []string{"--old=1", "--new"}},
		Sample:  scaffold.Sample{Replicas: core, Pools: []string{edge}, Sizes: map[string]int{core: 1, edge: 1}},
	}
	g.Expect(Correct(draft, fussy, func(string) {})).To(Succeed())
	g.Expect(*draft).To(And(
		HaveField("Args", []string{"--new"}),
		HaveField("InCluster", BeEmpty()),
		HaveField("Ready.Clauses", []string{`resource.status.phase == "Ready"`}),
		HaveField("Seen.Members.Calls", []scaffold.Call{
			{Method: "GET", Path: "/v1/nodes/*", Port: 80, Answered: true, Reply: emptyObject},
			{Method: "exec", Path: "dbctl join", Answered: true},
		}),
		HaveField("Seen.Groups", []contract.Group{
			{Name: "main", Replicas: core}, {Name: "db-edge", Replicas: edge, Selector: map[string]string{"pool": "db-edge"}},
		}),
		HaveField("Seen.Features", BeEmpty()),
		HaveField("Missing", ContainElement(HavePrefix("a smaller size removed no member"))),
	))
}

func TestWhatMeansReady(t *testing.T) {
	at := func(status string, size int) (r rest) {
		text := `{"metadata": {"generation": SIZE}, "status": ` + status + "}"
		NewWithT(t).Expect(json.Unmarshal([]byte(strings.ReplaceAll(text, "SIZE", fmt.Sprint(size))), &r.resource)).
			To(Succeed())
		return r
	}
	for status, want := range map[string][]string{
		`{"readyNodes": SIZE, "conditions": [{"type": "Ready", "status": "True", "observedGeneration": SIZE},
			{"type": "BackupReady", "status": "True"}]}`: scaffold.ConditionClauses([]string{"Ready"}, true),
		`{"conditions": [{"type": "Healthy", "status": "True"}]}`: scaffold.ConditionClauses([]string{"Healthy"}, false),
		`{"conditions": [{"type": "Healthy", "status": "False"},
			{"type": "Ready", "status": "True"}]}`: scaffold.ConditionClauses([]string{"Ready"}, false),
		`{"phase": "RUNNING", "availableNodes": SIZE}`: {
			`resource.status.phase == "RUNNING"`, scaffold.CountClause("availableNodes"),
		},
		`{"ready": true, "readyNodes": SIZE}`:    {"resource.status.ready == true"},
		`{"nodes": SIZE, "backupState": "None"}`: nil,
	} {
		NewWithT(t).Expect(readyClauses(at(status, small), at(status, large), false)).To(Equal(want), status)
	}
}

func TestNextVersion(t *testing.T) {
	for current, want := range map[string]string{
		"broker:1": "broker:2", "4.1.9": "4.1.10", "host:5000/db:v0.28.0-alpine3@sha256:0": "host:5000/db:v0.28.1-alpine3",
		"host:5000/db": "host:5000/db:next", "db:latest": "db:latest-next",
	} {
		NewWithT(t).Expect(nextVersion(current)).To(Equal(want))
	}
}

func TestARefusalIsToldFromWorkInProgress(t *testing.T) {
	status := func(first, second string) map[string]any {
		return map[string]any{"conditions": []any{
			map[string]any{"type": "Available", "reason": first}, map[string]any{"type": "Reconciled", "reason": second},
		}}
	}
	g, before := NewWithT(t), status("Up", "Done")
	g.Expect(refusalIn(before, status("Draining", "Waiting"))).To(BeEmpty())
	g.Expect(refusalIn(before, status("TooMany", "UnsupportedOperation"))).
		To(Equal(`resource.status.conditions.exists(c, c.type == "Reconciled" && c.reason == "UnsupportedOperation")`))
}

func TestAStatusThatNeverSaysReadyKeepsTheGuess(t *testing.T) {
	guess := scaffold.Readiness{Clauses: []string{`resource.status.phase == "Ready"`}}
	stuck := rest{resource: map[string]any{"status": map[string]any{"phase": "ResourcesCreated"}}}
	trial := &trial{draft: &scaffold.Draft{Ready: guess}, growth: &sight{rests: []rest{stuck, stuck}}}
	trial.findReady()
	NewWithT(t).Expect(trial.draft.Ready).To(Equal(guess))
}

func TestALogsErrorIsShownWithoutItsOtherFields(t *testing.T) {
	NewWithT(t).Expect(lastErrors(`{"level":"error","controller":"db","error":"no such file","stack":"main"}` +
		"\npanic: boom")).To(Equal([]string{"no such file", "panic: boom"}))
}

package trial

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// inTwoParts plays an operator with a store, which the size counts, and a query server. Each has its own version.
func inTwoParts(d *scaffold.Draft, s *scenarios.Scenario) (Outcome, error) {
	t := &trace.Trace{Header: trace.Header{Namespace: "run", Resource: trace.Resource{Kind: "Db", Plural: "dbs"}}}
	add := func(e trace.Event) {
		e.Actor = trace.ByOperator
		t.Events = append(t.Events, e)
	}
	add(trace.Event{Request: &trace.Request{Verb: "list", Resource: "dbs", Code: 200}})
	for _, step := range s.Steps {
		add(trace.Event{Step: &trace.Step{Text: step.String()}})
		if size := step.Traits().Size; size != nil {
			for i := range *size {
				add(trace.Event{Change: &trace.Change{Object: readyPod("store", i)}})
			}
			add(trace.Event{Change: &trace.Change{Object: readyPod("query", 0)}})
			add(trace.Event{Change: &trace.Change{Object: resourceIn("Ready")}})
		} else if step.Upgrade != "" {
			old := readyPod(map[string]string{"spec.query.image": "query", "spec.store.image": "store"}[d.Seen.Upgrade.Path], 0)
			next := old.DeepCopy()
			next.UID += "-next"
			add(trace.Event{Change: &trace.Change{Type: watch.Deleted, Object: old}})
			add(trace.Event{Change: &trace.Change{Object: next}})
		}
	}
	add(trace.Event{Step: &trace.Step{Text: "settle", Implied: true}})
	return Outcome{Trace: t}, nil
}

// behindCoordinator plays an operator that makes its store only once a Deployment's pod has answered a call.
func behindCoordinator(d *scaffold.Draft, s *scenarios.Scenario) (Outcome, error) {
	o, err := inTwoParts(d, s)
	isMember := slices.ContainsFunc(d.Seen.Groups, func(g contract.Group) bool { return g.Name == "query" })
	answered := isMember && len(d.Seen.Members.Calls) > 0
	o.Trace.Events = slices.DeleteFunc(o.Trace.Events, func(e trace.Event) bool {
		return !answered && e.Change != nil && e.Change.Object.GetLabels()["pool"] == "store"
	})
	o.Trace.Events = append(o.Trace.Events, trace.Event{Call: &trace.Call{
		Pod: "query-0", Method: "POST", Path: "/start", Port: 80, NoBackend: !isMember, Undeclared: !answered,
	}})
	return o, err
}

func TestPodsThatAreCalledBecomeMembers(t *testing.T) {
	g, draft := NewWithT(t), &scaffold.Draft{Sample: scaffold.Sample{Replicas: "spec.store.replicas"}}
	g.Expect(Correct(draft, behindCoordinator, func(string) {})).To(Succeed())
	g.Expect(draft.Seen).To(And(
		HaveField("Groups", HaveExactElements(HaveField("Replicas", "spec.store.replicas"), HaveField("Name", "query"))),
		HaveField("Members.Calls", HaveExactElements(HaveField("Answered", true))),
	))
}

func TestSeparateProgramsHaveTheirOwnBudgetsAndVersions(t *testing.T) {
	g, draft := NewWithT(t), &scaffold.Draft{Sample: scaffold.Sample{
		Replicas: "spec.store.replicas", Versions: []string{"spec.query.image", "spec.store.image"},
	}}
	g.Expect(Correct(draft, inTwoParts, func(string) {})).To(Succeed())
	g.Expect(draft.Seen).To(And(
		HaveField("Groups", And(HaveLen(2), HaveEach(HaveField("Budget", HaveValue(Equal(1)))))),
		HaveField("Budget", 2), HaveField("Upgrade.Path", "spec.store.image"),
	))
}

package trial

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// refused is what a sizing gives for a size that a webhook turns down.
const refused = -1

// sizing plays an operator whose one workload goes from the pods that it has to those that resize gives.
func sizing(workload string, resize func(has, wanted int) int) Player {
	return func(_ *scaffold.Draft, s *scenarios.Scenario) (o Outcome, _ error) {
		o.Trace = &trace.Trace{Header: trace.Header{Namespace: "run", Resource: trace.Resource{Kind: "Db", Plural: "dbs"}}}
		add := func(e trace.Event) {
			e.Actor = trace.ByOperator
			o.Trace.Events = append(o.Trace.Events, e)
		}
		add(trace.Event{Request: &trace.Request{Verb: "list", Resource: "dbs", Code: 200}})
		has := 0
		for _, step := range s.Steps {
			add(trace.Event{Step: &trace.Step{Text: step.String()}})
			wanted := step.Traits().Size
			if wanted == nil {
				continue
			}
			next := resize(has, *wanted)
			if next == refused {
				o.Run.Error.Code = reports.StepRefused
				return o, nil
			}
			add(trace.Event{Change: &trace.Change{Object: resourceIn("Ready")}})
			for i := range max(has, next) {
				change := &trace.Change{Object: readyPod("db", i)}
				if change.Object.GetOwnerReferences()[0].Kind = workload; i >= next {
					change.Type = watch.Deleted
				}
				add(trace.Event{Change: change})
			}
			has = next
		}
		add(trace.Event{Step: &trace.Step{Text: "settle", Implied: true}})
		return o, nil
	}
}

func TestSizesThatAreDeclined(t *testing.T) {
	// only has a webhook refuse the sizes that fail a test.
	only := func(allowed func(int) bool) func(_, wanted int) int {
		return func(_, wanted int) int {
			if !allowed(wanted) {
				return refused
			}
			return wanted
		}
	}
	for _, c := range []struct {
		name    string
		resize  func(has, wanted int) int
		minSize int
		sizes   []int
	}{
		{name: "none", resize: only(func(int) bool { return true })},
		{name: "zero is refused", resize: only(func(n int) bool { return n > 0 }), minSize: 1},
		{name: "below two", resize: only(func(n int) bool { return n >= 2 }), minSize: 2},
		{name: "below three", resize: only(func(n int) bool { return n >= 3 }), minSize: 3},
		{name: "even ones", resize: only(func(n int) bool { return n%2 == 1 }), sizes: []int{1, 3, 5, 7}},
		{name: "even ones, and one", resize: only(func(n int) bool { return n%2 == 1 && n > 1 }), sizes: []int{3, 5, 7}},
		{name: "zero is ignored", resize: func(has, wanted int) int { return cmp.Or(wanted, has) }, minSize: 1},
		{name: "getting stuck on the way to zero is a bug", resize: func(_, wanted int) int { return max(wanted, 1) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			g, draft := NewWithT(t), &scaffold.Draft{}
			g.Expect(Correct(draft, sizing("StatefulSet", c.resize), func(string) {})).To(Succeed())
			g.Expect(draft.Seen).To(And(HaveField("Features", ContainElement("scale-in")),
				HaveField("MinSize", c.minSize), HaveField("Sizes", Equal(c.sizes))))
		})
	}
}

func TestADeploymentWithNoClaimsGetsASelector(t *testing.T) {
	g, draft := NewWithT(t), &scaffold.Draft{Sample: scaffold.Sample{Replicas: "spec.size"}}
	g.Expect(Correct(draft, sizing("ReplicaSet", func(_, wanted int) int { return wanted }), func(string) {})).To(Succeed())
	g.Expect(draft.Seen.Groups).To(Equal([]contract.Group{
		{Name: "main", Replicas: "spec.size", Selector: map[string]string{"app": "db"}, Stateless: true},
	}))
}

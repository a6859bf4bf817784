package invariants

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// Within one step of a scenario, no correct operator causes this many of the same event.
// Each member raises the last two.
const (
	maxRecreations  = 20
	maxWrites       = 20
	writesPerMember = 5
	maxRequests     = 1000
	readsPerMember  = 100
)

// counter counts events by what they have in common, and knows the commonest.
type counter struct {
	counts map[string]int
	top    string
	// last is the newest event of the commonest sort.
	last *trace.Event
}

func (t *counter) add(key string, e Event) {
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	if t.counts[key]++; t.counts[key] >= t.counts[t.top] {
		t.top, t.last = key, e.Event
	}
}

func (t *counter) most() int { return t.counts[t.top] }

// loops counts what has recurred since the present step began.
type loops struct {
	pods, writes, requests counter
	// drives counts the operator's own deletes of pods and changes of their template.
	drives int
}

func (r *loops) observe(s *model.State, e Event) {
	switch {
	case e.Step != nil:
		*r = loops{}
	case e.Creates():
		if pod, ok := e.Change.Object.(*corev1.Pod); ok && s.Members.InPod(pod.Name) != nil {
			r.pods.add(pod.Name, e)
		}
	case e.isOperatorChange():
		if _, isPod := e.Change.Object.(*corev1.Pod); isPod && e.Deletes() || e.ChangesTemplate() {
			r.drives++
		}
	case e.Call != nil && !e.Call.Injected:
		r.requests.add(e.Call.Method+" to "+e.Call.Pod, e)
	case e.Request != nil && e.Actor == trace.ByOperator && !e.Request.Injected:
		r.requests.add(e.Request.Verb+" "+e.Request.Resource, e)
		if e.Request.Writes() && e.Request.Name != "" && !e.Request.IsHousekeeping() {
			r.writes.add(e.Request.Subject(), e)
		}
	}
}

// loop names the loop behind a flood; nil if the run was only large.
func (r *loops) loop(s *model.State) *Violation {
	members := s.Period.MaxSize
	switch {
	case r.pods.most() >= maxRecreations && r.drives < r.pods.most()/2:
		set := s.Members.InPod(r.pods.top).Set()
		return blame(set.Rollout, "controller-loop",
			"After this write to StatefulSet %s, its controller deleted and created %s %d times, and did not stop.",
			set.Name, r.pods.top, r.pods.most())
	case r.writes.most() >= maxWrites+writesPerMember*members:
		return blame(r.writes.last, "keeps-writing", "The operator keeps writing: %d times to %s in one step, in a hot loop.",
			r.writes.most(), r.writes.top)
	case r.requests.most() >= maxRequests+readsPerMember*members:
		return blame(r.requests.last, "hot-loop", "The operator is in a hot loop: it sent %q %d times in one step.",
			r.requests.top, r.requests.most())
	}
	return nil
}

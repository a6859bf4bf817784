package invariants

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// Within one step of a scenario, no correct operator causes this many of the same event. Each member raises the last two.
const (
	maxRecreations  = 20
	maxWrites       = 20
	writesPerMember = 5
	maxRequests     = 1000
	readsPerMember  = 100
)

// tally counts events by what they have in common, and knows the commonest.
type tally struct {
	counts map[string]int
	top    string
	// last is the newest event of the commonest sort.
	last *trace.Event
}

func (t *tally) add(key string, e *trace.Event) {
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	if t.counts[key]++; t.counts[key] >= t.counts[t.top] {
		t.top, t.last = key, e
	}
}

func (t *tally) most() int { return t.counts[t.top] }

// loops counts what has recurred since the present step began.
type loops struct {
	pods, writes, requests tally
	// drives counts the operator's own deletes of pods and changes of their template.
	drives int
}

func (r *loops) observe(w *model.World, e *trace.Event) {
	switch {
	case e.Step != nil:
		*r = loops{}
	case model.Creates(e):
		if pod, ok := e.Change.Object.(*corev1.Pod); ok && w.MemberIn(pod.Name) != nil {
			r.pods.add(pod.Name, e)
		}
	case operatorChange(e):
		if _, isPod := e.Change.Object.(*corev1.Pod); isPod && w.Deletes(e) || w.ChangesTemplate(e) {
			r.drives++
		}
	case e.Call != nil && !e.Call.Injected:
		r.requests.add(e.Call.Method+" to "+e.Call.Pod, e)
	case e.Request != nil && e.Actor == trace.ByOperator && !e.Request.Injected:
		r.requests.add(e.Request.Verb+" "+e.Request.Resource, e)
		if e.Request.Writes() && e.Request.Name != "" && !e.Request.IsHousekeeping() {
			r.writes.add(model.Subject(e.Request), e)
		}
	}
}

// loop names the loop behind a flood; nil if the run was only large.
func (r *loops) loop(w *model.World) *Breach {
	members := w.MostWanted()
	switch {
	case r.pods.most() >= maxRecreations && r.drives < r.pods.most()/2:
		set := w.MemberIn(r.pods.top).Set()
		return blame(set.Rollout, "After this write to StatefulSet %s, its controller deleted and created %s %d times, and did not stop.",
			set.Name, r.pods.top, r.pods.most())
	case r.writes.most() >= maxWrites+writesPerMember*members:
		return blame(r.writes.last, "The operator keeps writing: %d times to %s in one step, in a hot loop.", r.writes.most(), r.writes.top)
	case r.requests.most() >= maxRequests+readsPerMember*members:
		return blame(r.requests.last, "The operator is in a hot loop: it sent %q %d times in one step.", r.requests.top, r.requests.most())
	}
	return nil
}

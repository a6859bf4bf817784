package invariants

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// edits follows the fields that a scenario sets. Nobody knows what such a field means: its value may be invalid, it may
// pause the operator, or the operator may turn the change down. A fresh creation of the spec tells most of that.
type edits struct {
	warnings
	// steps counts those so far, and step is the present one.
	steps int
	step  *trace.Step
	// pending is the text of the last edit since the cluster settled; empty if there is none.
	pending string
	// bad is the present spec if a creation of it fails. strayed is the last such spec since the cluster settled.
	bad, strayed *badSpec
	// Since that edit, answered says that the operator has written its status or a Warning Event, and rolled that it has
	// changed a pod template.
	answered, rolled bool
}

// badSpec is a spec with which a fresh creation does not settle.
type badSpec struct {
	edit, failure string
	// sized says that the creation gets its members, so that the target still describes the cluster.
	sized bool
}

func (b *badSpec) String() string {
	return fmt.Sprintf("The spec may be invalid after %.200s, since a fresh creation fails too: %s.", b.edit, b.failure)
}

func (d *edits) observe(s *model.State, e Event) {
	editing := d.step != nil && d.step.Edits && e.Actor == trace.ByScenario
	switch {
	case e.Step != nil:
		d.steps, d.step = d.steps+1, e.Step
	case e.Settles():
		d.pending, d.strayed = "", d.bad
	case editing && e.Request != nil && e.Request.Code >= http.StatusBadRequest:
		d.add(RefusedChange, "The API server refused %.200s: %.300s", d.step.Text, e.Request.Message)
	case d.step != nil && e.Actor == trace.ByScenario && e.Request != nil && e.Request.Verb == "patch" &&
		e.Request.Code >= http.StatusBadRequest:
		d.add(RefusedChange, "%.200s had to wait for the change under way, because the API server refused it: %.300s",
			d.step.Text, e.Request.Message)
	case e.Change == nil || e.Cluster != trace.Main:
	case s.Resource.Is(e.Change.Object) && e.Creates():
		d.pending, d.bad, d.strayed = "", nil, nil
	case s.Resource.Is(e.Change.Object) && editing:
		d.accept(s)
	case d.pending != "":
		d.answered = d.answered || complains(e) || e.isOperatorChange() && s.Resource.Is(e.Change.Object) && changesStatus(e)
		d.rolled = d.rolled || e.isOperatorChange() && e.ChangesTemplate()
	}
}

func (d *edits) accept(s *model.State) {
	d.pending, d.answered, d.rolled = d.step.Text, false, false
	d.bad = &badSpec{edit: d.pending, failure: "it was not tried"}
	for _, c := range s.Header.Creations {
		if c.Step == d.steps-1 {
			d.bad.failure, d.bad.sized = c.Failure, c.Sized
		}
	}
	if d.bad.failure == "" {
		d.bad = nil
	} else if d.strayed == nil || d.strayed.sized {
		d.strayed = d.bad
	}
}

// excuse says why the operator is not to blame if the event is a settle that fails; empty if it is.
func (d *edits) excuse(s *model.State, e model.Transition) string {
	baseline := s.Header.Undisturbed
	switch {
	case !e.GivesUp(model.Settle) || d.pending == "" && d.bad == nil:
		return ""
	case baseline != nil && baseline.Failure == "", churns(s, restless(s, Event{Transition: e})):
		// The same changes settle without faults, or the operator is in a loop that no spec excuses.
		return ""
	case d.bad != nil:
		return d.bad.String()
	case d.strayed != nil && !s.Contract.Has(scenarios.Rollback):
		return d.strayed.String() + " Only rollback promises a way back."
	case d.answered && !d.rolled:
		return fmt.Sprintf("The operator may have turned down %.200s: it changed no pod template, and reported on it.",
			d.pending)
	case s.Members.Find(hasNoNode) != nil:
		return fmt.Sprintf("A member has no node after %.200s, which may not suit its volume.", d.pending)
	}
	return ""
}

// undermines says why a violation proves nothing; empty if it stands, or is nil.
// A field may stop the cluster, or give it another size, and the target then no longer describes it.
// A wait that fails has its own excuses.
func (d *edits) undermines(s *model.State, e Event, invariant string, v *Violation) string {
	if v == nil || d.strayed == nil || d.strayed.sized || invariant == NoCrash.Name ||
		e.Outcome != nil && !e.Outcome.Met ||
		invariant == GoesQuiet.Name && churns(s, v) {
		return ""
	}
	return d.strayed.String()
}

// churns reports whether a violation is of an operator that goes on changing a child, and is not just retrying.
func churns(s *model.State, v *Violation) bool {
	if v == nil || v.Write == nil || v.Write.Request == nil {
		return false
	}
	r := v.Write.Request
	changes := s.Writes.Work.To(r)
	return r.Code == http.StatusOK && r.Subresource == "" && (r.Verb == "update" || r.Verb == "patch") &&
		r.Resource != s.Header.Resource.Plural && len(changes) > 1 && changes[len(changes)-1] == v.Write.At
}

func hasNoNode(m *model.Member) bool {
	return m.Pod() != nil && slices.ContainsFunc(m.Pod().Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}

// complains reports whether a change is a Warning Event of the operator's.
func complains(e Event) bool {
	switch event := e.Change.Object.(type) {
	case *corev1.Event:
		return e.isOperatorChange() && event.Type == corev1.EventTypeWarning
	case *eventsv1.Event:
		return e.isOperatorChange() && event.Type == corev1.EventTypeWarning
	}
	return false
}

func changesStatus(e Event) bool {
	if e.Before() == nil {
		return false
	}
	before, _ := kube.Fields(e.Before()) // both came from JSON
	after, _ := kube.Fields(e.Change.Object)
	return !reflect.DeepEqual(before["status"], after["status"])
}

// Package plan decides what the reference operator does next. It does no I/O.
package plan

import (
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/seatrial/seatrial/reference/api"
)

// batch bounds the actions of one plan, so that the last does not act on a spec that has since changed.
const batch = 16

// Verb is what an Action does to its object.
type Verb int

// Each write is refused if the object has changed since it was read.
const (
	Create Verb = iota
	Update
	Delete
	// Orphan deletes the object and leaves its dependents.
	Orphan
	// ProvisionRemote and CleanRemote act on the remote cluster of a Database.
	ProvisionRemote
	CleanRemote
)

// Action is one thing to do.
type Action struct {
	Verb   Verb
	Object client.Object
	// Final says that the action rests only on facts that cannot change back, so a stale view cannot make it wrong.
	Final bool
}

// Plan is what to do for one Database, in order, and what to say of it.
type Plan struct {
	Actions []Action
	Status  api.DatabaseStatus
	// PollAfter is set while something that cannot be watched is awaited.
	PollAfter time.Duration
}

type planner struct {
	*State
	Plan
	decide *Decisions
}

// For returns the plan for a Database in that state.
func For(s *State, decide *Decisions) Plan {
	p := &planner{State: s, decide: decide}
	p.Status = api.DatabaseStatus{
		ObservedGeneration: s.DB.Generation,
		Departed:           s.DB.Status.Departed,
		Remote:             s.DB.Status.Remote,
	}
	deleting := s.DB.DeletionTimestamp != nil
	if !deleting && !controllerutil.ContainsFinalizer(s.DB, api.Finalizer) {
		db := s.DB.DeepCopy()
		controllerutil.AddFinalizer(db, api.Finalizer)
		return Plan{Actions: []Action{{Verb: Update, Object: db, Final: true}}, Status: s.DB.Status}
	}
	if decide.KeepsChildren(s.DB) {
		p.maintain()
	}
	switch {
	case deleting:
		p.Status.Phase = api.Deleting
		p.tearDown()
	case decide.IsReady(s, p.Status.WaitingFor):
		p.Status.Phase = api.Ready
	default:
		p.Status.Phase = api.Working
	}
	p.Actions = p.Actions[:min(len(p.Actions), batch)]
	return p.Plan
}

func (p *planner) maintain() {
	if p.Stranger != "" {
		p.waitFor("%s, which is not this database's, to go", p.Stranger)
		return
	}
	if p.Service == nil {
		p.do(Create, service(p.DB))
	}
	p.config()
	p.budget()
	p.members()
	p.machines()
	p.infrastructure()
}

func (p *planner) do(verb Verb, object client.Object) {
	p.Actions = append(p.Actions, Action{Verb: verb, Object: object})
}

// waitFor keeps the first reason, which is the most pressing.
func (p *planner) waitFor(format string, args ...any) {
	if p.Status.WaitingFor == "" {
		p.Status.WaitingFor = fmt.Sprintf(format, args...)
	}
}

func (v Verb) String() string {
	return [...]string{"Create", "Update", "Delete", "Orphan", "ProvisionRemote", "CleanRemote"}[v]
}

// Package model replays a trace into what it says of the cluster. The runner
// waits on it as the run goes, and the invariants read it afterwards.
package model

import (
	"encoding/json"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// The kinds of trace.Outcome.
const (
	Settle    = "settle"
	Neighbour = "neighbour"
	Await     = "await"
	Expect    = "expect"
	Flood     = "flood"
)

// World is the state after some events. It tolerates changes that arrive out
// of order across kinds, but only an ordered trace tells it who caused what.
type World struct {
	Header trace.Header
	target.Promises
	Now time.Duration
	// Err is the first expression of the target's that could not be evaluated.
	Err error

	Main, Remote kube.Cache
	// Sight is what the operator had the chance to know.
	Sight Sight
	// Attempts are the operator's writes since the last settle, or the last input after it.
	// Writes leaves out those that only recur and change nothing.
	Attempts, Writes Writes

	resource  resourceState
	owned     map[types.UID]types.UID
	sets      map[string]*Set
	members   map[string]*Member
	lives     map[string]*Life
	booted    map[types.UID]bool
	faults    map[int]*Fault
	since     sinceSettle
	unserved  unserved
	beats     heartbeats
	effects   effects
	revival   *trace.Event
	foreign   map[types.UID]bool
	everOwned map[kube.Ref]bool
	births    map[types.UID]*trace.Event
	// deletedBy holds, for each object whose delete was accepted, the change at the root of that.
	deletedBy map[types.UID]*trace.Event

	// ending says that the scenario's own steps are over, and cutShort that a wait which failed dropped some.
	ending, cutShort bool
	// resizing says that the present step asks for a size.
	resizing bool

	changedAt   time.Duration
	machineKind schema.GroupVersionKind
	// untrueSince is when the resource began to say ready of members that are not; nil while it does not.
	untrueSince *time.Duration
}

// sinceSettle is what is remembered only until the cluster next settles.
type sinceSettle struct {
	// settled says that there has been a settle, and input that the scenario has done something since.
	settled, input bool
	// specChanged says that the operator has been given a reason to restart members.
	specChanged bool
	upgraded    bool
	mostWanted  int
	// version and revisions are those of the last settle.
	version   any
	revisions map[string]string
	// outgrown holds the size of each claim at the time that the scenario asked for more.
	outgrown map[types.UID]int64
	// released holds the claims and objects of removed members whose ordinals are in use again.
	released map[types.UID]bool
	// deleted holds the children that the scenario deleted.
	deleted []kube.Object
	// failures are the operator's requests and calls that have not succeeded since they failed.
	failures []failure
}

// New returns the world before the first event.
func New(header trace.Header) (*World, error) {
	w := &World{
		Header: header, owned: map[types.UID]types.UID{}, sets: map[string]*Set{}, members: map[string]*Member{},
		lives: map[string]*Life{}, booted: map[types.UID]bool{}, faults: map[int]*Fault{},
		foreign: map[types.UID]bool{}, everOwned: map[kube.Ref]bool{}, births: map[types.UID]*trace.Event{},
		deletedBy: map[types.UID]*trace.Event{},
	}
	if err := json.Unmarshal(header.Promises, &w.Promises); err != nil {
		return nil, fmt.Errorf("the promises in the trace's header: %w", err)
	}
	if header.Format == 1 {
		// The release that wrote format 1 held an operator to every timeout, and waited no longer.
		w.Timeouts.Promised = []string{target.SettleTimeout, target.QuietTimeout, target.StatusTimeout}
	}
	if header.Patient {
		w.Timeouts.Quiet = max(w.Timeouts.Quiet, target.PatientQuiet)
	}
	w.Sight = Sight{resource: header.Resource.Plural, timeouts: w.Timeouts, broken: map[string]int{}}
	return w, nil
}

// Apply moves the world on by one event, which it may keep.
func (w *World) Apply(e *trace.Event) {
	w.Now = max(w.Now, e.At)
	if e.Change != nil && e.Change.Type == watch.Added {
		w.births[e.Change.Object.GetUID()] = e
	}
	w.effects.observe(e)
	w.trackUnserved(e)
	w.trackFailures(e)
	w.trackHeartbeats(e)
	w.trackRevival(e)
	w.Sight.trackBackoff(e)
	if m := w.AsksToLeave(e); m != nil && m.Removal == nil {
		m.Removal = e
		if m.Life != nil {
			m.Life.dismissal = e
		}
	}
	switch {
	case e.Change != nil && e.Cluster == trace.Main:
		w.changedAt = e.At
		w.applyChange(e)
		w.trackUntruth()
	case e.Change != nil && e.Cluster == trace.Remote:
		w.Remote.Apply(kube.Change{Type: e.Change.Type, Object: e.Change.Object})
	case e.Request != nil && e.Actor == trace.ByOperator:
		w.Sight.request(e)
		if w.isAttempt(e) {
			w.Attempts.add(e, w.Timeouts.Quiet)
		}
		if w.IsWork(e) {
			w.Writes.add(e, w.Timeouts.Quiet)
		}
	case e.Request != nil:
		w.input()
		w.applyScenarioWrite(e)
		if e.Cluster == trace.Remote && e.Request.Verb == "create" {
			w.foreign[e.Request.UID] = true
		}
	case e.Process != nil:
		w.Sight.process(e)
	case e.Member != nil:
		w.applyMember(e)
	case e.Fault != nil:
		w.applyFault(e)
	case e.Step != nil:
		w.ending, w.resizing = e.Step.Implied, e.Step.Resizes
		w.applyStep(e.Step)
	case e.Outcome != nil && !e.Outcome.Met:
		w.cutShort = true
	case e.Outcome != nil && e.Outcome.Of == Settle:
		w.settle()
	}
}

func (w *World) applyChange(e *trace.Event) {
	obj := e.Change.Object
	// These read the state before the change.
	if pod, ok := obj.(*corev1.Pod); ok {
		w.applyPod(e, pod)
	}
	before := w.Before(e)
	if w.Deletes(e) {
		w.deletedBy[obj.GetUID()] = w.DeletedBy(e)
		if e.Actor == trace.ByScenario {
			w.NoteDeleted(obj)
		}
	}

	w.Main.Apply(kube.Change{Type: e.Change.Type, Object: obj})
	if w.IsResource(obj) {
		w.applyResource(e, before)
	}
	if w.Owns(obj) && w.Deletion() == nil {
		w.everOwned[kube.RefOf(obj)] = true
	}
	switch obj := obj.(type) {
	case *appsv1.StatefulSet:
		w.applySet(e, obj, before)
	case *corev1.Pod, *corev1.PersistentVolumeClaim:
	default:
		w.adoptSets(e)
	}
}

func (w *World) input() {
	w.since.input = true
	w.Attempts, w.Writes = Writes{}, Writes{}
}

func (w *World) settle() {
	w.since = sinceSettle{settled: true, mostWanted: w.Wanted(), version: w.version(), revisions: map[string]string{}}
	w.Attempts, w.Writes = Writes{}, Writes{}
	w.Sight.settle(w.Now)
	w.unserved = unserved{spare: append(w.unserved.spare, w.unserved.asked...)}
	for _, set := range w.sets {
		if set.Object != nil {
			w.since.revisions[set.Name] = set.Object.Status.UpdateRevision
		}
	}
	for _, m := range w.members {
		if m.InRange() {
			m.Removal = nil
		} else if m.Life != nil {
			m.Life.Overdue = m.Life.Overdue || w.Volumes.Scaled == target.Delete
		}
	}
}

// HasSettled reports whether the present resource has ever settled.
func (w *World) HasSettled() bool { return w.since.settled }

// Completes reports whether an event is the end of a run in which every step was played, and the cluster settled.
func (w *World) Completes(e *trace.Event) bool {
	return w.ending && !w.cutShort && e.Outcome != nil && e.Outcome.Of == Settle && e.Outcome.Met
}

// AtRest reports whether the cluster has settled, and nothing has been done to it since.
func (w *World) AtRest() bool { return w.since.settled && !w.since.input }

// SpecChanged reports whether the operator has had a reason to restart members since the last settle.
func (w *World) SpecChanged() bool { return w.since.specChanged }

// MostWanted is the largest size asked for since the last settle.
func (w *World) MostWanted() int { return w.since.mostWanted }

func (w *World) holds(holds bool, err error) bool {
	if w.Err == nil {
		w.Err = err
	}
	return holds
}

// IdleFor is how long no object has changed, at a time.
func (w *World) IdleFor(now time.Duration) time.Duration { return now - w.changedAt }

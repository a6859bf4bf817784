// Package model replays a trace into facts about the cluster. It reaches no verdict and words no failure.
//
// The runner applies events as they come, to know what to wait for. Changes then have no author, and may be out of
// order across kinds. The invariants read the same facts from the finished trace, which has both order and authors.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// State is what is known after some events.
type State struct {
	Header   trace.Header
	Contract contract.Contract
	// ReadyIsOperators says that the target's ready reads what the operator says.
	ReadyIsOperators bool
	Now              time.Duration
	// Err is the first expression of the target's that could not be evaluated.
	Err error

	Objects    Objects
	Resource   Resource
	Members    Members
	Faults     Faults
	Writes     Writes
	Visibility Visibility
	Period     Period

	Replication Replication

	// ofNeighbour says that Resource is a scenario's second resource.
	ofNeighbour bool
}

// Period is what is remembered only until the cluster next settles.
type Period struct {
	// Settled says that the present resource has settled before, and Disturbed that the scenario has acted since.
	Settled, Disturbed bool
	// SpecChanged says that the operator has been given a reason to restart members.
	SpecChanged bool
	// Upgraded says that the spec has had another version than Version.
	Upgraded bool
	// Reconfigured says that the scenario has changed more than sizes.
	Reconfigured bool
	// MemberWentDown says that a member in service has become unavailable.
	MemberWentDown bool
	// MaxSize is the sum of the largest sizes that the groups have been asked for.
	MaxSize int
	// Version and Revisions, by StatefulSet, are those of the last settle.
	Version   any
	Revisions map[string]string
	// Outgrown holds the size of each claim at the time when the scenario asked for more.
	Outgrown map[types.UID]int64
	// Deleted holds the children that the scenario deleted.
	Deleted []kube.Object
	// Released holds the pods, claims and objects of removed members whose places are in use again.
	Released sets.Set[types.UID]
}

// AtRest reports whether the cluster has settled, and nothing has been done to it since.
func (p *Period) AtRest() bool { return p.Settled && !p.Disturbed }

// New returns the state before the first event.
func New(header trace.Header) (*State, error) {
	s := &State{Header: header, Period: Period{Released: sets.New[types.UID]()}}
	if err := json.Unmarshal(header.Promises, &s.Contract); err != nil {
		return nil, fmt.Errorf("the promises in the trace's header: %w", err)
	}
	timeouts := &s.Contract.Timeouts
	if header.Format == 1 {
		// The release that wrote format 1 held an operator to every timeout, and waited no longer.
		timeouts.Promised = []string{contract.SettleTimeout, contract.QuietTimeout, contract.StatusTimeout}
	}
	s.ReadyIsOperators = readsOperator(s.Contract.Ready)
	if header.Patient {
		timeouts.Quiet = max(timeouts.Quiet, contract.PatientQuiet)
	}
	s.Objects, s.Resource, s.Members = newObjects(s), Resource{state: s}, newMembers(s)
	s.Writes, s.Visibility = newWrites(s), newVisibility(s)
	s.Replication = newReplication(s)
	return s, nil
}

// Replay yields each event while the state is as it was just before, and then applies it.
func (s *State) Replay(events []trace.Event) iter.Seq2[int, Transition] {
	return func(yield func(int, Transition) bool) {
		for i := range events {
			t := s.transition(&events[i])
			if !yield(i, t) {
				return
			}
			s.apply(t)
		}
	}
}

// Apply moves the state on by one event, which it may keep. It reports whether the event was work of the operator's.
func (s *State) Apply(e *trace.Event) (isWork bool) {
	t := s.transition(e)
	s.apply(t)
	return t.IsWork()
}

func (s *State) apply(t Transition) {
	s.Writes.apply(t)
	s.Visibility.apply(t.Event)
	s.Members.applyRequests(t)
	switch {
	case t.Change != nil:
		s.applyChange(t)
	case t.Request != nil:
		s.Objects.applyRequest(t.Event)
		s.Resource.applyRequest(t.Event)
		if t.Actor != trace.ByOperator {
			s.disturb()
		}
	case t.Member != nil:
		s.Members.applyAct(t.Event)
	case t.Fault != nil:
		s.disturb()
		s.Faults.apply(t.Event, &s.Members)
	case t.Step != nil:
		s.Resource.applyStep(t.Step)
		if t.Step.Applies {
			s.Period.SpecChanged, s.Period.Reconfigured = true, true
		}
	case t.Settles():
		s.settle()
	}
	s.Replication.apply(t)
}

func (s *State) applyChange(t Transition) {
	obj, before, deletes := t.Change.Object, t.Before(), t.Deletes()
	if pod, ok := obj.(*corev1.Pod); ok && t.Cluster == trace.Main {
		s.Members.applyPod(t, pod)
	}
	if s.Objects.applyChange(t); t.Cluster != trace.Main {
		return
	}
	if s.Resource.Is(obj) {
		s.Resource.applyChange(t.Event, before)
	} else if t.Actor == trace.ByScenario && s.Objects.holdsSize(obj) {
		s.Period.SpecChanged = true
	}
	// Ownership is remembered from the moment when it is first seen.
	s.Objects.Owned(obj)
	s.Members.applyChange(t, before, deletes)
	s.Resource.trackOverstatement()
}

func (s *State) disturb() {
	s.Period.Disturbed = true
	s.Writes.forget()
}

func (s *State) settle() {
	s.Period = Period{
		Settled: true, MaxSize: s.Resource.DesiredSize(), Version: s.Resource.Version(),
		Revisions: map[string]string{}, Released: sets.New[types.UID](),
	}
	s.Writes.forget()
	s.Visibility.settle()
	s.Members.settle()
}

// NoteDeleted remembers a child that the scenario deleted, since it must come back.
// During a run a change has no author yet, so the runner calls it too.
func (s *State) NoteDeleted(obj kube.Object) {
	if kube.KindOf(obj) != kube.PodKind && !s.Resource.Is(obj) && !s.Objects.holdsSize(obj) &&
		obj.GetLabels()[MachineLabel] == "" {
		s.Period.Deleted = append(s.Period.Deleted, obj)
		// The replacement may differ, a Secret for one, and members may have to restart to get it.
		_, isMemberObject := s.Contract.Members.Object.PodOf(obj)
		s.Period.SpecChanged = s.Period.SpecChanged || !isMemberObject
	}
}

// Holds passes on the value of a condition, and keeps its error in Err.
func (s *State) Holds(holds bool, err error) bool {
	s.Err = cmp.Or(s.Err, err)
	return holds
}

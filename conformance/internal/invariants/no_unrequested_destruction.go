package invariants

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoUnrequestedDestruction lets a removal finish if the spec asked for it when it began.
var NoUnrequestedDestruction = Invariant{
	Name:        "no-unrequested-destruction",
	Promise:     "No member, claim, member object or machine that is wanted, or is someone else's, is deleted, restarted or decommissioned.",
	EveryChange: true,
	New: func() Checker {
		var restarts needlessRestarts
		return functions{
			check: func(s *model.State, e Event) *Violation {
				return cmp.Or(noUnrequestedDestruction(s, e), restarts.check(s, e))
			},
			exercises: func(s *model.State, e Event) bool {
				return e.Change != nil && s.Members.Find((*model.Member).WasReady) != nil
			},
		}
	},
}

func noUnrequestedDestruction(s *model.State, e Event) *Violation {
	if e.Change == nil {
		return unrequestedDecommission(s, e, e.At)
	}
	return cmp.Or(unrequestedRemoval(s, e), unrequestedRestart(s, e), lostClaim(s, e), lostObject(s, e))
}

func whyWanted(m *model.Member) string {
	g := m.Group()
	if g.Desired.Refused {
		return "the target says that the operator refuses to shrink"
	}
	return fmt.Sprintf("the spec asks for %s%s", english.Plural(g.Desired.Size(), "member", ""), g.In())
}

func unrequestedDecommission(s *model.State, e Event, sent time.Duration) *Violation {
	gone := 0
	for _, m := range e.AsksToLeave() {
		if !m.InService() {
			continue
		}
		// An operator that replaces members by others may have the old one leave first, within the budget.
		room := 0
		if s.Period.Reconfigured || m.MayBeReplaced() {
			room = m.Group().OwnBudget()
		}
		if m.KnownWantedWith(room-gone, sent) {
			return blame(e.Event, "decommissioned", "%s was asked to leave, though %s.", m.Name, whyWanted(m))
		}
		gone++
	}
	return nil
}

func unrequestedRemoval(s *model.State, e Event) *Violation {
	if !e.isOperatorChange() {
		return nil
	}
	if v := unrequestedDecommission(s, e, e.Change.Sent); v != nil {
		return v
	}
	_, removed := e.Resize()
	gone := 0
	for _, m := range removed {
		if m.Removal != nil || m.MayHaveLeft() {
			continue
		}
		if m.KnownWantedWith(-gone, e.Change.Sent) {
			return blame(e.Event, "scaled-away", "%s was scaled away, though %s.", m.Name, whyWanted(m))
		}
		gone++
	}
	return nil
}

func unrequestedRestart(s *model.State, e Event) *Violation {
	if s.Period.SpecChanged || s.Resource.Deletion != nil {
		return nil
	}
	if e.isOperatorChange() && e.ChangesTemplate() && e.Group().Count((*model.Member).InRange) > 0 {
		return blame(e.Event, "template-changed",
			"The pod template of %s was changed, which restarts members, though the spec was not.",
			kube.RefOf(e.Change.Object)).restingOn(contract.QuietTimeout)
	}
	if m, write := e.TakesDown(); m != nil && m.KnownUp(write.Change.Sent) && !m.IsDrained() {
		return blame(write, "restarted", "%s was restarted, though it was healthy and the spec had not changed.", m.Name).
			restingOn(contract.QuietTimeout)
	}
	return nil
}

// lostClaim also takes what the collector deletes, since it acts on the operator's owner references and retention
// policy.
func lostClaim(s *model.State, e Event) *Violation {
	claim, ok := e.Change.Object.(*corev1.PersistentVolumeClaim)
	if !ok || e.Cluster != trace.Main || !e.Deletes() || e.Actor == trace.ByScenario {
		return nil
	}
	m, cause, volumes := s.Members.Of(claim), s.Objects.DeletedBy(e.Event), s.Contract.Volumes
	write, sent := e.Event, e.At
	if cause.Actor == trace.ByOperator {
		write, sent = cause, cause.Change.Sent
	}
	isCause := func(obj kube.Object) bool { return obj.GetUID() == cause.Change.Object.GetUID() }
	switch {
	case m == nil || slices.ContainsFunc(s.Period.Deleted, isCause):
	case s.Resource.Deletion != nil || s.Resource.Is(cause.Change.Object):
		if volumes.Deleted == contract.Retain && (m.Removal == nil || m.Lasted || volumes.Scaled == contract.Retain) {
			return blame(write, "retained-claim-deleted",
				"The claim %s was deleted with the resource, though the target's volumes says to retain it.", claim.Name)
		}
	case m.Replaced, m.MayBeReplaced():
	case m.InService() && !s.Period.Released.Has(claim.UID) && m.KnownWanted(sent):
		return blame(write, "claim-deleted", "The claim %s was deleted, though %s is wanted.", claim.Name, m.Name)
	case volumes.Scaled == contract.Retain && (m.Identity != nil || m.WasReady()):
		return blame(write, "retained-claim-deleted",
			"The claim %s was deleted with its member, though the target's volumes says to retain it.", claim.Name)
	}
	return nil
}

func lostObject(s *model.State, e Event) *Violation {
	if !e.isOperatorChange() || !e.Deletes() {
		return nil
	}
	obj, ref := e.Change.Object, kube.RefOf(e.Change.Object)
	if s.Objects.IsForeign(obj) {
		return blame(e.Event, "foreign-deleted", "%s in the remote cluster was deleted, though it is somebody else's.", ref)
	}
	if e.Cluster != trace.Main {
		return nil
	}
	if _, isMemberObject := s.Contract.Members.Object.PodOf(obj); isMemberObject && !s.Period.Released.Has(obj.GetUID()) {
		if m := s.Members.Of(obj); m != nil && m.InService() && m.KnownWanted(e.Change.Sent) && !m.MayBeReplaced() {
			return blame(e.Event, "member-object-deleted", "%s was deleted, though its member is wanted.", ref)
		}
	}
	if s.Objects.IsMachine(obj) {
		left, members := s.Objects.Count(ref.Kind, s.Objects.IsMachine)-1, s.Members.Count((*model.Member).InService)
		first := s.Members.Groups[0]
		wanted, since := first.Desired.Wants(left - (s.Resource.DesiredSize() - first.Desired.Size()))
		if wanted && left < members && s.Visibility.CouldHaveObserved(since, e.Change.Sent) {
			return blame(e.Event, "machine-deleted", "%s was deleted, which leaves %s for %s.",
				ref, english.Plural(left, "machine", ""), english.Plural(members, "member", ""))
		}
	}
	return nil
}

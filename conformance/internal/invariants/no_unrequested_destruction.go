package invariants

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoUnrequestedDestruction lets a removal finish if the spec asked for it when it began.
var NoUnrequestedDestruction = Invariant{
	Name:        "no-unrequested-destruction",
	Promise:     "No member, claim, member object or machine that is wanted, or is someone else's, is deleted, restarted or decommissioned.",
	EveryChange: true,
	Check:       noUnrequestedDestruction,
	Exercised: func(w *model.World, e *trace.Event) bool {
		return e.Change != nil && slices.ContainsFunc(w.Everyone(), (*model.Member).WasReady)
	},
}

func noUnrequestedDestruction(w *model.World, e *trace.Event) *Breach {
	if e.Change == nil {
		return unrequestedDismissal(w, e, e.At)
	}
	for _, check := range []func(*model.World, *trace.Event) *Breach{unrequestedRemoval, unrequestedRestart, lostClaim, lostObject} {
		if breach := check(w, e); breach != nil {
			return breach
		}
	}
	return nil
}

func unrequestedDismissal(w *model.World, e *trace.Event, sent time.Duration) *Breach {
	if m := w.AsksToLeave(e); m != nil && m.InRange() && m.Removal == nil && m.KnownWanted(sent) {
		return blame(e, "%s was asked to leave, though %s.", m.Name, w.WhyWanted())
	}
	return nil
}

func unrequestedRemoval(w *model.World, e *trace.Event) *Breach {
	if !operatorChange(e) {
		return nil
	}
	if breach := unrequestedDismissal(w, e, e.Change.Sent); breach != nil {
		return breach
	}
	_, removed := w.Resize(e)
	for _, m := range removed {
		if m.Removal == nil && m.KnownWanted(e.Change.Sent) {
			return blame(e, "%s was scaled away, though %s.", m.Name, w.WhyWanted())
		}
	}
	return nil
}

func unrequestedRestart(w *model.World, e *trace.Event) *Breach {
	if w.SpecChanged() || w.Deletion() != nil {
		return nil
	}
	if operatorChange(e) && w.ChangesTemplate(e) && w.Size() > 0 {
		return blame(e, "The pod template of %s was changed, which restarts members, though the spec was not.", kube.RefOf(e.Change.Object)).
			restingOn(target.QuietTimeout)
	}
	if m, write := w.TakesDown(e); m != nil && m.KnownUp(write.Change.Sent) {
		return blame(write, "%s was restarted, though it was healthy and the spec had not changed.", m.Name).restingOn(target.QuietTimeout)
	}
	return nil
}

// lostClaim also takes what the collector deletes, since it acts on the operator's owner references and retention policy.
func lostClaim(w *model.World, e *trace.Event) *Breach {
	claim, ok := e.Change.Object.(*corev1.PersistentVolumeClaim)
	if !ok || e.Cluster != trace.Main || !w.Deletes(e) || e.Actor == trace.ByScenario {
		return nil
	}
	m, cause := w.MemberOf(claim), w.DeletedBy(e)
	write, sent := e, e.At
	if operatorChange(cause) {
		write, sent = cause, cause.Change.Sent
	}
	switch {
	case m == nil || w.TakenByScenario(cause.Change.Object):
	case w.Deletion() != nil || w.IsResource(cause.Change.Object):
		if w.Volumes.Deleted == target.Retain && (m.Removal == nil || m.Lasted || w.Volumes.Scaled == target.Retain) {
			return blame(write, "The claim %s was deleted with the resource, though the target's volumes says to retain it.", claim.Name)
		}
	case m.Removal == nil && !w.Released(claim) && m.InRange() && m.KnownWanted(sent):
		return blame(write, "The claim %s was deleted, though %s is wanted.", claim.Name, m.Name)
	case w.Volumes.Scaled == target.Retain && (m.Life != nil || m.WasReady()):
		return blame(write, "The claim %s was deleted with its member, though the target's volumes says to retain it.", claim.Name)
	}
	return nil
}

func lostObject(w *model.World, e *trace.Event) *Breach {
	if !operatorChange(e) || !w.Deletes(e) {
		return nil
	}
	obj := e.Change.Object
	if w.IsForeign(obj) {
		return blame(e, "%s in the remote cluster was deleted, though it is somebody else's.", kube.RefOf(obj))
	}
	if e.Cluster != trace.Main {
		return nil
	}
	if _, isMemberObject := w.Members.Object.PodOf(obj); isMemberObject && !w.Released(obj) {
		if m := w.MemberOf(obj); m != nil && m.InRange() && m.Removal == nil && m.KnownWanted(e.Change.Sent) {
			return blame(e, "%s was deleted, though its member is wanted.", kube.RefOf(obj))
		}
	}
	if w.IsMachine(obj) {
		left := w.Count(kube.KindOf(obj), w.IsMachine) - 1
		if wanted, since := w.WantedSince(left); wanted && left < w.InService() && w.Sight.Knew(since, e.Change.Sent) {
			return blame(e, "%s was deleted, which leaves %d machines for %d members.", kube.RefOf(obj), left, w.InService())
		}
	}
	return nil
}

package model

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// mismatch says what the newest spec asks for and the cluster lacks.
func (w *World) mismatch() string {
	if w.Resource() == nil || w.Deletion() != nil {
		return ""
	}
	for _, check := range []func() string{w.overwrittenSize, w.wrongSize, w.wrongMember, w.wrongRevision, w.wrongVolume, w.missingChild} {
		if what := check(); what != "" {
			return what
		}
	}
	switch {
	case w.saysDone():
		return ""
	case w.resource.retraction != nil && !w.resource.refused:
		return fmt.Sprintf("The members match the spec, and %s said so, but the operator took that back: this is false again: %s",
			w.ResourceRef(), w.falseParts(w.Promises.Ready))
	case !w.resource.refused:
		return fmt.Sprintf("The members match the spec, but %s never said so: this is still false: %s", w.ResourceRef(), w.falseParts(w.Promises.Ready))
	case w.RefusesShrink.By == target.ByAdmission:
		return "The API server accepted a smaller size, though the target says that admission refuses one."
	}
	return fmt.Sprintf("The members stayed, but %s never said that it refuses to shrink: this is still false: %s", w.ResourceRef(), w.falseParts(w.RefusesShrink.Says))
}

// saysDone is Ready, or else the declared refusal while the spec asks for fewer members.
func (w *World) saysDone() bool {
	if !w.resource.refused {
		return w.Ready()
	}
	return w.RefusesShrink.By == target.InStatus && w.holds(expr.Resource.Holds(w.RefusesShrink.Says, w.Vars()))
}

func (w *World) falseParts(condition string) string {
	return strings.Join(expr.Resource.FalseParts(condition, w.Vars()), "; ")
}

func (w *World) overwrittenSize() string {
	if w.resource.overwrite == nil {
		return ""
	}
	return fmt.Sprintf("The scenario asked for %d members, and the operator wrote %d into %s.", w.Wanted(), w.specSize(), w.Replicas)
}

func (w *World) wrongSize() string {
	sets := w.Sets()
	if len(sets) == 0 && w.Wanted() > 0 {
		return fmt.Sprintf("%s never got a StatefulSet that it owns.", w.ResourceRef())
	}
	for _, set := range sets {
		if set.Deletion != nil && set.End > set.First && w.Wanted() > 0 {
			return fmt.Sprintf("StatefulSet %s was deleted and never came back.", set.Name)
		}
	}
	if size := w.liveSize(); size != w.Wanted() {
		return fmt.Sprintf("StatefulSet %s still has %d replicas, and the spec asks for %d.", sets[0].Name, size, w.Wanted())
	}
	return ""
}

// liveSize is Size without the sets that are gone.
func (w *World) liveSize() int {
	n := 0
	for _, set := range w.sets {
		if set.Object != nil {
			n += set.End - set.First
		}
	}
	return n
}

func (w *World) wrongMember() string {
	for _, m := range w.placed() {
		switch {
		case m.Is("left"):
			return fmt.Sprintf("%s has left the database, but it is wanted and was never replaced.", m.Name)
		case m.Is("leaving") || w.holds(w.Members.AsksToLeave(m.Object())):
			return fmt.Sprintf("%s is wanted, but is still being decommissioned.", m.Name)
		case w.Has(scenarios.HasMemberObject) && m.Object() == nil:
			return fmt.Sprintf("%s has no %s: it never came back.", m.Name, w.Members.Object.Kind)
		case !m.Available():
			return fmt.Sprintf("%s never became ready; it is %s.", m.Name, m.State())
		}
	}
	return ""
}

// placed returns the members that a set which exists asks for.
func (w *World) placed() []*Member {
	return slices.DeleteFunc(w.Everyone(), func(m *Member) bool { return !m.InRange() || m.Set().Object == nil })
}

// UnreadyMember names a wanted member that is missing or unready.
func (w *World) UnreadyMember() string {
	ready, first := 0, ""
	for _, m := range w.Everyone() {
		switch pod := m.Pod(); {
		case len(w.sets) == 1 && m.Rank() >= w.Wanted():
		case pod != nil && kube.PodReady(pod):
			ready++
		case first == "" && m.InRange():
			first = fmt.Sprintf("%s is %s", m.Name, m.State())
		}
	}
	if ready >= w.Wanted() {
		return ""
	}
	return cmp.Or(first, fmt.Sprintf("only %d of %d members exist", ready, w.Wanted()))
}

// wrongRevision asks for new pods only where a rollout is owed: an operator may keep old ones after other changes.
func (w *World) wrongRevision() string {
	upgraded := w.since.settled && w.Has(scenarios.RollingUpdate) && w.since.upgraded
	for _, m := range w.placed() {
		set := m.Set().Object
		strategy := set.Spec.UpdateStrategy
		rolls := strategy.Type != appsv1.OnDeleteStatefulSetStrategyType && (strategy.RollingUpdate == nil || ptr.Deref(strategy.RollingUpdate.Partition, 0) == 0)
		switch {
		case set.Status.ObservedGeneration < set.Generation:
			return fmt.Sprintf("The controller has not seen the newest spec of StatefulSet %s.", set.Name)
		case upgraded && !reflect.DeepEqual(w.version(), w.since.version) && set.Status.UpdateRevision == w.since.revisions[set.Name]:
			return fmt.Sprintf("The new version never reached the pod template of StatefulSet %s.", set.Name)
		case (upgraded || rolls) && m.Pod().Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision:
			return fmt.Sprintf("%s still runs an old revision.", m.Name)
		}
	}
	return ""
}

func (w *World) wrongVolume() string {
	if !w.Has(scenarios.VolumeResize) || !w.resource.grown {
		return ""
	}
	size := func(claim *corev1.PersistentVolumeClaim) int64 {
		return claim.Spec.Resources.Requests.Storage().Value()
	}
	largest := map[string]int64{}
	for _, m := range w.placed() {
		claims := m.Claims()
		if len(claims) > 0 && !slices.ContainsFunc(claims, func(c *corev1.PersistentVolumeClaim) bool { return size(c) > w.since.outgrown[c.UID] }) {
			return fmt.Sprintf("The claim %s never grew; it still asks for %s.", claims[0].Name, claims[0].Spec.Resources.Requests.Storage())
		}
		// Members come in order, so a later one is held to the size that the first have reached.
		for _, claim := range claims {
			template := strings.TrimSuffix(claim.Name, strconv.Itoa(m.Ordinal))
			if size(claim) < largest[template] {
				return fmt.Sprintf("The claim %s asks for only %s, less than the other members'.", claim.Name, claim.Spec.Resources.Requests.Storage())
			}
			largest[template] = size(claim)
		}
	}
	return ""
}

func (w *World) missingChild() string {
	for _, child := range w.since.deleted {
		m := w.MemberOf(child)
		unwanted := m != nil && !m.InRange() || w.isSurplusByName(child)
		if now := w.Main.Get(kube.RefOf(child)); w.Owns(child) && child.GetGenerateName() == "" && !unwanted && (now == nil || kube.Terminating(now)) {
			return fmt.Sprintf("%s was deleted and never came back.", kube.RefOf(child))
		}
	}
	if w.Has(scenarios.Machines) {
		if n := w.Count(w.MachineKind(), w.IsMachine); n < w.Wanted() {
			return fmt.Sprintf("There are only %d machines for %d members.", n, w.Wanted())
		}
	}
	return ""
}

// isSurplusByName recognises a child that was evidently for a member that has been removed since, such as its own Service.
func (w *World) isSurplusByName(child kube.Object) bool {
	return slices.ContainsFunc(w.Everyone(), func(m *Member) bool { return !m.InRange() && strings.Contains(child.GetName()+"-", m.Name+"-") })
}

package convergence

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// Mismatch finds something that the newest spec asks for, and the cluster lacks.
func Mismatch(s *model.State) *Difference {
	if !s.Resource.Lives() {
		return nil
	}
	for _, find := range []func(*model.State) *Difference{wrongSize, wrongMember, wrongRevision, wrongVolume,
		missingChild, wrongStatus} {
		if d := find(s); d != nil {
			return d
		}
	}
	return nil
}

// saysDone is the target's ready, or else the declared refusal while the spec asks for fewer members.
func saysDone(s *model.State) bool {
	if !s.Resource.Refused {
		return s.Resource.Ready()
	}
	refusal := s.Contract.RefusesShrink
	return refusal.By == contract.InStatus && s.Holds(expr.Resource.Holds(refusal.Says, s.Vars()))
}

func wrongStatus(s *model.State) *Difference {
	r := &s.Resource
	falseParts := func(condition string) string {
		return strings.Join(expr.Resource.FalseParts(condition, s.Vars()), "; ")
	}
	switch {
	case saysDone(s):
		return nil
	case !r.Refused && r.Retraction != nil:
		return differs("ready-retracted",
			"The members match the spec, and %s said so, but the operator took that back: this is false again: %s",
			r.Ref(), falseParts(s.Contract.Ready)).through(r.Retraction)
	case !r.Refused:
		return differs("never-ready", "The members match the spec, but %s never said so: this is still false: %s",
			r.Ref(), falseParts(s.Contract.Ready))
	case s.Contract.RefusesShrink.By == contract.ByAdmission:
		return differs("shrink-admitted",
			"The API server accepted a smaller size, though the target says that admission refuses one.")
	}
	return differs("refusal-unsaid",
		"The members stayed, but %s never said that it refuses to shrink: this is still false: %s",
		r.Ref(), falseParts(s.Contract.RefusesShrink.Says))
}

func wrongSize(s *model.State) *Difference {
	sets, desired := s.Members.Sets, s.Resource.DesiredSize()
	if write := s.Resource.Overwrite; write != nil {
		return differs("size-overwritten", "The scenario asked for %d members, and the operator wrote %d into %s.",
			desired, s.Resource.SpecSize(), s.Contract.Replicas).through(write)
	}
	if len(sets) == 0 && desired > 0 {
		return differs("no-statefulset", "%s never got a StatefulSet that it owns.", s.Resource.Ref())
	}
	for _, set := range sets {
		if set.Deletion != nil && set.End > set.First && desired > 0 {
			return differs("statefulset-missing", "StatefulSet %s was deleted and never came back.", set.Name)
		}
	}
	if _, live := s.Members.Size(); live != desired {
		return differs("wrong-size", "StatefulSet %s still has %d replicas, and the spec asks for %d.",
			sets[0].Name, live, desired)
	}
	return nil
}

// placed yields the members that a set which exists asks for.
func placed(s *model.State) iter.Seq[*model.Member] {
	return func(yield func(*model.Member) bool) {
		for _, m := range s.Members.All() {
			if m.InRange() && m.Set().Object != nil && !yield(m) {
				return
			}
		}
	}
}

func wrongMember(s *model.State) *Difference {
	for m := range placed(s) {
		switch {
		case m.Is("left"):
			return differs("member-left", "%s has left the database, but it is wanted and was never replaced.", m.Name)
		case m.Is("leaving") || s.Holds(s.Contract.Members.AsksToLeave(m.Object())):
			return differs("member-leaving", "%s is wanted, but is still being decommissioned.", m.Name)
		case s.Contract.Has(scenarios.HasMemberObject) && m.Object() == nil:
			return differs("member-object-missing", "%s has no %s: it never came back.", m.Name, s.Contract.Members.Object.Kind)
		case !m.Available():
			return differs("member-"+m.Phase(), "%s never became ready; it is %s.", m.Name, m.Phase())
		}
	}
	return nil
}

// wrongRevision asks for new pods only where a rollout is owed: an operator may keep old pods after other changes.
func wrongRevision(s *model.State) *Difference {
	upgraded := s.Period.Settled && s.Contract.Has(scenarios.RollingUpdate) && s.Period.Upgraded
	newVersion := upgraded && !reflect.DeepEqual(s.Resource.Version(), s.Period.Version)
	for m := range placed(s) {
		set := m.Set().Object
		strategy := set.Spec.UpdateStrategy
		rolls := strategy.Type != appsv1.OnDeleteStatefulSetStrategyType &&
			(strategy.RollingUpdate == nil || ptr.Deref(strategy.RollingUpdate.Partition, 0) == 0)
		switch {
		case set.Status.ObservedGeneration < set.Generation:
			return differs("spec-unobserved", "The controller has not seen the newest spec of StatefulSet %s.", set.Name)
		case newVersion && set.Status.UpdateRevision == s.Period.Revisions[set.Name]:
			return differs("old-template", "The new version never reached the pod template of StatefulSet %s.", set.Name)
		case (upgraded || rolls) && m.Pod().Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision:
			return differs("old-revision", "%s still runs an old revision.", m.Name)
		}
	}
	return nil
}

func wrongVolume(s *model.State) *Difference {
	if !s.Contract.Has(scenarios.VolumeResize) || !s.Resource.Grown {
		return nil
	}
	size := func(claim *corev1.PersistentVolumeClaim) *resource.Quantity {
		return claim.Spec.Resources.Requests.Storage()
	}
	grew := func(claim *corev1.PersistentVolumeClaim) bool {
		return size(claim).Value() > s.Period.Outgrown[claim.UID]
	}
	largest := map[string]int64{}
	for m := range placed(s) {
		claims := m.Claims()
		if len(claims) > 0 && !slices.ContainsFunc(claims, grew) {
			return differs("claim-not-grown", "The claim %s never grew; it still asks for %s.", claims[0].Name, size(claims[0]))
		}
		// Members come in order, so a later one is held to the size that the first have reached.
		for _, claim := range claims {
			template := strings.TrimSuffix(claim.Name, strconv.Itoa(m.Ordinal))
			if size(claim).Value() < largest[template] {
				return differs("claim-smaller", "The claim %s asks for only %s, less than the other members'.",
					claim.Name, size(claim))
			}
			largest[template] = size(claim).Value()
		}
	}
	return nil
}

func missingChild(s *model.State) *Difference {
	for _, child := range s.Period.Deleted {
		now := s.Objects.Main.Get(kube.RefOf(child))
		if s.Objects.Owned(child) && child.GetGenerateName() == "" && (now == nil || kube.Terminating(now)) &&
			!isSurplus(s, child) {
			return differs("missing/"+kube.KindOf(child).Kind, "%s was deleted and never came back.", kube.RefOf(child))
		}
	}
	if s.Contract.Has(scenarios.Machines) {
		if n := s.Objects.Count(s.Objects.MachineKind, s.Objects.IsMachine); n < s.Resource.DesiredSize() {
			return differs("too-few-machines", "There are only %d machines for %d members.", n, s.Resource.DesiredSize())
		}
	}
	return nil
}

// isSurplus reports whether a deleted child was for a member that has been removed since.
func isSurplus(s *model.State, child kube.Object) bool {
	m := cmp.Or(s.Members.Of(child), s.Members.NamedIn(child))
	return m != nil && !m.InRange()
}

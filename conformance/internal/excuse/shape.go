package excuse

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
)

// UnknownShape is why the members of a resource cannot be found.
type UnknownShape struct {
	Reason string
	// InTarget says that the target is wrong. Otherwise the target may only lack a key.
	InTarget bool
}

// FindUnknownShape returns nil unless the operator runs pods that cannot be matched to the sizes in its spec.
func FindUnknownShape(s *model.State) *UnknownShape {
	if s.Resource.Object == nil || s.Resource.DesiredSize() == 0 || s.Period.Settled {
		return nil
	}
	for _, g := range s.Members.Groups {
		if size, _ := g.Size(); g.HasSurplus() && (len(g.Sets) > 1 || hasMixedPods(s, g)) {
			return &UnknownShape{Reason: fmt.Sprintf("%s runs %d pods of several sorts%s, and %s is %d. "+
				"Give each size an entry under groups, or pick the pods that it counts with a selector.",
				s.Resource.Ref(), size, g.In(), g.Replicas, g.Desired.Size())}
		}
		if !g.Found() && g.Desired.Size() > 0 {
			if shape := unselected(s, g); shape != nil {
				return shape
			}
		}
	}
	return nil
}

func hasMixedPods(s *model.State, g *model.Group) bool {
	isPod := func(m *model.Member) bool { return m.Group() == g && m.Set() == nil && m.InRange() }
	first := s.Members.Find(isPod)
	return s.Members.Find(func(m *model.Member) bool { return isPod(m) && !m.Resembles(first) }) != nil
}

// unselected finds pods of the resource's that no group has, while a group has none.
func unselected(s *model.State, g *model.Group) *UnknownShape {
	key, selector := "members.selector", labels.Merge(s.Contract.Members.Selector, g.Selector)
	if len(g.Selector) > 0 {
		key = "the selector of the group " + g.Name
	}
	mismatch := func(what string, podLabels labels.Set) *UnknownShape {
		return &UnknownShape{InTarget: true,
			Reason: fmt.Sprintf("%s is %s, which matches no member: %s the labels %s", key, selector, what, podLabels)}
	}
	for _, set := range kube.List[*appsv1.StatefulSet](&s.Objects.Main, kube.StatefulSetKind) {
		if s.Objects.Owned(set) && len(selector) > 0 && s.Contract.GroupOf(set.Spec.Template.Labels) < 0 {
			return mismatch("the pods of StatefulSet "+set.Name+" have", set.Spec.Template.Labels)
		}
	}
	for _, pod := range kube.List[*corev1.Pod](&s.Objects.Main, kube.PodKind) {
		switch owner := metav1.GetControllerOfNoCopy(pod); {
		case !s.Objects.Owned(pod) || s.Members.InPod(pod.Name) != nil || owner != nil && owner.Kind == "Job":
		case len(selector) == 0:
			return &UnknownShape{Reason: fmt.Sprintf("%s has no StatefulSet and no bare Pod%s. "+
				"If Pod %s is a member, pick it with a selector.", s.Resource.Ref(), g.In(), pod.Name)}
		case s.Contract.GroupOf(pod.Labels) < 0 && s.Resource.Ready():
			return mismatch("Pod "+pod.Name+" has", pod.Labels)
		}
	}
	return nil
}

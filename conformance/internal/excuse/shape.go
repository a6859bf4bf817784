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
	// InTarget says that the target is wrong. Otherwise the operator has a shape that is not supported.
	InTarget bool
}

// FindUnknownShape returns nil unless the operator runs pods that cannot be matched to the size in its spec.
func FindUnknownShape(s *model.State) *UnknownShape {
	if s.Resource.Object == nil || s.Resource.DesiredSize() == 0 || s.Period.Settled {
		return nil
	}
	if _, size := s.Members.Size(); len(s.Members.Sets) > 1 && size > s.Resource.DesiredSize() {
		return &UnknownShape{Reason: fmt.Sprintf("%s owns %d StatefulSets with %d replicas in all, and %s is %d. "+
			"Only one size is supported: pick the StatefulSets that it counts with members.selector.",
			s.Resource.Ref(), len(s.Members.Sets), size, s.Contract.Replicas, s.Resource.DesiredSize())}
	}
	if len(s.Members.Sets) > 0 {
		return nil
	}
	isNew := func(obj kube.Object) bool { return s.Objects.BornAt(obj) > s.Objects.BornAt(s.Resource.Object) }
	for _, set := range kube.List[*appsv1.StatefulSet](&s.Objects.Main, kube.StatefulSetKind) {
		if s.Objects.Owned(set) {
			return &UnknownShape{InTarget: true,
				Reason: fmt.Sprintf(
					"members.selector is %s, which matches no member: the pods of StatefulSet %s have the labels %s",
					labels.Set(s.Contract.Members.Selector), set.Name, labels.Set(set.Spec.Template.Labels))}
		}
		if isNew(set) {
			return &UnknownShape{Reason: fmt.Sprintf("StatefulSet %s has no owner reference that leads to %s. "+
				"Members without one are not supported.", set.Name, s.Resource.Ref())}
		}
	}
	for _, pod := range kube.List[*corev1.Pod](&s.Objects.Main, kube.PodKind) {
		if owner := metav1.GetControllerOfNoCopy(pod); s.Objects.Owned(pod) || owner == nil && isNew(pod) {
			return &UnknownShape{Reason: fmt.Sprintf("%s has no StatefulSet, and Pod %s belongs to none. "+
				"Members outside a StatefulSet are not supported.", s.Resource.Ref(), pod.Name)}
		}
	}
	return nil
}

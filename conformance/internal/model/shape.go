package model

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
)

// UnknownShape is why the members of a resource cannot be found.
type UnknownShape struct {
	Reason string
	// InTarget says that the target is wrong. Otherwise the operator has a shape that is not supported.
	InTarget bool
}

// UnknownShape returns nil unless the operator runs pods that cannot be matched to the size in its spec.
func (w *World) UnknownShape() *UnknownShape {
	if w.Resource() == nil || w.Wanted() == 0 || w.HasSettled() {
		return nil
	}
	if size := w.liveSize(); len(w.sets) > 1 && size > w.Wanted() {
		return &UnknownShape{Reason: fmt.Sprintf("%s owns %d StatefulSets with %d replicas in all, and %s is %d. "+
			"Only one size is supported: pick the StatefulSets that it counts with members.selector.",
			w.ResourceRef(), len(w.sets), size, w.Replicas, w.Wanted())}
	}
	if len(w.sets) > 0 {
		return nil
	}
	isNew := func(obj kube.Object) bool { return w.bornAt(obj) > w.bornAt(w.Resource()) }
	for _, set := range kube.List[*appsv1.StatefulSet](&w.Main, kube.StatefulSetKind) {
		if w.Owns(set) {
			return &UnknownShape{InTarget: true, Reason: fmt.Sprintf("members.selector is %s, which matches no member: the pods of StatefulSet %s have the labels %s",
				labels.Set(w.Members.Selector), set.Name, labels.Set(set.Spec.Template.Labels))}
		}
		if isNew(set) {
			return &UnknownShape{Reason: fmt.Sprintf("StatefulSet %s has no owner reference that leads to %s. "+
				"Members without one are not supported.", set.Name, w.ResourceRef())}
		}
	}
	for _, pod := range kube.List[*corev1.Pod](&w.Main, kube.PodKind) {
		if owner := metav1.GetControllerOfNoCopy(pod); w.Owns(pod) || owner == nil && isNew(pod) {
			return &UnknownShape{Reason: fmt.Sprintf("%s has no StatefulSet, and Pod %s belongs to none. "+
				"Members outside a StatefulSet are not supported.", w.ResourceRef(), pod.Name)}
		}
	}
	return nil
}

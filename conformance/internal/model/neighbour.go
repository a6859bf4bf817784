package model

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// NeighbourName is the name of the second resource, which a scenario may create beside the first.
func (r *Resource) NeighbourName() string {
	const name = "neighbour"
	if r.state.Header.Resource.Name == name {
		return name + "-2"
	}
	return name
}

// neighbour is nil while there is no second resource.
func (r *Resource) neighbour() kube.Object {
	ref := r.Ref()
	ref.Name = r.NeighbourName()
	return r.state.Objects.Main.Get(ref)
}

// NeighbourIsReady is the value of the target's ready for the neighbour.
func (r *Resource) NeighbourIsReady() bool {
	s, neighbour := r.state, r.neighbour()
	if neighbour == nil {
		return false
	}
	var own kube.Object
	for _, set := range kube.List[*appsv1.StatefulSet](&s.Objects.Main, kube.StatefulSetKind) {
		if s.Objects.descends(set, neighbour.GetUID(), 0) && s.Contract.Members.Selects(set.Spec.Template.Labels) {
			own = set
		}
	}
	return s.Holds(expr.Resource.Holds(s.Contract.Ready, varsOf(neighbour, own, sizeIn(neighbour, s.Contract.Replicas))))
}

package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/kube"
)

// NeighbourName is the name of the second resource, which a scenario may create beside the first.
// It is no part of the first one's name.
func (r *Resource) NeighbourName() string {
	const name = "neighbour"
	if first := r.state.Header.Resource.Name; strings.Contains(first, name) {
		return "second-resource"
	}
	return name
}

// neighbour is nil while there is no second resource.
func (r *Resource) neighbour() kube.Object {
	ref := r.Ref()
	ref.Name = r.NeighbourName()
	return r.state.Objects.Main.Get(ref)
}

// NewNeighbour returns a state that follows the second resource, if it is given the same events.
func (s *State) NewNeighbour() (*State, error) {
	header := s.Header
	header.Resource.Name = s.Resource.NeighbourName()
	neighbour, err := New(header)
	if err == nil {
		neighbour.ofNeighbour = true
	}
	return neighbour, err
}

// isForOtherResource tells apart what two resources have with no owner reference. The harness chose the second one's
// name, so that name marks what the operator makes for it.
func (s *State) isForOtherResource(obj kube.Object) bool {
	marker := s.Resource.NeighbourName()
	if s.ofNeighbour {
		marker = s.Header.Resource.Name
	}
	texts := append(slices.Collect(maps.Values(obj.GetLabels())), obj.GetName())
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, marker) }) != s.ofNeighbour
}

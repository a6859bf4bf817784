package kind

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Set is every kind that a server knows. It is immutable.
type Set struct {
	all        []*Kind
	byKind     map[schema.GroupVersionKind]*Kind
	byResource map[schema.GroupVersionResource]*Kind
}

// NewSet indexes kinds, whose order is that of discovery.
func NewSet(kinds []*Kind) (*Set, error) {
	s := &Set{all: kinds, byKind: map[schema.GroupVersionKind]*Kind{}, byResource: map[schema.GroupVersionResource]*Kind{}}
	for _, k := range kinds {
		resource := k.GVK.GroupVersion().WithResource(k.Plural)
		if s.byKind[k.GVK] != nil || s.byResource[resource] != nil {
			return nil, fmt.Errorf("%s (kind %s, version %s) is defined twice", k.Resource(), k.GVK.Kind, k.GVK.Version)
		}
		s.byKind[k.GVK], s.byResource[resource] = k, k
	}
	return s, nil
}

// All returns every kind.
func (s *Set) All() []*Kind { return s.all }

// ByKind returns the kind, or nil.
func (s *Set) ByKind(gvk schema.GroupVersionKind) *Kind { return s.byKind[gvk] }

// ByResource returns the kind, or nil.
func (s *Set) ByResource(gvr schema.GroupVersionResource) *Kind { return s.byResource[gvr] }

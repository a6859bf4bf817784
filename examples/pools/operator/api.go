package operator

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var groupVersion = schema.GroupVersion{Group: "example.seatrial.dev", Version: "v1"}

// Store is one database, whose members are in pools.
type Store struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status"`
}

// Spec is what the user asks for.
type Spec struct {
	Image string `json:"image"`
	Pools []Pool `json:"pools,omitempty"`
}

// Pool is a number of members under one name.
type Pool struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Status says whether the members match the spec.
type Status struct {
	ObservedGeneration int64 `json:"observedGeneration"`
	Ready              bool  `json:"ready"`
}

// StoreList is a list of Stores.
type StoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Store `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (s *Store) DeepCopyObject() runtime.Object { return new(s.clone()) }

func (s *Store) clone() Store {
	c := *s
	c.ObjectMeta, c.Spec.Pools = *s.DeepCopy(), slices.Clone(s.Spec.Pools)
	return c
}

// DeepCopyObject implements runtime.Object.
func (l *StoreList) DeepCopyObject() runtime.Object {
	c := &StoreList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		c.Items = append(c.Items, l.Items[i].clone())
	}
	return c
}

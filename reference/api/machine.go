package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Machine is one computer. Releasing its finalizer destroys it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Machine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MachineSpec   `json:"spec"`
	Status MachineStatus `json:"status,omitzero"`
}

// MachineSpec describes a Machine.
type MachineSpec struct {
	Role Role `json:"role"`
	// Node is the node that runs on it, once there is one.
	Node *NodeRef `json:"node,omitempty"`
}

// Role is what a machine is for.
// +kubebuilder:validation:Enum=master;worker
type Role string

// The roles of a machine.
const (
	Master Role = "master"
	Worker Role = "worker"
)

// NodeRef identifies a node. Names repeat from one cluster to the next; UIDs do not.
type NodeRef struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
}

// MachineStatus is what the operator has to say of a Machine.
type MachineStatus struct {
	// Spared says why a deleted machine has not been destroyed.
	Spared string `json:"spared,omitempty"`
}

// MachineSet is a group of machines. The master set is beside its Database; worker sets are in the remote cluster.
//
// +kubebuilder:object:root=true
type MachineSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec MachineSetSpec `json:"spec"`
}

// MachineSetSpec describes a MachineSet.
type MachineSetSpec struct {
	Role Role `json:"role"`
}

// MachineList is a list of Machines.
//
// +kubebuilder:object:root=true
type MachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Machine `json:"items"`
}

// MachineSetList is a list of MachineSets.
//
// +kubebuilder:object:root=true
type MachineSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []MachineSet `json:"items"`
}

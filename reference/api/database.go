package api

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Database is a replicated database, with the machines under it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Size,type=integer,JSONPath=.spec.replicas
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:printcolumn:name=Waiting,type=string,JSONPath=.status.waitingFor
type Database struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   DatabaseSpec   `json:"spec"`
	Status DatabaseStatus `json:"status,omitzero"`
}

// DatabaseSpec is what its user wants.
type DatabaseSpec struct {
	// Replicas is the number of members. At zero, the data is gone.
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas"`
	// Image is the members' program. A change restarts them one at a time.
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`
	// Storage is the least size of each member's volume. Volumes never shrink.
	// +kubebuilder:default="1Gi"
	Storage resource.Quantity `json:"storage,omitzero"`
	// Tolerations are those of the members' pods. A change restarts them one at a time.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// Config holds the files that members read at their start, by name. A change restarts them one at a time.
	Config map[string]string `json:"config,omitempty"`
}

// DatabaseStatus is what the operator has seen.
type DatabaseStatus struct {
	ObservedGeneration int64         `json:"observedGeneration,omitempty"`
	Phase              DatabasePhase `json:"phase,omitempty"`
	// WaitingFor says what keeps it from being ready, or from being gone.
	WaitingFor string `json:"waitingFor,omitempty"`
	// Departed is the last member that left. It outlives that member's Pilot.
	Departed *Departure `json:"departed,omitempty"`
	// Remote is the state of its machine sets in the remote cluster.
	Remote RemotePhase `json:"remote,omitempty"`
}

// DatabasePhase sums up a Database.
// +kubebuilder:validation:Enum=Working;Ready;Deleting
type DatabasePhase string

// The phases of a Database.
const (
	Working  DatabasePhase = "Working"
	Ready    DatabasePhase = "Ready"
	Deleting DatabasePhase = "Deleting"
)

// Departure identifies a member that has left. A later member has the same ordinal, but never the same claim.
type Departure struct {
	Ordinal int32     `json:"ordinal"`
	Claim   types.UID `json:"claim"`
}

// RemotePhase is the state of a Database's remote machine sets.
// +kubebuilder:validation:Enum=Provisioned;Cleaned
type RemotePhase string

// The remote sets exist, or have been removed for good.
const (
	Provisioned RemotePhase = "Provisioned"
	Cleaned     RemotePhase = "Cleaned"
)

// DatabaseList is a list of Databases.
//
// +kubebuilder:object:root=true
type DatabaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Database `json:"items"`
}

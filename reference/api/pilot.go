package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Pilot is how the operator tells one member what to do, and how the member
// reports back. It is named as the member's pod, and knows no particular database.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
type Pilot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   PilotSpec   `json:"spec"`
	Status PilotStatus `json:"status,omitzero"`
}

// PilotSpec is written by the operator.
type PilotSpec struct {
	// Original says that the Pilot is older than its member, so that an empty
	// status means "never started". On a replacement it means "unknown".
	Original bool `json:"original,omitempty"`
	// Retired forbids a member that has not started to join.
	Retired bool `json:"retired,omitempty"`
	// Decommission asks the member to leave. It cannot be taken back.
	Decommission bool `json:"decommission,omitempty"`
}

// PilotStatus is written by the member.
type PilotStatus struct {
	Phase MemberPhase `json:"phase,omitempty"`
}

// MemberPhase is how far a member has come. It reports Joining before it joins, and Leaving before it leaves.
// +kubebuilder:validation:Enum=Joining;Joined;Leaving;Left
type MemberPhase string

// The phases of a member.
const (
	Joining MemberPhase = "Joining"
	Joined  MemberPhase = "Joined"
	Leaving MemberPhase = "Leaving"
	Left    MemberPhase = "Left"
)

// PilotList is a list of Pilots.
//
// +kubebuilder:object:root=true
type PilotList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Pilot `json:"items"`
}

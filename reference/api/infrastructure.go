package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Infrastructure is the ground of a Database's remote cluster, and has its name.
// An installer, which is another controller, builds the cluster on it, and
// leaves the MachineSet NAME-master, with DatabaseLabel, and the Secret NAME-kubeconfig.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Infrastructure struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status InfrastructureStatus `json:"status,omitzero"`
}

// InfrastructureStatus is written by the installer.
type InfrastructureStatus struct {
	Phase InstallPhase `json:"phase,omitempty"`
}

// InstallPhase is how far the installer has come. It reports Installing before it does anything.
// +kubebuilder:validation:Enum=Installing;Installed
type InstallPhase string

// The phases of an installation.
const (
	Installing InstallPhase = "Installing"
	Installed  InstallPhase = "Installed"
)

// InfrastructureList is a list of Infrastructures.
//
// +kubebuilder:object:root=true
type InfrastructureList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Infrastructure `json:"items"`
}

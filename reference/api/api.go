// Package api holds the kinds of the reference operator.
//
// +kubebuilder:object:generate=true
// +groupName=reference.seatrial.dev
// +versionName=v1
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group of every kind here.
var GroupVersion = schema.GroupVersion{Group: "reference.seatrial.dev", Version: "v1"}

const (
	// DatabaseLabel names the Database that an object is for.
	DatabaseLabel = "reference.seatrial.dev/database"
	// IncarnationLabel holds that Database's UID, which tells it from an earlier one of the same name.
	IncarnationLabel = "reference.seatrial.dev/incarnation"
	// MemberLabel holds the ordinal of the member that a Machine is for.
	MemberLabel = "reference.seatrial.dev/member"
	// JoinMarker on the StatefulSet tells new members to join the running cluster. It holds the lowest new ordinal.
	JoinMarker = "reference.seatrial.dev/joining-from"
	// SettingsHash on a pod tells which tolerations and configuration it was made with. It has none if there are none.
	SettingsHash = "reference.seatrial.dev/settings-hash"
	// ForceDelete on a Machine lets it go even though the operator cannot tell whether it runs there.
	ForceDelete = "reference.seatrial.dev/force-delete"
	// Finalizer holds a Database until it is torn down, and a Machine until it is destroyed.
	Finalizer = "reference.seatrial.dev/teardown"
)

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Database{}, &DatabaseList{}, &Pilot{}, &PilotList{}, &Infrastructure{}, &InfrastructureList{},
		&Machine{}, &MachineList{}, &MachineSet{}, &MachineSetList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

package builtin

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// refused returns the kinds of a real server that are not modelled.
func refused() []*kind.Kind {
	const notModelled, notEnforced = "the kind is not modelled", "nothing would enforce it"
	var kinds []*kind.Kind
	for _, group := range []struct {
		version, namespaced, clusterWide string
		// readable kinds are ones that a new cluster has none of.
		readable bool
	}{
		{"v1", "Binding ReplicationController", "ComponentStatus", false},
		{"v1", "LimitRange ResourceQuota", "", true},
		{"admissionregistration.k8s.io/v1", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding " +
			"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", true},
		{"apiregistration.k8s.io/v1", "", "APIService", false},
		{"authentication.k8s.io/v1", "", "SelfSubjectReview TokenReview", false},
		{
			"authorization.k8s.io/v1", "LocalSubjectAccessReview",
			"SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview", false,
		},
		{"autoscaling/v2", "HorizontalPodAutoscaler", "", true},
		{"autoscaling/v1", "HorizontalPodAutoscaler", "", true},
		{"certificates.k8s.io/v1", "PodCertificateRequest", "CertificateSigningRequest ClusterTrustBundle", false},
		{"flowcontrol.apiserver.k8s.io/v1", "", "FlowSchema PriorityLevelConfiguration", false},
		{"networking.k8s.io/v1", "", "IPAddress ServiceCIDR", false},
		{"node.k8s.io/v1", "", "RuntimeClass", true},
		{"resource.k8s.io/v1", "ResourceClaim ResourceClaimTemplate", "DeviceClass DeviceTaintRule ResourceSlice", false},
		{"storage.k8s.io/v1", "CSIStorageCapacity", "CSIDriver CSINode VolumeAttachment VolumeAttributesClass", true},
		{"storagemigration.k8s.io/v1", "", "StorageVersionMigration", false},
	} {
		version, _ := schema.ParseGroupVersion(group.version)
		namespaced := strings.Fields(group.namespaced)
		for i, name := range append(namespaced, strings.Fields(group.clusterWide)...) {
			k := describe(version, name)
			k.Namespaced = i < len(namespaced)
			if group.readable {
				k.WriteRefusal = notEnforced
			} else {
				k.Refusal, k.Status = notModelled, false
			}
			kinds = append(kinds, k)
		}
	}
	return kinds
}

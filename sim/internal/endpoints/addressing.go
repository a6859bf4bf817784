package endpoints

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// Addressing says how endpoints name a pod.
type Addressing int

const (
	// StandIns suit a real API server, which refuses loopback addresses. A slice has the pods' DNS names, and Endpoints
	// have addresses that stand for the pods'.
	StandIns Addressing = iota
	// PodIPs are the pods' own addresses, as in Kubernetes.
	PodIPs
)

func (a Addressing) sliceType() discoveryv1.AddressType {
	if a == PodIPs {
		return discoveryv1.AddressTypeIPv4
	}
	return discoveryv1.AddressTypeFQDN
}

func (a Addressing) inSlice(pod *corev1.Pod) string {
	if a == PodIPs {
		return pod.Status.PodIP
	}
	return fmt.Sprintf("%s.%s.pod.cluster.local",
		strings.NewReplacer(".", "-", ":", "-").Replace(pod.Status.PodIP), pod.Namespace)
}

func (a Addressing) inEndpoints(pod *corev1.Pod) string {
	if a == PodIPs {
		return pod.Status.PodIP
	}
	return kube.EndpointAddress(pod.Status.PodIP)
}

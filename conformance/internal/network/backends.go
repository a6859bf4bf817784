package network

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// Backends returns the pods that a Service selects, and those of them that a new connection may arrive at.
func Backends(cache *kube.Cache, service *corev1.Service) (selected, ready []*corev1.Pod) {
	return (&Router{Cache: cache}).behind(service)
}

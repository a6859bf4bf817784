package network

import (
	"cmp"
	"net"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// LookupSRV returns the records of _PORT._PROTOCOL.SERVICE, or of SERVICE for all of its ports. A headless Service has
// one for each ready pod, and any other has one that leads to itself.
func (r *Router) LookupSRV(name string) (records []net.SRV) {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	wanted := func(corev1.ServicePort) bool { return true }
	if parts := strings.SplitN(name, ".", 3); len(parts) == 3 && strings.HasPrefix(name, "_") {
		name = parts[2]
		wanted = func(port corev1.ServicePort) bool {
			return "_"+port.Name == parts[0] &&
				strings.EqualFold("_"+string(cmp.Or(port.Protocol, corev1.ProtocolTCP)), parts[1])
		}
	}
	service, _ := r.find(name)
	if service == nil {
		return nil
	}
	_, domain, _ := strings.Cut(name, ".svc.")
	home := service.Name + "." + r.Namespace + ".svc." + cmp.Or(domain, "cluster.local") + "."
	_, ready := r.behind(service)
	for _, port := range service.Spec.Ports {
		switch {
		case !wanted(port):
		case !isHeadless(service):
			records = append(records, net.SRV{Target: home, Port: uint16(port.Port)})
		default:
			for _, pod := range ready {
				if number := kube.TargetPort(port, pod); number != 0 {
					records = append(records, net.SRV{Target: hostOf(pod, service) + "." + home, Port: uint16(number)})
				}
			}
		}
	}
	return records
}

// hostOf is a pod's name below that of a headless Service.
func hostOf(pod *corev1.Pod, service *corev1.Service) string {
	if pod.Spec.Hostname != "" && pod.Spec.Subdomain == service.Name {
		return pod.Spec.Hostname
	}
	return strings.ReplaceAll(pod.Status.PodIP, ".", "-")
}

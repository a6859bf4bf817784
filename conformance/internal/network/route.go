// Package network is the cluster's network as an operator outside it meets it: names, Services, and pods'
// addresses. It knows TCP over IPv4, A and SRV records, and no network policy.
package network

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
)

var serviceKind = corev1.SchemeGroupVersion.WithKind("Service")

// Router finds the pods of one namespace. It belongs to the goroutine that owns its cache.
type Router struct {
	Cache     *kube.Cache
	Namespace string
	// turns shares the calls to each Service among its pods.
	turns map[string]int
}

// Destination is where a connection goes.
type Destination struct {
	// Pod is empty if the host has nothing to do with any.
	Pod  string
	Port int
	// Refused says why the connection does not get there; empty if it does.
	Refused string
}

// Route finds the pod at a host, which is a name or an address, of the pod or of a Service.
func (r *Router) Route(host string, port int) Destination {
	service, pod := r.find(host)
	if pod != nil {
		return Destination{Pod: pod.Name, Port: port}
	}
	if service == nil {
		if to, ok := r.throughNode(host, port); ok {
			return to
		}
		return Destination{Port: port, Refused: "no member is at " + host}
	}
	selected, ready := r.behind(service)
	if len(ready) == 0 {
		to := Destination{Port: port, Refused: "the Service " + service.Name + " has no ready pod"}
		if len(selected) > 0 {
			to.Pod = selected[0].Name
		}
		return to
	}
	if r.turns == nil {
		r.turns = map[string]int{}
	}
	pod = ready[r.turns[service.Name]%len(ready)]
	r.turns[service.Name]++
	if target := targetPort(service, port, pod); target != 0 {
		return Destination{Pod: pod.Name, Port: target}
	}
	return Destination{Pod: pod.Name, Port: port, Refused: "the Service " + service.Name + " does not have that port"}
}

// throughNode finds the pod that has a host port of the node at an address.
func (r *Router) throughNode(address string, port int) (Destination, bool) {
	for _, pod := range r.pods() {
		if pod.Status.HostIP != address || kube.PodFinished(pod) {
			continue
		}
		for _, open := range kube.ContainerPorts(pod) {
			if int(open.HostPort) == port {
				return Destination{Pod: pod.Name, Port: int(open.ContainerPort)}, true
			}
		}
		if pod.Spec.HostNetwork {
			return Destination{Pod: pod.Name, Port: port}, true
		}
	}
	return Destination{}, false
}

// Lookup returns the addresses of a name.
func (r *Router) Lookup(name string) (found []netip.Addr) {
	service, pod := r.find(name)
	switch {
	case pod != nil:
		return addresses(pod.Status.PodIP)
	case service != nil && isHeadless(service):
		_, ready := r.behind(service)
		for _, pod := range ready {
			found = append(found, addresses(pod.Status.PodIP)...)
		}
	case service != nil:
		return addresses(service.Spec.ClusterIP)
	}
	return found
}

// Endpoints returns where a connection may arrive: at those ports of each pod and those that it declares, and at the
// ports of Services.
func (r *Router) Endpoints(ports []int) (all []netip.AddrPort) {
	add := func(ip string, port int, protocol corev1.Protocol) {
		for _, address := range addresses(ip) {
			if protocol == "" || protocol == corev1.ProtocolTCP {
				all = append(all, netip.AddrPortFrom(address, uint16(port)))
			}
		}
	}
	for _, pod := range r.pods() {
		for _, ip := range podAddresses(pod) {
			for _, port := range ports {
				add(ip, port, "")
			}
			for _, port := range kube.ContainerPorts(pod) {
				add(ip, int(port.ContainerPort), port.Protocol)
			}
		}
		for _, port := range kube.ContainerPorts(pod) {
			if port.HostPort != 0 {
				add(pod.Status.HostIP, int(port.HostPort), port.Protocol)
			}
		}
	}
	for _, service := range r.services() {
		for _, port := range service.Spec.Ports {
			for _, ip := range serviceAddresses(service) {
				add(ip, int(port.Port), port.Protocol)
			}
		}
	}
	return all
}

// find takes an address, or SERVICE[.NAMESPACE] or POD[.SERVICE[.NAMESPACE]], with or without .svc and a domain after
// it.
func (r *Router) find(host string) (*corev1.Service, *corev1.Pod) {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	parts := strings.Split(host, ".")
	if i := slices.Index(parts[1:], "svc"); i >= 0 {
		parts = parts[:i+1]
	} else if len(parts) > 2 && parts[2] == "pod" {
		parts = parts[:2]
	}
	isService := len(parts) == 1 || len(parts) == 2 && parts[1] == r.Namespace
	for _, service := range r.services() {
		if slices.Contains(serviceAddresses(service), host) || isService && service.Name == parts[0] {
			return service, nil
		}
	}
	isPod := len(parts) <= 2 || len(parts) == 3 && parts[2] == r.Namespace
	for _, pod := range r.pods() {
		ip := pod.Status.PodIP
		if ip != "" && (slices.Contains(podAddresses(pod), host) || isPod && parts[0] == strings.ReplaceAll(ip, ".", "-")) ||
			isPod && (parts[0] == pod.Name || len(parts) > 1 && parts[0] == pod.Spec.Hostname &&
				parts[1] == pod.Spec.Subdomain) {
			return nil, pod
		}
	}
	return nil, nil
}

// podAddresses are the pod's own, and the one that Endpoints give for it.
func podAddresses(pod *corev1.Pod) []string {
	return slices.Compact([]string{pod.Status.PodIP, kube.EndpointAddress(pod.Status.PodIP)})
}

// serviceAddresses are the Service's own, and that of its load balancer.
func serviceAddresses(service *corev1.Service) []string {
	all := []string{service.Spec.ClusterIP}
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		all = append(all, ingress.IP)
	}
	return all
}

func (r *Router) behind(service *corev1.Service) (selected, ready []*corev1.Pod) {
	for _, pod := range r.pods() {
		if len(service.Spec.Selector) == 0 || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) {
			continue
		}
		selected = append(selected, pod)
		if pod.Status.PodIP != "" && (service.Spec.PublishNotReadyAddresses || kube.PodReady(pod) && !kube.Terminating(pod)) {
			ready = append(ready, pod)
		}
	}
	return selected, ready
}

func (r *Router) pods() []*corev1.Pod { return kube.List[*corev1.Pod](r.Cache, kube.PodKind) }

func (r *Router) services() []*corev1.Service {
	return kube.List[*corev1.Service](r.Cache, serviceKind)
}

// targetPort is 0 if the port leads nowhere. A headless Service only gives addresses, and so changes no port.
func targetPort(service *corev1.Service, port int, pod *corev1.Pod) int {
	if isHeadless(service) {
		return port
	}
	for _, p := range service.Spec.Ports {
		if int(p.Port) == port && cmp.Or(p.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP {
			return int(kube.TargetPort(p, pod))
		}
	}
	return 0
}

func isHeadless(service *corev1.Service) bool { return service.Spec.ClusterIP == corev1.ClusterIPNone }

// addresses is empty for what is no IPv4 address, such as "None".
func addresses(ip string) []netip.Addr {
	if address, err := netip.ParseAddr(ip); err == nil && address.Is4() {
		return []netip.Addr{address}
	}
	return nil
}

// InCluster reports whether a host name is in the domain of the cluster's Services.
func InCluster(host string) bool { return slices.Contains(strings.Split(host, ".")[1:], "svc") }

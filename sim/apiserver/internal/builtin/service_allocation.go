package builtin

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

const firstNodePort, nodePorts = 30000, 2768

var serviceRange = netip.MustParsePrefix("10.96.0.0/16")

// carryOver keeps what was allocated if an update leaves it out.
func carryOver(spec, old *corev1.ServiceSpec) {
	if spec.Type != corev1.ServiceTypeExternalName && old.Type != corev1.ServiceTypeExternalName {
		orElse(&spec.ClusterIP, old.ClusterIP)
		orElse(&spec.IPFamilyPolicy, old.IPFamilyPolicy)
		if len(spec.IPFamilies) == 0 {
			spec.IPFamilies = old.IPFamilies
		}
	}
	if hasHealthCheck(spec) {
		orElse(&spec.HealthCheckNodePort, old.HealthCheckNodePort)
	}
	if !allocatesNodePorts(spec) || !allocatesNodePorts(old) {
		return
	}
	for i := range spec.Ports {
		for _, had := range old.Ports {
			if spec.Ports[i].Name == had.Name && !usesNodePort(spec, had.NodePort) {
				orElse(&spec.Ports[i].NodePort, had.NodePort)
			}
		}
	}
}

func allocatesNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer &&
		*spec.AllocateLoadBalancerNodePorts
}

func usesNodePort(spec *corev1.ServiceSpec, number int32) bool {
	return slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool { return p.NodePort == number })
}

// dropUnused drops what only the old type had a use for, unless the update changes it.
func dropUnused(spec, old *corev1.ServiceSpec) {
	if spec.Type == corev1.ServiceTypeExternalName && old.Type != spec.Type {
		if spec.ClusterIP == old.ClusterIP {
			spec.ClusterIP, spec.ClusterIPs = "", nil
		}
		if slices.Equal(spec.IPFamilies, old.IPFamilies) {
			spec.IPFamilies = nil
		}
		dropSame(&spec.IPFamilyPolicy, old.IPFamilyPolicy)
	}
	if hasNodePorts(old) && !hasNodePorts(spec) && !slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool {
		return p.NodePort != 0 && !usesNodePort(old, p.NodePort)
	}) {
		for i := range spec.Ports {
			spec.Ports[i].NodePort = 0
		}
	}
	if !hasHealthCheck(spec) && spec.HealthCheckNodePort == old.HealthCheckNodePort {
		spec.HealthCheckNodePort = 0
	}
	if !isExternal(spec) && spec.ExternalTrafficPolicy == old.ExternalTrafficPolicy {
		spec.ExternalTrafficPolicy = ""
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer {
		dropSame(&spec.AllocateLoadBalancerNodePorts, old.AllocateLoadBalancerNodePorts)
		dropSame(&spec.LoadBalancerClass, old.LoadBalancerClass)
	}
}

func dropSame[T comparable](value **T, old *T) {
	if ptr.Equal(*value, old) {
		*value = nil
	}
}

// allocate draws the cluster IP and the node ports that a Service lacks, and checks those that it names.
func allocate(c kind.Cluster, service, old *corev1.Service) error {
	addresses, ports := map[string]bool{}, map[int32]bool{}
	for _, obj := range c.All(corev1.Resource("services")) {
		if other, ok := obj.(*corev1.Service); ok && kube.RefOf(other) != kube.RefOf(service) {
			addresses[other.Spec.ClusterIP], ports[other.Spec.HealthCheckNodePort] = true, true
			for _, port := range other.Spec.Ports {
				ports[port.NodePort] = true
			}
		}
	}
	invalid := func(path *field.Path, value any, detail string) error {
		return apierrors.NewInvalid(service.GroupVersionKind().GroupKind(), service.Name,
			field.ErrorList{field.Invalid(path, value, detail)})
	}
	spec := &service.Spec
	if spec.ClusterIP != "" && spec.ClusterIP != corev1.ClusterIPNone && (old == nil || old.Spec.ClusterIP == "") {
		if address, err := netip.ParseAddr(spec.ClusterIP); err != nil || !serviceRange.Contains(address) ||
			addresses[spec.ClusterIP] {
			return invalid(field.NewPath("spec", "clusterIPs"), []string{spec.ClusterIP},
				fmt.Sprintf("failed to allocate IP %s: it must be a free address in %s", spec.ClusterIP, serviceRange))
		}
	}
	for spec.ClusterIP == "" {
		address := serviceRange.Addr().As4()
		address[2], address[3] = byte(1+c.Random().IntN(254)), byte(c.Random().IntN(256))
		if drawn := netip.AddrFrom4(address).String(); !addresses[drawn] {
			spec.ClusterIP = drawn
		}
	}
	spec.ClusterIPs = []string{spec.ClusterIP}
	if !hasNodePorts(spec) {
		return nil
	}
	var lacking []*int32
	for i := range spec.Ports {
		switch port := &spec.Ports[i].NodePort; {
		case *port == 0 && ptr.Deref(spec.AllocateLoadBalancerNodePorts, true):
			lacking = append(lacking, port)
		case *port != 0 && (ports[*port] || *port < firstNodePort || *port >= firstNodePort+nodePorts):
			return invalid(field.NewPath("spec", "ports").Index(i).Child("nodePort"), *port,
				"provided port is already allocated or not in the valid range")
		}
	}
	for _, port := range spec.Ports {
		ports[port.NodePort] = true
	}
	if hasHealthCheck(spec) && spec.HealthCheckNodePort == 0 {
		lacking = append(lacking, &spec.HealthCheckNodePort)
	}
	if len(ports)+len(lacking) > nodePorts {
		return kind.Failure(500, "", "failed to allocate a nodePort: range is full")
	}
	for _, port := range lacking {
		for *port == 0 || ports[*port] {
			*port = firstNodePort + c.Random().Int32N(nodePorts)
		}
		ports[*port] = true
	}
	return nil
}

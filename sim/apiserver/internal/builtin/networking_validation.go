package builtin

import (
	"cmp"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/seatrial/seatrial/internal/kube"
)

// endpointIP refuses the addresses that mean something else on each machine. Unlike Kubernetes, it takes the
// part of loopback that is the simulated pods' network.
func (c check) endpointIP(address string) {
	if ip, err := netip.ParseAddr(address); err == nil && kube.IsSimulatedAddress(ip) {
		return
	}
	if ip := netutils.ParseIPSloppy(address); c.ip(address) &&
		(ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast()) {
		c.invalid(address, "may not be unspecified, or in the loopback or link-local range")
	}
}

func validateEndpoints(c check, e, _ *corev1.Endpoints) { //nolint:staticcheck // operators still write it
	for i, subset := range e.Subsets {
		at := c.in("subsets").index(i)
		at.needs(len(subset.Addresses)+len(subset.NotReadyAddresses) > 0)
		for name, addresses := range map[string][]corev1.EndpointAddress{"addresses": subset.Addresses,
			"notReadyAddresses": subset.NotReadyAddresses} {
			for j, address := range addresses {
				at := at.in(name).index(j)
				at.in("ip").endpointIP(address.IP)
				at.in("hostname").optional(address.Hostname, dnsLabel)
				if address.NodeName != nil {
					at.in("nodeName").is(*address.NodeName, dnsSubdomain)
				}
			}
		}
		for j, port := range subset.Ports {
			at := at.in("ports").index(j)
			if port.Name != "" || len(subset.Ports) > 1 {
				at.in("name").given(port.Name, dnsLabel)
			}
			at.in("port").port(port.Port)
			at.in("protocol").protocol(port.Protocol)
		}
	}
}

func validateSlice(c check, slice, old *discoveryv1.EndpointSlice) {
	if c.in("addressType").needs(slice.AddressType != "") {
		oneOf(c.in("addressType"), slice.AddressType, discoveryv1.AddressTypeFQDN, discoveryv1.AddressTypeIPv4,
			discoveryv1.AddressTypeIPv6)
	}
	c.in("addressType").immutable(slice.AddressType, cmp.Or(old, slice).AddressType)
	for i, endpoint := range slice.Endpoints {
		at := c.in("endpoints").index(i)
		at.in("addresses").needs(len(endpoint.Addresses) > 0)
		for j, address := range endpoint.Addresses {
			switch at := at.in("addresses").index(j); slice.AddressType {
			case discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6:
				at.endpointIP(address)
			case discoveryv1.AddressTypeFQDN:
				at.add(validation.IsFullyQualifiedDomainName(at.path, address)...)
			}
		}
		if endpoint.Hostname != nil {
			at.in("hostname").is(*endpoint.Hostname, dnsLabel)
		}
		if endpoint.NodeName != nil {
			at.in("nodeName").is(*endpoint.NodeName, dnsSubdomain)
		}
	}
	var names []string
	for i, port := range slice.Ports {
		at := c.in("ports").index(i)
		at.in("name").optional(*port.Name, dnsLabel)
		unique(at.in("name"), &names, *port.Name)
		at.in("protocol").protocol(*port.Protocol)
	}
}

func hostOrWildcard(host string) []string {
	if strings.Contains(host, "*") {
		return validation.IsWildcardDNS1123Subdomain(host)
	}
	return dnsSubdomain(host)
}

func validateIngress(c check, ingress, _ *networkingv1.Ingress) {
	c, spec := c.in("spec"), &ingress.Spec
	if len(spec.Rules) == 0 && spec.DefaultBackend == nil {
		c.invalid(spec.Rules, "either `defaultBackend` or `rules` must be specified")
	}
	if spec.DefaultBackend != nil {
		validateBackend(c.in("defaultBackend"), spec.DefaultBackend)
	}
	if spec.IngressClassName != nil {
		c.in("ingressClassName").is(*spec.IngressClassName, dnsSubdomain)
	}
	for i, tls := range spec.TLS {
		c.in("tls").index(i).in("secretName").optional(tls.SecretName, dnsSubdomain)
		for j, host := range tls.Hosts {
			c.in("tls").index(i).in("hosts").index(j).is(host, hostOrWildcard)
		}
	}
	for i, rule := range spec.Rules {
		c.in("rules").index(i).in("host").optional(rule.Host, hostOrWildcard)
		if rule.HTTP == nil {
			continue
		}
		paths := c.in("rules").index(i).in("http.paths")
		paths.needs(len(rule.HTTP.Paths) > 0)
		for j, path := range rule.HTTP.Paths {
			at := paths.index(j)
			if !at.in("pathType").needs(path.PathType != nil) {
				continue
			}
			switch pathType := *path.PathType; {
			case pathType != networkingv1.PathTypeExact && pathType != networkingv1.PathTypePrefix &&
				pathType != networkingv1.PathTypeImplementationSpecific:
				oneOf(at.in("pathType"), pathType, networkingv1.PathTypeExact, networkingv1.PathTypeImplementationSpecific,
					networkingv1.PathTypePrefix)
			case !strings.HasPrefix(path.Path, "/") &&
				(path.Path != "" || pathType != networkingv1.PathTypeImplementationSpecific):
				at.in("path").invalid(path.Path, "must be an absolute path")
			}
			validateBackend(at.in("backend"), &path.Backend)
		}
	}
}

func validateBackend(c check, backend *networkingv1.IngressBackend) {
	service := backend.Service
	if (service == nil) == (backend.Resource == nil) {
		c.invalid("", "exactly one of resource and service is required")
		return
	}
	if service == nil {
		return
	}
	c.in("service.name").given(service.Name, dnsLabel)
	switch port := service.Port; {
	case port.Name != "" && port.Number != 0:
		c.invalid("", "cannot set both port name & port number")
	case port.Name != "":
		c.in("service.port.name").is(port.Name, validation.IsValidPortName)
	case c.needs(port.Number != 0):
		c.in("service.port.number").port(port.Number)
	}
}

func validateNetworkPolicy(c check, policy, _ *networkingv1.NetworkPolicy) {
	c = c.in("spec")
	c.in("podSelector").selector(&policy.Spec.PodSelector)
	for i, rule := range policy.Spec.Ingress {
		validatePolicyRule(c.in("ingress").index(i), "from", rule.From, rule.Ports)
	}
	for i, rule := range policy.Spec.Egress {
		validatePolicyRule(c.in("egress").index(i), "to", rule.To, rule.Ports)
	}
	for i, policyType := range policy.Spec.PolicyTypes {
		oneOf(c.in("policyTypes").index(i), policyType, networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress)
	}
}

func validatePolicyRule(
	c check, direction string, peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort,
) {
	for i, port := range ports {
		c.in("ports").index(i).in("protocol").protocol(*port.Protocol)
		if port.Port != nil {
			c.in("ports").index(i).in("port").portOrName(*port.Port)
		}
	}
	for i, peer := range peers {
		at := c.in(direction).index(i)
		at.needs(peer.PodSelector != nil || peer.NamespaceSelector != nil || peer.IPBlock != nil)
		at.in("podSelector").selector(peer.PodSelector)
		at.in("namespaceSelector").selector(peer.NamespaceSelector)
		if peer.IPBlock != nil && at.in("ipBlock.cidr").needs(peer.IPBlock.CIDR != "") {
			at.in("ipBlock.cidr").cidr(peer.IPBlock.CIDR)
		}
	}
}

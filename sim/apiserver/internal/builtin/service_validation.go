package builtin

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func validateService(c check, service, old *corev1.Service) {
	c, spec := c.in("spec"), &service.Spec
	oneOf(c.in("type"), spec.Type, corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName,
		corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	c.in("selector").labels(spec.Selector)
	validateServicePorts(c.in("ports"), spec)
	validateAddresses(c, spec)
	validateTraffic(c, spec)
	validateBalancer(c, spec)
	if old == nil {
		return
	}
	if old.Spec.ClusterIP != "" && spec.ClusterIP != "" && spec.ClusterIP != old.Spec.ClusterIP &&
		spec.Type != corev1.ServiceTypeExternalName {
		c.in("clusterIPs").index(0).invalid(spec.ClusterIPs, "may not change once set")
	}
	if hasHealthCheck(spec) && hasHealthCheck(&old.Spec) && spec.HealthCheckNodePort != old.Spec.HealthCheckNodePort {
		c.in("healthCheckNodePort").forbidden("field is immutable")
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer && old.Spec.Type == spec.Type &&
		!ptr.Equal(spec.LoadBalancerClass, old.Spec.LoadBalancerClass) {
		c.in("loadBalancerClass").invalid(spec.LoadBalancerClass, "may not change once set")
	}
}

func validateServicePorts(c check, spec *corev1.ServiceSpec) {
	c.needs(len(spec.Ports) > 0 || spec.ClusterIP == corev1.ClusterIPNone || spec.Type == corev1.ServiceTypeExternalName)
	var names, numbers, nodePorts []string
	for i, port := range spec.Ports {
		at := c.index(i)
		if (port.Name != "" || len(spec.Ports) > 1) && at.in("name").needs(port.Name != "") {
			at.in("name").is(port.Name, dnsLabel)
			unique(at.in("name"), &names, port.Name)
		}
		at.in("port").port(port.Port)
		at.in("protocol").protocol(port.Protocol)
		at.in("targetPort").portOrName(port.TargetPort)
		if port.AppProtocol != nil {
			at.in("appProtocol").is(*port.AppProtocol, qualifiedName)
		}
		unique(at, &numbers, fmt.Sprint(port.Port, "/", port.Protocol))
		if port.NodePort == 0 {
			continue
		}
		if unique(at.in("nodePort"), &nodePorts,
			fmt.Sprint(port.NodePort, "/", port.Protocol)); spec.Type == corev1.ServiceTypeClusterIP {
			at.in("nodePort").forbidden("may not be used when `type` is 'ClusterIP'")
		}
	}
}

func validateAddresses(c check, spec *corev1.ServiceSpec) {
	for i, address := range spec.ExternalIPs {
		c.in("externalIPs").index(i).endpointIP(address)
	}
	if spec.ClusterIP == corev1.ClusterIPNone && hasNodePorts(spec) {
		c.in("clusterIPs").index(0).invalid(spec.ClusterIP, "may not be set to 'None' for "+string(spec.Type)+" services")
	}
	if spec.Type != corev1.ServiceTypeExternalName {
		return
	}
	c.in("externalName").given(strings.TrimSuffix(spec.ExternalName, "."), dnsSubdomain)
	c.forbiddenIfSet("may not be set for ExternalName services", map[string]bool{
		"clusterIPs": spec.ClusterIP != "", "ipFamilies": len(spec.IPFamilies) > 0,
		"ipFamilyPolicy": spec.IPFamilyPolicy != nil,
	})
}

// validateFamilies comes before allocation, and alone.
func validateFamilies(c check, spec *corev1.ServiceSpec) {
	if spec.ClusterIP != "" && spec.ClusterIP != corev1.ClusterIPNone {
		c.in("clusterIPs").index(0).ip(spec.ClusterIP)
	}
	var families []corev1.IPFamily
	for i, family := range spec.IPFamilies {
		oneOf(c.in("ipFamilies").index(i), family, corev1.IPv4Protocol, corev1.IPv6Protocol)
		unique(c.in("ipFamilies").index(i), &families, family)
	}
	if policy := spec.IPFamilyPolicy; policy != nil {
		oneOf(c.in("ipFamilyPolicy"), *policy, corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack,
			corev1.IPFamilyPolicySingleStack)
	}
}

func validateTraffic(c check, spec *corev1.ServiceSpec) {
	if oneOf(c.in("sessionAffinity"), spec.SessionAffinity, corev1.ServiceAffinityClientIP,
		corev1.ServiceAffinityNone); spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		within(c.in("sessionAffinityConfig.clientIP.timeoutSeconds"),
			spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, 1, 86400)
	}
	if isExternal(spec) {
		oneOf(c.in("externalTrafficPolicy"), spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster,
			corev1.ServiceExternalTrafficPolicyLocal)
	} else if spec.ExternalTrafficPolicy != "" {
		c.in("externalTrafficPolicy").invalid(spec.ExternalTrafficPolicy,
			"may only be set for externally-accessible services")
	}
	if spec.HealthCheckNodePort != 0 && !hasHealthCheck(spec) {
		c.in("healthCheckNodePort").invalid(spec.HealthCheckNodePort,
			"may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'")
	}
	if policy := spec.InternalTrafficPolicy; policy != nil {
		oneOf(c.in("internalTrafficPolicy"), *policy, corev1.ServiceInternalTrafficPolicyCluster,
			corev1.ServiceInternalTrafficPolicyLocal)
	}
	if spec.TrafficDistribution != nil {
		oneOf(c.in("trafficDistribution"), *spec.TrafficDistribution, "PreferClose", "PreferSameZone", "PreferSameNode")
	}
}

func validateBalancer(c check, spec *corev1.ServiceSpec) {
	for i, block := range spec.LoadBalancerSourceRanges {
		c.in("LoadBalancerSourceRanges").index(i).cidr(strings.TrimSpace(block))
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		if spec.LoadBalancerClass != nil {
			c.in("loadBalancerClass").is(*spec.LoadBalancerClass, qualifiedName)
		}
		return
	}
	c.forbiddenIfSet("may only be used when `type` is 'LoadBalancer'", map[string]bool{
		"LoadBalancerSourceRanges":      len(spec.LoadBalancerSourceRanges) > 0,
		"loadBalancerClass":             spec.LoadBalancerClass != nil,
		"allocateLoadBalancerNodePorts": spec.AllocateLoadBalancerNodePorts != nil,
	})
}

func validateServiceStatus(c check, service, _ *corev1.Service) {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) > 0 {
		c.in("status.loadBalancer.ingress").forbidden("may only be used when `spec.type` is 'LoadBalancer'")
	}
}

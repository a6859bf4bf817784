package builtin

import (
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

const firstNodePort, nodePorts = 30000, 2768

var serviceRange = netip.MustParsePrefix("10.96.0.0/16")

func services() *kind.Kind {
	k := describe(corev1.SchemeGroupVersion, "Service", "svc")
	k.Categories, k.CreateOnUpdate, k.ReturnsDeleted = inAll, true, true
	k.ValidName, k.Subresources = apivalidation.NameIsDNSLabel, []string{"proxy"}
	return rules[*corev1.Service]{
		defaults: defaultService, prepare: prepareService, validate: validateService,
		fields: map[string]func(*corev1.Service) string{
			"spec.clusterIP": func(s *corev1.Service) string { return s.Spec.ClusterIP },
			"spec.type":      func(s *corev1.Service) string { return string(s.Spec.Type) },
		},
	}.into(k)
}

func hasNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
}

func isExternal(spec *corev1.ServiceSpec) bool {
	return hasNodePorts(spec) || spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0
}

func hasHealthCheck(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

func defaultService(service *corev1.Service) {
	spec := &service.Spec
	orElse(&spec.Type, corev1.ServiceTypeClusterIP)
	if orElse(&spec.SessionAffinity, corev1.ServiceAffinityNone); spec.SessionAffinity == corev1.ServiceAffinityNone {
		spec.SessionAffinityConfig = nil
	} else {
		orPoint(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		orPoint(&spec.SessionAffinityConfig.ClientIP, corev1.ClientIPConfig{})
		orPoint(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		orElse(&port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort.IntVal == 0 && port.TargetPort.StrVal == "" {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if isExternal(spec) {
		orElse(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if spec.Type != corev1.ServiceTypeExternalName {
		orPoint(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		orPoint(&spec.AllocateLoadBalancerNodePorts, true)
	}
}

func prepareService(c kind.Cluster, service, old *corev1.Service) error {
	spec := &service.Spec
	if old != nil {
		carryOver(spec, &old.Spec)
		if spec.Type != corev1.ServiceTypeLoadBalancer {
			service.Status.LoadBalancer = corev1.LoadBalancerStatus{}
		}
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	if ptr.Deref(spec.IPFamilyPolicy, "") == corev1.IPFamilyPolicyRequireDualStack && !selectsNothing(spec) || len(spec.ClusterIPs) > 1 ||
		slices.Contains(spec.IPFamilies, corev1.IPv6Protocol) && !selectsNothing(spec) {
		return kind.Unsupported("IPv6, which Service %s asks for", service.Name)
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	}
	if selectsNothing(spec) {
		orPoint(&spec.IPFamilyPolicy, corev1.IPFamilyPolicyRequireDualStack)
		if *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack && slices.Equal(spec.IPFamilies, []corev1.IPFamily{corev1.IPv4Protocol}) {
			spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol, corev1.IPv6Protocol}
		}
	}
	orPoint(&spec.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack)
	return allocate(c, service, old)
}

// selectsNothing reports whether a Service is headless and has no selector, and so belongs to no IP family.
func selectsNothing(spec *corev1.ServiceSpec) bool {
	return spec.ClusterIP == corev1.ClusterIPNone && len(spec.Selector) == 0
}

// carryOver keeps what was allocated if an update leaves it out, and drops what the new type has no use for.
func carryOver(spec, old *corev1.ServiceSpec) {
	if spec.Type == corev1.ServiceTypeExternalName {
		if spec.ClusterIP == old.ClusterIP {
			spec.ClusterIP, spec.ClusterIPs = "", nil
		}
		spec.IPFamilies, spec.IPFamilyPolicy, spec.InternalTrafficPolicy = nil, nil, nil
	} else {
		orElse(&spec.ClusterIP, old.ClusterIP)
		orElse(&spec.IPFamilyPolicy, old.IPFamilyPolicy)
		if len(spec.IPFamilies) == 0 {
			spec.IPFamilies = old.IPFamilies
		}
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		for _, had := range old.Ports {
			reused := slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool { return p.NodePort == had.NodePort })
			if !hasNodePorts(spec) && port.NodePort == had.NodePort {
				port.NodePort = 0
			} else if hasNodePorts(spec) && port.Name == had.Name && !reused {
				orElse(&port.NodePort, had.NodePort)
			}
		}
	}
	if orElse(&spec.HealthCheckNodePort, old.HealthCheckNodePort); !hasHealthCheck(spec) {
		spec.HealthCheckNodePort = 0
	}
	if !isExternal(spec) && spec.ExternalTrafficPolicy == old.ExternalTrafficPolicy {
		spec.ExternalTrafficPolicy = ""
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer {
		spec.AllocateLoadBalancerNodePorts, spec.LoadBalancerClass = nil, nil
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
		return apierrors.NewInvalid(service.GroupVersionKind().GroupKind(), service.Name, field.ErrorList{field.Invalid(path, value, detail)})
	}
	spec := &service.Spec
	if spec.ClusterIP != "" && spec.ClusterIP != corev1.ClusterIPNone && (old == nil || old.Spec.ClusterIP == "") {
		if address, err := netip.ParseAddr(spec.ClusterIP); err != nil || !serviceRange.Contains(address) || addresses[spec.ClusterIP] {
			return invalid(specPath.Child("clusterIPs"), []string{spec.ClusterIP}, fmt.Sprintf("failed to allocate IP %s: it must be a free address in %s", spec.ClusterIP, serviceRange))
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
			return invalid(specPath.Child("ports").Index(i).Child("nodePort"), *port, "provided port is already allocated or not in the valid range")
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

func validateService(service, old *corev1.Service) field.ErrorList {
	spec := &service.Spec
	errs := oneOf(specPath.Child("type"), spec.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	headless := spec.ClusterIP == corev1.ClusterIPNone
	if len(spec.Ports) == 0 && !headless && spec.Type != corev1.ServiceTypeExternalName {
		errs = append(errs, field.Required(specPath.Child("ports"), ""))
	}
	if headless && hasNodePorts(spec) {
		errs = append(errs, field.Invalid(specPath.Child("clusterIPs").Index(0), spec.ClusterIP, "may not be set to 'None' for "+string(spec.Type)+" services"))
	}
	var names []string
	for i, port := range spec.Ports {
		path := specPath.Child("ports").Index(i)
		if port.Name != "" || len(spec.Ports) > 1 {
			errs = append(errs, uniqueLabel(&names, port.Name, path.Child("name"))...)
		}
		errs = append(errs, each(path.Child("port"), port.Port, validation.IsValidPortNum(int(port.Port)))...)
		if port.NodePort != 0 && spec.Type == corev1.ServiceTypeClusterIP {
			errs = append(errs, field.Forbidden(path.Child("nodePort"), "may not be used when `type` is 'ClusterIP'"))
		}
	}
	if old != nil && old.Spec.ClusterIP != "" && spec.ClusterIP != "" && spec.ClusterIP != old.Spec.ClusterIP {
		errs = append(errs, field.Invalid(specPath.Child("clusterIPs").Index(0), spec.ClusterIPs, "may not change once set"))
	}
	return errs
}

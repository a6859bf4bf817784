package builtin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func services(minor int) *kind.Kind {
	k := describe(corev1.SchemeGroupVersion, "Service", "svc")
	k.Categories, k.CreateOnUpdate, k.ReturnsDeleted = inAll, true, true
	k.ValidName, k.Subresources = apivalidation.NameIsDNSLabel, []string{"proxy"}
	k.Shown = showService
	if minor < 36 {
		k.ValidName = apivalidation.NameIsDNS1035Label
	}
	return rules[*corev1.Service]{
		defaults: defaultService, prepare: prepareService, validate: validateService, validateStatus: validateServiceStatus,
		fields: map[string]func(*corev1.Service) string{
			"spec.clusterIP": func(s *corev1.Service) string { return s.Spec.ClusterIP },
			"spec.type":      func(s *corev1.Service) string { return string(s.Spec.Type) },
		},
	}.into(k)
}

// showService hides the traffic policy that a Service keeps when it becomes an ExternalName.
func showService(obj kube.Object) kube.Object {
	service, _ := obj.(*corev1.Service)
	if service.Spec.Type == corev1.ServiceTypeExternalName && service.Spec.InternalTrafficPolicy != nil {
		service = kind.Shallow(service)
		service.Spec.InternalTrafficPolicy = nil
	}
	return service
}

func hasNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
}

func isExternal(spec *corev1.ServiceSpec) bool {
	return hasNodePorts(spec) || spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0
}

func hasHealthCheck(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer &&
		spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

func defaultService(service *corev1.Service) {
	spec := &service.Spec
	orElse(&spec.Type, corev1.ServiceTypeClusterIP)
	if orElse(&spec.SessionAffinity, corev1.ServiceAffinityNone); spec.SessionAffinity == corev1.ServiceAffinityNone {
		spec.SessionAffinityConfig = nil
	} else if spec.SessionAffinity == corev1.ServiceAffinityClientIP {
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
	for i, ingress := range service.Status.LoadBalancer.Ingress {
		if ingress.IP != "" {
			orPoint(&service.Status.LoadBalancer.Ingress[i].IPMode, corev1.LoadBalancerIPModeVIP)
		}
	}
}

func prepareService(c kind.Cluster, service, old *corev1.Service) error {
	spec := &service.Spec
	if old != nil {
		carryOver(spec, &old.Spec)
		dropUnused(spec, &old.Spec)
		if spec.Type != corev1.ServiceTypeLoadBalancer {
			service.Status.LoadBalancer = corev1.LoadBalancerStatus{}
		}
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	if errs := checked(func(c check) { validateFamilies(c.in("spec"), spec) }); len(errs) > 0 {
		return apierrors.NewInvalid(service.GroupVersionKind().GroupKind(), service.Name, errs)
	}
	if ptr.Deref(spec.IPFamilyPolicy, "") == corev1.IPFamilyPolicyRequireDualStack && !selectsNothing(spec) ||
		len(spec.ClusterIPs) > 1 ||
		slices.Contains(spec.IPFamilies, corev1.IPv6Protocol) && !selectsNothing(spec) {
		return kind.Unsupported("IPv6, which Service %s asks for", service.Name)
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
	}
	if selectsNothing(spec) {
		orPoint(&spec.IPFamilyPolicy, corev1.IPFamilyPolicyRequireDualStack)
		if *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack &&
			slices.Equal(spec.IPFamilies, []corev1.IPFamily{corev1.IPv4Protocol}) {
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

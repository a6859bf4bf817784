package builtin

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func networking() []*kind.Kind {
	endpoints := describe(corev1.SchemeGroupVersion, "Endpoints", "ep")
	endpoints.CreateOnUpdate = true
	slice := describe(discoveryv1.SchemeGroupVersion, "EndpointSlice")
	ingress := describe(networkingv1.SchemeGroupVersion, "Ingress", "ing")
	class := describe(networkingv1.SchemeGroupVersion, "IngressClass")
	class.Namespaced = false
	policy := describe(networkingv1.SchemeGroupVersion, "NetworkPolicy", "netpol")
	for _, k := range []*kind.Kind{slice, ingress, class, policy} {
		k.CountsGenerations = true
	}
	return []*kind.Kind{
		class, rules[*networkingv1.Ingress]{validate: validateIngress}.into(ingress),
		rules[*corev1.Endpoints]{validate: validateEndpoints, defaults: func(e *corev1.Endpoints) { //nolint:staticcheck // operators still write it
			for _, subset := range e.Subsets {
				for i := range subset.Ports {
					orElse(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
				}
			}
		}}.into(endpoints),
		rules[*discoveryv1.EndpointSlice]{prepare: prepareSlice, validate: validateSlice,
			defaults: func(s *discoveryv1.EndpointSlice) {
				for i := range s.Ports {
					orPoint(&s.Ports[i].Name, "")
					orPoint(&s.Ports[i].Protocol, corev1.ProtocolTCP)
				}
			}}.into(slice),
		rules[*networkingv1.NetworkPolicy]{defaults: defaultNetworkPolicy, validate: validateNetworkPolicy}.into(policy),
	}
}

func defaultNetworkPolicy(policy *networkingv1.NetworkPolicy) {
	spec := &policy.Spec
	if len(spec.PolicyTypes) == 0 {
		spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
		if len(spec.Egress) > 0 {
			spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
	overTCP := func(ports []networkingv1.NetworkPolicyPort) {
		for i := range ports {
			orPoint(&ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
	for _, rule := range spec.Ingress {
		overTCP(rule.Ports)
	}
	for _, rule := range spec.Egress {
		overTCP(rule.Ports)
	}
}

// prepareSlice counts a change of labels as a new generation.
func prepareSlice(_ kind.Cluster, slice, old *discoveryv1.EndpointSlice) error {
	if old != nil && !maps.Equal(slice.Labels, old.Labels) {
		slice.Generation = old.Generation + 1
	}
	return nil
}

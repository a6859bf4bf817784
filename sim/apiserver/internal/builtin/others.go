package builtin

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// access returns the kinds of RBAC, which are stored but not enforced.
func access() []*kind.Kind {
	named := func(name string, namespaced bool) *kind.Kind {
		k := describe(rbacv1.SchemeGroupVersion, name)
		k.Namespaced, k.CreateOnUpdate, k.ValidName = namespaced, true, pathSegmentName
		return k
	}
	account := describe(corev1.SchemeGroupVersion, "ServiceAccount", "sa")
	account.ReturnsDeleted, account.Subresources = true, []string{"token"}
	return []*kind.Kind{
		account, named("Role", true), named("ClusterRole", false),
		rules[*rbacv1.RoleBinding]{
			defaults: func(b *rbacv1.RoleBinding) { defaultBinding(&b.RoleRef, b.Subjects) },
			validate: func(b, old *rbacv1.RoleBinding) field.ErrorList {
				orElse(&old, b)
				return sameRole(b.RoleRef, old.RoleRef)
			},
		}.into(named("RoleBinding", true)),
		rules[*rbacv1.ClusterRoleBinding]{
			defaults: func(b *rbacv1.ClusterRoleBinding) { defaultBinding(&b.RoleRef, b.Subjects) },
			validate: func(b, old *rbacv1.ClusterRoleBinding) field.ErrorList {
				orElse(&old, b)
				return sameRole(b.RoleRef, old.RoleRef)
			},
		}.into(named("ClusterRoleBinding", false)),
	}
}

func defaultBinding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	orElse(&role.APIGroup, rbacv1.GroupName)
	for i := range subjects {
		if subjects[i].Kind != rbacv1.ServiceAccountKind {
			orElse(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func sameRole(role, old rbacv1.RoleRef) field.ErrorList {
	if role != old {
		return field.ErrorList{field.Invalid(field.NewPath("roleRef"), role, "cannot change roleRef")}
	}
	return nil
}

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
		ingress, class,
		rules[*corev1.Endpoints]{defaults: func(e *corev1.Endpoints) { //nolint:staticcheck // operators still write it
			for _, subset := range e.Subsets {
				for i := range subset.Ports {
					orElse(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
				}
			}
		}}.into(endpoints),
		rules[*discoveryv1.EndpointSlice]{defaults: func(s *discoveryv1.EndpointSlice) {
			for i := range s.Ports {
				orPoint(&s.Ports[i].Name, "")
				orPoint(&s.Ports[i].Protocol, corev1.ProtocolTCP)
			}
		}}.into(slice),
		rules[*networkingv1.NetworkPolicy]{defaults: defaultNetworkPolicy}.into(policy),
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

func plain() []*kind.Kind {
	lease := describe(coordinationv1.SchemeGroupVersion, "Lease")
	lease.CreateOnUpdate, lease.NeedsVersion = true, true
	budget := describe(policyv1.SchemeGroupVersion, "PodDisruptionBudget", "pdb")
	budget.CountsGenerations, budget.NeedsVersion, budget.ValidName = true, true, pathSegmentName
	priority := describe(schedulingv1.SchemeGroupVersion, "PriorityClass", "pc")
	priority.Namespaced, priority.CountsGenerations = false, true
	template := describe(corev1.SchemeGroupVersion, "PodTemplate")
	template.CountsGenerations, template.ReturnsDeleted = true, true
	return []*kind.Kind{
		lease,
		rules[*policyv1.PodDisruptionBudget]{validate: func(b, _ *policyv1.PodDisruptionBudget) field.ErrorList {
			if b.Spec.MinAvailable != nil && b.Spec.MaxUnavailable != nil {
				return field.ErrorList{field.Invalid(specPath, b.Spec, "minAvailable and maxUnavailable cannot be both set")}
			}
			return nil
		}}.into(budget),
		rules[*schedulingv1.PriorityClass]{defaults: func(c *schedulingv1.PriorityClass) {
			orPoint(&c.PreemptionPolicy, corev1.PreemptLowerPriority)
		}}.into(priority),
		rules[*corev1.PodTemplate]{defaults: func(t *corev1.PodTemplate) { defaultPodSpec(&t.Template.Spec) }}.into(template),
	}
}

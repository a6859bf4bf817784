package builtin

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func plain() []*kind.Kind {
	lease := describe(coordinationv1.SchemeGroupVersion, "Lease")
	lease.CreateOnUpdate, lease.NeedsVersion, lease.ValidFinalizer = true, true, nil
	budget := describe(policyv1.SchemeGroupVersion, "PodDisruptionBudget", "pdb")
	budget.CountsGenerations, budget.NeedsVersion, budget.ValidName, budget.ValidFinalizer = true, true,
		pathSegmentName, nil
	priority := describe(schedulingv1.SchemeGroupVersion, "PriorityClass", "pc")
	priority.Namespaced, priority.CountsGenerations = false, true
	template := describe(corev1.SchemeGroupVersion, "PodTemplate")
	template.CountsGenerations, template.ReturnsDeleted = true, true
	return []*kind.Kind{
		rules[*coordinationv1.Lease]{validate: func(c check, l, _ *coordinationv1.Lease) {
			atLeast(c.in("spec.leaseDurationSeconds"), l.Spec.LeaseDurationSeconds, 1)
			atLeast(c.in("spec.leaseTransitions"), l.Spec.LeaseTransitions, 0)
		}}.into(lease),
		rules[*policyv1.PodDisruptionBudget]{validate: func(c check, b, _ *policyv1.PodDisruptionBudget) {
			if b.Spec.MinAvailable != nil && b.Spec.MaxUnavailable != nil {
				c.in("spec").invalid(b.Spec, "minAvailable and maxUnavailable cannot be both set")
			}
			c.in("spec.minAvailable").amount(b.Spec.MinAvailable, true)
			c.in("spec.maxUnavailable").amount(b.Spec.MaxUnavailable, true)
			c.in("spec.selector").selector(b.Spec.Selector)
			if policy := b.Spec.UnhealthyPodEvictionPolicy; policy != nil {
				oneOf(c.in("spec.unhealthyPodEvictionPolicy"), *policy, policyv1.AlwaysAllow, policyv1.IfHealthyBudget)
			}
		}}.into(budget),
		rules[*schedulingv1.PriorityClass]{defaults: func(c *schedulingv1.PriorityClass) {
			orPoint(&c.PreemptionPolicy, corev1.PreemptLowerPriority)
		}}.into(priority),
		rules[*corev1.PodTemplate]{defaults: func(t *corev1.PodTemplate) { defaultPodSpec(&t.Template.Spec) }}.into(template),
	}
}

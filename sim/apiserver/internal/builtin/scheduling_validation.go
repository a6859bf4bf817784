package builtin

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// validateScheduling checks the parts of a pod's spec that say where it may run.
func validateScheduling(c check, spec *corev1.PodSpec) {
	c.in("nodeSelector").labels(spec.NodeSelector)
	var gates []string
	for i, gate := range spec.SchedulingGates {
		c.in("schedulingGates").index(i).is(gate.Name, qualifiedName)
		unique(c.in("schedulingGates").index(i), &gates, gate.Name)
	}
	for i, toleration := range spec.Tolerations {
		validateToleration(c.in("tolerations").index(i), toleration)
	}
	for i, constraint := range spec.TopologySpreadConstraints {
		at := c.in("topologySpreadConstraints").index(i)
		atLeast(at.in("maxSkew"), &constraint.MaxSkew, 1)
		at.in("topologyKey").needs(constraint.TopologyKey != "")
		oneOf(at.in("whenUnsatisfiable"), constraint.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
		at.in("labelSelector").selector(constraint.LabelSelector)
		for _, later := range spec.TopologySpreadConstraints[i+1:] {
			if later.TopologyKey == constraint.TopologyKey && later.WhenUnsatisfiable == constraint.WhenUnsatisfiable {
				at.add(field.Duplicate(at.in("{topologyKey, whenUnsatisfiable}").path, constraint.TopologyKey))
			}
		}
	}
	if spec.Affinity == nil {
		return
	}
	if a := spec.Affinity.NodeAffinity; a != nil && a.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		validateNodeSelector(c.in("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"),
			a.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity.PodAffinity; a != nil {
		validatePodAffinity(c.in("affinity.podAffinity"), a)
	}
	if a := spec.Affinity.PodAntiAffinity; a != nil {
		validatePodAffinity(c.in("affinity.podAntiAffinity"), (*corev1.PodAffinity)(a))
	}
}

func validateToleration(c check, t corev1.Toleration) {
	c.in("key").optional(t.Key, qualifiedName)
	if t.Key == "" && t.Operator != corev1.TolerationOpExists {
		c.in("operator").invalid(t.Operator,
			"operator must be Exists when `key` is empty, which means \"match all values and all keys\"")
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		c.in("effect").invalid(t.Effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
	}
	switch t.Operator {
	case corev1.TolerationOpEqual, "":
		c.in("operator").is(t.Value, content.IsLabelValue)
	case corev1.TolerationOpExists:
		if t.Value != "" {
			c.in("operator").invalid(t.Value, "value must be empty when `operator` is 'Exists'")
		}
	default:
		oneOf(c.in("operator"), t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
	}
	if t.Effect != "" {
		oneOf(c.in("effect"), t.Effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule,
			corev1.TaintEffectNoExecute)
	}
}

func validateNodeSelector(c check, selector *corev1.NodeSelector) {
	c.in("nodeSelectorTerms").needs(len(selector.NodeSelectorTerms) > 0)
	for i, term := range selector.NodeSelectorTerms {
		for j, requirement := range term.MatchExpressions {
			at := c.in("nodeSelectorTerms").index(i).in("matchExpressions").index(j)
			at.in("key").is(requirement.Key, qualifiedName)
			switch requirement.Operator {
			case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
				at.in("values").needs(len(requirement.Values) > 0)
			case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
				at.in("values").needs(len(requirement.Values) == 1)
			case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
				if len(requirement.Values) > 0 {
					at.in("values").forbidden("may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
				}
			default:
				at.in("operator").invalid(requirement.Operator, "not a valid selector operator")
			}
			for k, value := range requirement.Values {
				at.in("values").index(k).is(value, content.IsLabelValue)
			}
		}
	}
}

func validatePodAffinity(c check, affinity *corev1.PodAffinity) {
	term := func(c check, term *corev1.PodAffinityTerm) {
		c.in("labelSelector").selector(term.LabelSelector)
		c.in("namespaceSelector").selector(term.NamespaceSelector)
		c.in("topologyKey").needs(term.TopologyKey != "")
		c.in("topologyKey").is(term.TopologyKey, qualifiedName)
	}
	for i := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		term(c.in("requiredDuringSchedulingIgnoredDuringExecution").index(i),
			&affinity.RequiredDuringSchedulingIgnoredDuringExecution[i])
	}
	for i, weighted := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := c.in("preferredDuringSchedulingIgnoredDuringExecution").index(i)
		within(at.in("weight"), &weighted.Weight, 1, 100)
		term(at.in("podAffinityTerm"), &weighted.PodAffinityTerm)
	}
}

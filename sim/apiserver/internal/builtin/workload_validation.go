package builtin

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// validateWorkloadSelector reports whether the selector can be read. If not, the template goes unchecked.
func validateWorkloadSelector(spec check, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) bool {
	if spec.in("selector").needs(selector != nil) {
		validateNotEmpty(spec.in("selector"), selector)
	}
	readable := validateSelected(spec, selector, template)
	if !readable {
		spec.in("selector").invalid(selector, "invalid label selector")
	}
	return readable
}

func validateNotEmpty(c check, selector *metav1.LabelSelector) {
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		c.invalid(selector, "empty selector is invalid")
	}
}

// validateReplicated is given the selector twice for a create.
func validateReplicated(
	spec check, selector, oldSelector *metav1.LabelSelector, template *corev1.PodTemplateSpec, minor int,
) {
	spec.in("selector").immutable(selector, oldSelector)
	if validateWorkloadSelector(spec, selector, template) {
		validateTemplate(spec.in("template"), template, minor)
		validateLongLived(spec.in("template.spec"), &template.Spec)
	}
}

func validateDeployment(c check, spec, old *appsv1.DeploymentSpec, minor int) {
	validateReplicated(c, spec.Selector, old.Selector, &spec.Template, minor)
	atLeast(c.in("replicas"), spec.Replicas, 0)
	atLeast(c.in("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(c.in("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	atLeast(c.in("progressDeadlineSeconds"), spec.ProgressDeadlineSeconds, max(0, spec.MinReadySeconds+1))
	switch rolling, at := spec.Strategy.RollingUpdate, c.in("strategy.rollingUpdate"); spec.Strategy.Type {
	case appsv1.RecreateDeploymentStrategyType:
		if rolling != nil {
			at.forbidden("may not be specified when strategy `type` is 'Recreate'")
		}
	case appsv1.RollingUpdateDeploymentStrategyType:
		if down, up := at.in("maxUnavailable").amount(rolling.MaxUnavailable, true),
			at.in("maxSurge").amount(rolling.MaxSurge, false); down == 0 && up == 0 {
			at.in("maxUnavailable").invalid(0, "may not be 0 when `maxSurge` is 0")
		}
	default:
		oneOf(c.in("strategy"), spec.Strategy.Type, appsv1.RecreateDeploymentStrategyType,
			appsv1.RollingUpdateDeploymentStrategyType)
	}
}

func validateDaemonSet(c check, spec, old *appsv1.DaemonSetSpec, minor int) {
	c.in("selector").immutable(spec.Selector, old.Selector)
	validateNotEmpty(c.in("selector"), spec.Selector)
	validateSelected(c, spec.Selector, &spec.Template)
	validateTemplate(c.in("template"), &spec.Template, minor)
	validateLongLived(c.in("template.spec"), &spec.Template.Spec)
	atLeast(c.in("minReadySeconds"), &spec.MinReadySeconds, 0)
	atLeast(c.in("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	strategy := spec.UpdateStrategy
	if oneOf(c.in("updateStrategy"), strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType,
		appsv1.OnDeleteDaemonSetStrategyType); strategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return
	}
	at := c.in("updateStrategy.rollingUpdate")
	switch down, up := at.in("maxUnavailable").amount(strategy.RollingUpdate.MaxUnavailable, true),
		at.in("maxSurge").amount(strategy.RollingUpdate.MaxSurge, true); {
	case down != 0 && up != 0:
		at.in("maxSurge").invalid(up, "may not be set when maxUnavailable is non-zero")
	case down == 0 && up == 0:
		at.in("maxUnavailable").required()
	}
}

func validateCounts(status check, replicas, ready, available int32) {
	atLeast(status.in("replicas"), &replicas, 0)
	validateShare(status.in("readyReplicas"), ready, replicas)
	validateShare(status.in("availableReplicas"), available, replicas)
	if available > ready {
		status.in("availableReplicas").invalid(available, "cannot be greater than status.readyReplicas")
	}
}

func validateShare(c check, share, replicas int32) {
	if atLeast(c, &share, 0); share > replicas {
		c.invalid(share, "cannot be greater than status.replicas")
	}
}

func validateCollisions(status check, collisions, old *int32) {
	if old != nil && (collisions == nil || *collisions < *old) {
		status.in("collisionCount").invalid(ptr.Deref(collisions, 0), "cannot be decremented")
	}
}

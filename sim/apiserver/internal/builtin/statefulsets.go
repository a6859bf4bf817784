package builtin

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func statefulSets(minor, patch int) *kind.Kind {
	hasMaxUnavailable := minor >= 37 || minor == 35 && patch <= 3
	k := workload("StatefulSet", "sts")
	k.ValidName = apivalidation.NameIsDNSLabel
	k.Restore = func(obj kube.Object) {
		set, _ := obj.(*appsv1.StatefulSet)
		for i := range set.Spec.VolumeClaimTemplates {
			set.Spec.VolumeClaimTemplates[i].SetGroupVersionKind(kube.ClaimKind)
		}
	}
	k.Scale = scaleOf(func(s *appsv1.StatefulSet) (*int32, int32, *metav1.LabelSelector) {
		return s.Spec.Replicas, s.Status.Replicas, s.Spec.Selector
	})
	return rules[*appsv1.StatefulSet]{
		defaults: func(set *appsv1.StatefulSet) { defaultStatefulSet(&set.Spec, hasMaxUnavailable) },
		prepare: func(_ kind.Cluster, set, _ *appsv1.StatefulSet) error {
			if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && !hasMaxUnavailable {
				rolling.MaxUnavailable = nil
			}
			return nil
		},
		validate: func(c check, set, old *appsv1.StatefulSet) {
			if old == nil {
				validateStatefulSet(c.in("spec"), &set.Spec, true, minor)
				validateNewStatefulSet(c.in("spec"), &set.Spec)
			} else if !kind.Same(&set.Spec, &old.Spec) {
				validateStatefulSet(c.in("spec"), &set.Spec, !kind.Same(&set.Spec.Template, &old.Spec.Template) ||
					!sameClaims(&set.Spec, &old.Spec), minor)
				validateStatefulSetChange(c.in("spec"), &set.Spec, &old.Spec, minor)
			}
		},
		validateStatus: validateStatefulSetStatus,
	}.into(k)
}

func defaultStatefulSet(spec *appsv1.StatefulSetSpec, hasMaxUnavailable bool) {
	orElse(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	orPoint(&spec.Replicas, 1)
	orPoint(&spec.RevisionHistoryLimit, 10)
	// A type that is given without its block stays without.
	strategy := &spec.UpdateStrategy
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		orPoint(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if rolling := strategy.RollingUpdate; rolling != nil && strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType {
		orPoint(&rolling.Partition, 0)
		if hasMaxUnavailable {
			orPoint(&rolling.MaxUnavailable, intstr.FromInt32(1))
		}
	}
	orPoint(&spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	orElse(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	orElse(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	defaultPodSpec(&spec.Template.Spec)
	for i := range spec.VolumeClaimTemplates {
		spec.VolumeClaimTemplates[i].SetGroupVersionKind(kube.ClaimKind)
		defaultClaim(&spec.VolumeClaimTemplates[i])
	}
}

func validateStatefulSet(c check, spec *appsv1.StatefulSetSpec, newTemplate bool, minor int) {
	const retain, remove = appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	atLeast(c.in("replicas"), spec.Replicas, 0)
	atLeast(c.in("minReadySeconds"), &spec.MinReadySeconds, 0)
	if spec.Ordinals != nil {
		atLeast(c.in("ordinals.start"), &spec.Ordinals.Start, 0)
	}
	if policy := spec.PodManagementPolicy; policy != appsv1.OrderedReadyPodManagement &&
		policy != appsv1.ParallelPodManagement {
		c.in("podManagementPolicy").invalid(policy, "must be 'OrderedReady' or 'Parallel'")
	}
	oneOf(c.in("persistentVolumeClaimRetentionPolicy.whenDeleted"),
		spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, retain, remove)
	oneOf(c.in("persistentVolumeClaimRetentionPolicy.whenScaled"),
		spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, retain, remove)
	validateUpdateStrategy(c.in("updateStrategy"), spec.UpdateStrategy)
	validateLongLived(c.in("template.spec"), &spec.Template.Spec)
	if validateWorkloadSelector(c, spec.Selector, &spec.Template) && newTemplate {
		validateTemplate(c.in("template"), asControlled(spec), minor)
	}
}

// asControlled returns the template with what the controller puts in its pods: a volume for each claim, and no host
// name of its own.
func asControlled(spec *appsv1.StatefulSetSpec) *corev1.PodTemplateSpec {
	template := spec.Template
	template.Spec.Hostname, template.Spec.Subdomain, template.Spec.Volumes = "", "", nil
	var claims []string
	for _, claim := range spec.VolumeClaimTemplates {
		if !slices.Contains(claims, claim.Name) {
			claims = append(claims, claim.Name)
			template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{
				Name: claim.Name, VolumeSource: corev1.VolumeSource{
					PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name},
				},
			})
		}
	}
	for _, volume := range spec.Template.Spec.Volumes {
		if !slices.Contains(claims, volume.Name) {
			template.Spec.Volumes = append(template.Spec.Volumes, volume)
		}
	}
	return &template
}

func validateNewStatefulSet(c check, spec *appsv1.StatefulSetSpec) {
	c.in("serviceName").optional(spec.ServiceName, dnsLabel)
	for i := range spec.VolumeClaimTemplates {
		validateClaimSpec(c.in("volumeClaimTemplates").index(i).in("spec"), &spec.VolumeClaimTemplates[i].Spec)
	}
}

func validateUpdateStrategy(c check, strategy appsv1.StatefulSetUpdateStrategy) {
	switch rolling := strategy.RollingUpdate; {
	case strategy.Type != appsv1.RollingUpdateStatefulSetStrategyType &&
		strategy.Type != appsv1.OnDeleteStatefulSetStrategyType:
		c.invalid(strategy, "must be 'RollingUpdate' or 'OnDelete'")
	case rolling == nil:
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		c.in("rollingUpdate").invalid(rolling, "only allowed for updateStrategy 'RollingUpdate'")
	default:
		atLeast(c.in("rollingUpdate.partition"), rolling.Partition, 0)
		if at := c.in("rollingUpdate.maxUnavailable"); rolling.MaxUnavailable != nil &&
			at.amount(rolling.MaxUnavailable, true) == 0 {
			at.invalid(rolling.MaxUnavailable.String(), "cannot be 0")
		}
	}
}

func sameClaims(spec, old *appsv1.StatefulSetSpec) bool {
	return slices.EqualFunc(spec.VolumeClaimTemplates, old.VolumeClaimTemplates,
		func(a, b corev1.PersistentVolumeClaim) bool { return kind.Same(&a, &b) })
}

func validateStatefulSetChange(c check, spec, old *appsv1.StatefulSetSpec, minor int) {
	before := len(*c.errs)
	c.in("selector").immutable(spec.Selector, old.Selector)
	c.in("serviceName").immutable(spec.ServiceName, old.ServiceName)
	c.in("podManagementPolicy").immutable(spec.PodManagementPolicy, old.PodManagementPolicy)
	if !sameClaims(spec, old) {
		c.in("volumeClaimTemplates").invalid(spec.VolumeClaimTemplates, apivalidation.FieldImmutableErrorMsg)
	}
	if len(*c.errs) > before && minor < 37 {
		*c.errs = (*c.errs)[:before]
		c.forbidden("updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', " +
			"'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")
	}
}

func validateStatefulSetStatus(c check, set, old *appsv1.StatefulSet) {
	status := &set.Status
	c = c.in("status")
	validateCounts(c, status.Replicas, status.ReadyReplicas, status.AvailableReplicas)
	validateShare(c.in("currentReplicas"), status.CurrentReplicas, status.Replicas)
	validateShare(c.in("updatedReplicas"), status.UpdatedReplicas, status.Replicas)
	validateCollisions(c, status.CollisionCount, old.Status.CollisionCount)
}

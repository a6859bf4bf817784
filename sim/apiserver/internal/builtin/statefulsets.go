package builtin

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func statefulSets(minor int) *kind.Kind {
	k := workload("StatefulSet", "sts")
	k.ValidName = apivalidation.NameIsDNSLabel
	k.Scale = scaleOf(func(s *appsv1.StatefulSet) (*int32, int32, *metav1.LabelSelector) {
		return s.Spec.Replicas, s.Status.Replicas, s.Spec.Selector
	})
	return rules[*appsv1.StatefulSet]{
		defaults: func(set *appsv1.StatefulSet) { defaultStatefulSet(&set.Spec, minor) },
		validate: func(set, old *appsv1.StatefulSet) field.ErrorList {
			if old == nil {
				return append(validateStatefulSet(&set.Spec, nil), validateNewStatefulSet(&set.Spec)...)
			}
			return append(validateStatefulSet(&set.Spec, &old.Spec), fixedInStatefulSet(&set.Spec, &old.Spec, minor)...)
		},
		validateStatus: validateStatefulSetStatus,
	}.into(k)
}

func defaultStatefulSet(spec *appsv1.StatefulSetSpec, minor int) {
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
		orPoint(&rolling.MaxUnavailable, intstr.FromInt32(1))
		if minor < 37 {
			rolling.MaxUnavailable = nil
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

func validateStatefulSet(spec, old *appsv1.StatefulSetSpec) field.ErrorList {
	const retain, remove = appsv1.RetainPersistentVolumeClaimRetentionPolicyType, appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	retention, path := spec.PersistentVolumeClaimRetentionPolicy, specPath.Child("persistentVolumeClaimRetentionPolicy")
	errs := slices.Concat(
		nonNegative(*spec.Replicas, specPath.Child("replicas")),
		nonNegative(spec.MinReadySeconds, specPath.Child("minReadySeconds")),
		oneOf(path.Child("whenDeleted"), retention.WhenDeleted, retain, remove),
		oneOf(path.Child("whenScaled"), retention.WhenScaled, retain, remove),
		validateUpdateStrategy(spec.UpdateStrategy),
		validateSelected(spec.Selector, &spec.Template),
	)
	if spec.Ordinals != nil {
		errs = append(errs, nonNegative(spec.Ordinals.Start, specPath.Child("ordinals.start"))...)
	}
	if old == nil || !kind.Same(&spec.Template, &old.Template) {
		var claims []string
		for _, claim := range spec.VolumeClaimTemplates {
			claims = append(claims, claim.Name)
		}
		errs = append(errs, validateTemplate(&spec.Template, templatePath, claims, corev1.RestartPolicyAlways)...)
	}
	return errs
}

func validateNewStatefulSet(spec *appsv1.StatefulSetSpec) (errs field.ErrorList) {
	if policy := spec.PodManagementPolicy; policy != appsv1.OrderedReadyPodManagement && policy != appsv1.ParallelPodManagement {
		errs = append(errs, field.Invalid(specPath.Child("podManagementPolicy"), policy, "must be 'OrderedReady' or 'Parallel'"))
	}
	if spec.ServiceName != "" {
		errs = append(errs, each(specPath.Child("serviceName"), spec.ServiceName, validation.IsDNS1123Label(spec.ServiceName))...)
	}
	for i := range spec.VolumeClaimTemplates {
		errs = append(errs, validateClaimSpec(&spec.VolumeClaimTemplates[i].Spec, specPath.Child("volumeClaimTemplates").Index(i).Child("spec"))...)
	}
	return errs
}

func validateUpdateStrategy(strategy appsv1.StatefulSetUpdateStrategy) field.ErrorList {
	path, rolling := specPath.Child("updateStrategy"), strategy.RollingUpdate
	switch {
	case strategy.Type != appsv1.RollingUpdateStatefulSetStrategyType && strategy.Type != appsv1.OnDeleteStatefulSetStrategyType:
		return field.ErrorList{field.Invalid(path, strategy, "must be 'RollingUpdate' or 'OnDelete'")}
	case rolling == nil:
		return nil
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		return field.ErrorList{field.Invalid(path.Child("rollingUpdate"), rolling, "only allowed for updateStrategy 'RollingUpdate'")}
	}
	errs := nonNegative(*rolling.Partition, path.Child("rollingUpdate", "partition"))
	if most := rolling.MaxUnavailable; most != nil {
		if n, err := intstr.GetScaledValueFromIntOrPercent(most, 100, false); err != nil || n < 1 || most.Type == intstr.String && n > 100 {
			errs = append(errs, field.Invalid(path.Child("rollingUpdate", "maxUnavailable"), *most, "must be a number above 0, or from 1% to 100%"))
		}
	}
	return errs
}

func fixedInStatefulSet(spec, old *appsv1.StatefulSetSpec, minor int) field.ErrorList {
	errs := slices.Concat(
		immutable(spec.Selector, old.Selector, specPath.Child("selector")),
		immutable(spec.ServiceName, old.ServiceName, specPath.Child("serviceName")),
		immutable(spec.PodManagementPolicy, old.PodManagementPolicy, specPath.Child("podManagementPolicy")),
	)
	if !slices.EqualFunc(spec.VolumeClaimTemplates, old.VolumeClaimTemplates, func(a, b corev1.PersistentVolumeClaim) bool { return kind.Same(&a, &b) }) {
		errs = append(errs, field.Invalid(specPath.Child("volumeClaimTemplates"), spec.VolumeClaimTemplates, apivalidation.FieldImmutableErrorMsg))
	}
	if len(errs) > 0 && minor < 37 {
		return field.ErrorList{field.Forbidden(specPath, "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', "+
			"'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")}
	}
	return errs
}

func validateStatefulSetStatus(set, _ *appsv1.StatefulSet) field.ErrorList {
	status, path := &set.Status, field.NewPath("status")
	errs := nonNegative(status.Replicas, path.Child("replicas"))
	for name, count := range map[string]int32{
		"readyReplicas": status.ReadyReplicas, "currentReplicas": status.CurrentReplicas,
		"updatedReplicas": status.UpdatedReplicas, "availableReplicas": status.AvailableReplicas,
	} {
		errs = append(errs, nonNegative(count, path.Child(name))...)
		if count > status.Replicas {
			errs = append(errs, field.Invalid(path.Child(name), count, "cannot be greater than status.replicas"))
		}
	}
	if status.AvailableReplicas > status.ReadyReplicas {
		errs = append(errs, field.Invalid(path.Child("availableReplicas"), status.AvailableReplicas, "cannot be greater than status.readyReplicas"))
	}
	return errs
}

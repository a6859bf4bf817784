package builtin

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func storage(minor int) []*kind.Kind {
	volume, class := describe(corev1.SchemeGroupVersion, "PersistentVolume", "pv"),
		describe(storagev1.SchemeGroupVersion, "StorageClass", "sc")
	volume.Namespaced, volume.ReturnsDeleted = false, true
	class.Namespaced, class.ReturnsDeleted = false, true
	return []*kind.Kind{
		rules[*corev1.PersistentVolume]{
			defaults: func(v *corev1.PersistentVolume) {
				orElse(&v.Status.Phase, corev1.VolumePending)
				orElse(&v.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
				orPoint(&v.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
				if v.Spec.HostPath != nil {
					orPoint(&v.Spec.HostPath.Type, corev1.HostPathUnset)
				}
			},
			prepare: func(_ kind.Cluster, v, old *corev1.PersistentVolume) error {
				if old == nil {
					v.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumePending, LastPhaseTransitionTime: new(kind.Now())}
					v.Finalizers = with(v.Finalizers, "kubernetes.io/pv-protection")
				}
				return nil
			},
			prepareStatus: func(v, old *corev1.PersistentVolume) {
				if v.Status.Phase != old.Status.Phase && (v.Status.LastPhaseTransitionTime == nil ||
					v.Status.LastPhaseTransitionTime.Equal(old.Status.LastPhaseTransitionTime)) {
					v.Status.LastPhaseTransitionTime = new(kind.Now())
				}
				orElse(&v.Status.LastPhaseTransitionTime, old.Status.LastPhaseTransitionTime)
			},
			validate: validateVolume,
		}.into(volume),
		rules[*storagev1.StorageClass]{
			defaults: func(c *storagev1.StorageClass) {
				orPoint(&c.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
				orPoint(&c.VolumeBindingMode, storagev1.VolumeBindingImmediate)
			},
			validate: func(c check, class, old *storagev1.StorageClass) { validateStorageClass(c, class, old, minor) },
		}.into(class),
	}
}

func validateVolume(c check, v, old *corev1.PersistentVolume) {
	c = c.in("spec")
	validateAccessModes(c.in("accessModes"), v.Spec.AccessModes)
	c.in("capacity").needs(len(v.Spec.Capacity) > 0)
	if _, ok := v.Spec.Capacity[corev1.ResourceStorage]; !ok || len(v.Spec.Capacity) > 1 {
		c.add(field.NotSupported(c.in("capacity").path, v.Spec.Capacity, []corev1.ResourceName{corev1.ResourceStorage}))
	}
	oneOf(c.in("persistentVolumeReclaimPolicy"), v.Spec.PersistentVolumeReclaimPolicy,
		corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRecycle, corev1.PersistentVolumeReclaimRetain)
	c.in("storageClassName").optional(v.Spec.StorageClassName, dnsSubdomain)
	c.needs(v.Spec.PersistentVolumeSource != corev1.PersistentVolumeSource{})
	if v.Spec.HostPath != nil {
		validateHostPath(c.in("hostPath"), v.Spec.HostPath)
	}
	if old != nil && !kind.Same(&v.Spec.PersistentVolumeSource, &old.Spec.PersistentVolumeSource) {
		c.in("persistentvolumesource").forbidden("spec.persistentvolumesource is immutable after creation")
	}
}

func validateStorageClass(c check, class, old *storagev1.StorageClass, minor int) {
	c.in("provisioner").given(strings.ToLower(class.Provisioner), qualifiedName)
	if *class.ReclaimPolicy != "" {
		oneOf(c.in("reclaimPolicy"), *class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete,
			corev1.PersistentVolumeReclaimRetain)
	}
	oneOf(c.in("volumeBindingMode"), *class.VolumeBindingMode, storagev1.VolumeBindingImmediate,
		storagev1.VolumeBindingWaitForFirstConsumer)
	if old == nil {
		return
	}
	// Before 1.36, empty parameters differ from none, which is how they are stored.
	sameParameters := maps.Equal(class.Parameters, old.Parameters) &&
		(minor >= 36 || class.Parameters == nil || len(class.Parameters) > 0)
	for name, same := range map[string]bool{
		"parameters": sameParameters, "provisioner": class.Provisioner == old.Provisioner,
		"reclaimPolicy": *class.ReclaimPolicy == *old.ReclaimPolicy,
	} {
		switch {
		case same:
		case minor < 36:
			c.in(name).forbidden("updates to " + name + " are forbidden")
		default:
			c.in(name).invalid(nil, apivalidation.FieldImmutableErrorMsg)
		}
	}
	c.in("volumeBindingMode").immutable(class.VolumeBindingMode, old.VolumeBindingMode)
}

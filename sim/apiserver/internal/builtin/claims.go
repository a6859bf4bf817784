package builtin

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

var storageClasses = storagev1.Resource("storageclasses")

func claims() *kind.Kind {
	k := describe(corev1.SchemeGroupVersion, "PersistentVolumeClaim", "pvc")
	k.ReturnsDeleted = true
	return rules[*corev1.PersistentVolumeClaim]{defaults: defaultClaim, prepare: prepareClaim, validate: validateClaim}.into(k)
}

func defaultClaim(claim *corev1.PersistentVolumeClaim) {
	orElse(&claim.Status.Phase, corev1.ClaimPending)
	defaultClaimSpec(&claim.Spec)
}

func defaultClaimSpec(spec *corev1.PersistentVolumeClaimSpec) {
	orPoint(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(spec.Resources.Requests)
}

func prepareClaim(c kind.Cluster, claim, old *corev1.PersistentVolumeClaim) error {
	if old == nil {
		claim.Status.Phase = corev1.ClaimPending
		claim.Finalizers = with(claim.Finalizers, "kubernetes.io/pvc-protection")
		orElse(&claim.Spec.StorageClassName, defaultClass(c))
		return nil
	}
	// Validation refuses the growth of a claim that is not bound.
	if growth(claim, old) <= 0 || old.Status.Phase != corev1.ClaimBound {
		return nil
	}
	class, _ := c.Find(storageClasses, ptr.Deref(old.Spec.StorageClassName, "")).(*storagev1.StorageClass)
	if class != nil && ptr.Deref(class.AllowVolumeExpansion, false) {
		return nil
	}
	return apierrors.NewForbidden(corev1.Resource("persistentvolumeclaims"), claim.Name,
		errors.New("only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize"))
}

// defaultClass names the newest class that is marked as the default, if any.
func defaultClass(c kind.Cluster) (name *string) {
	var newest *storagev1.StorageClass
	for _, obj := range c.All(storageClasses) {
		class, ok := obj.(*storagev1.StorageClass)
		if ok && class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" &&
			(newest == nil || newest.CreationTimestamp.Before(&class.CreationTimestamp)) {
			newest, name = class, new(class.Name)
		}
	}
	return name
}

func growth(claim, old *corev1.PersistentVolumeClaim) int {
	return claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage())
}

func validateClaimSpec(spec *corev1.PersistentVolumeClaimSpec, path *field.Path) (errs field.ErrorList) {
	if len(spec.AccessModes) == 0 {
		errs = append(errs, field.Required(path.Child("accessModes"), "at least 1 access mode is required"))
	}
	path = path.Child("resources").Key("storage")
	if size, ok := spec.Resources.Requests[corev1.ResourceStorage]; !ok {
		errs = append(errs, field.Required(path, ""))
	} else if size.Sign() <= 0 {
		errs = append(errs, field.Invalid(path, size.String(), "must be greater than zero"))
	}
	return errs
}

func validateClaim(claim, old *corev1.PersistentVolumeClaim) field.ErrorList {
	errs := validateClaimSpec(&claim.Spec, specPath)
	if old == nil {
		return errs
	}
	rest := claim.Spec
	if old.Spec.VolumeName == "" {
		rest.VolumeName = ""
	}
	if old.Spec.StorageClassName == nil {
		rest.StorageClassName = nil
	}
	if old.Status.Phase == corev1.ClaimBound {
		rest.Resources.Requests, rest.VolumeAttributesClassName = old.Spec.Resources.Requests, old.Spec.VolumeAttributesClassName
	}
	if !kind.Same(&rest, &old.Spec) {
		errs = append(errs, field.Forbidden(specPath, "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims"))
	}
	if growth(claim, old) < 0 && claim.Spec.Resources.Requests.Storage().Cmp(*old.Status.Capacity.Storage()) <= 0 {
		errs = append(errs, field.Forbidden(specPath.Child("resources", "requests", "storage"), "field can not be less than status.capacity"))
	}
	return errs
}

func storage() []*kind.Kind {
	volume, class := describe(corev1.SchemeGroupVersion, "PersistentVolume", "pv"), describe(storagev1.SchemeGroupVersion, "StorageClass", "sc")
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
		}.into(volume),
		rules[*storagev1.StorageClass]{
			defaults: func(c *storagev1.StorageClass) {
				orPoint(&c.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
				orPoint(&c.VolumeBindingMode, storagev1.VolumeBindingImmediate)
			},
			validate: func(c, _ *storagev1.StorageClass) field.ErrorList {
				if c.Provisioner == "" {
					return field.ErrorList{field.Required(field.NewPath("provisioner"), "")}
				}
				return nil
			},
		}.into(class),
	}
}

func with[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

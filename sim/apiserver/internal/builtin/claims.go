package builtin

import (
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

var storageClasses = storagev1.Resource("storageclasses")

func claims() *kind.Kind {
	k := describe(corev1.SchemeGroupVersion, "PersistentVolumeClaim", "pvc")
	k.ReturnsDeleted = true
	// A new claim is stored with no phase, so its first update is never a no-op.
	k.Shown = func(obj kube.Object) kube.Object {
		claim, _ := obj.(*corev1.PersistentVolumeClaim)
		if claim.Status.Phase == "" {
			claim = kind.Shallow(claim)
			claim.Status.Phase = corev1.ClaimPending
		}
		return claim
	}
	return rules[*corev1.PersistentVolumeClaim]{
		defaults: defaultClaim, mutate: mutateClaim, prepare: prepareClaim, validate: validateClaim, admit: admitGrowth,
	}.into(k)
}

func defaultClaim(claim *corev1.PersistentVolumeClaim) {
	orElse(&claim.Status.Phase, corev1.ClaimPending)
	defaultClaimSpec(&claim.Spec)
}

func defaultClaimSpec(spec *corev1.PersistentVolumeClaimSpec) {
	orPoint(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(spec.Resources.Requests)
}

func prepareClaim(_ kind.Cluster, claim, old *corev1.PersistentVolumeClaim) error {
	mirrorDataSource(&claim.Spec, old != nil && old.Spec.DataSource != nil)
	return nil
}

func mutateClaim(c kind.Cluster, claim, old *corev1.PersistentVolumeClaim) error {
	if old == nil {
		claim.Finalizers = with(claim.Finalizers, "kubernetes.io/pvc-protection")
		orElse(&claim.Spec.StorageClassName, defaultClass(c))
	}
	return nil
}

func admitGrowth(c kind.Cluster, claim, old *corev1.PersistentVolumeClaim) error {
	if growth(claim, old) <= 0 {
		return nil
	}
	class, _ := c.Find(storageClasses, ptr.Deref(old.Spec.StorageClassName, "")).(*storagev1.StorageClass)
	if class != nil && ptr.Equal(claim.Spec.StorageClassName, old.Spec.StorageClassName) &&
		ptr.Deref(class.AllowVolumeExpansion, false) {
		return nil
	}
	return apierrors.NewForbidden(corev1.Resource("persistentvolumeclaims"), claim.Name,
		errors.New(
			"only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize"))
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

func validateAccessModes(c check, modes []corev1.PersistentVolumeAccessMode) {
	c.needs(len(modes) > 0)
	known := []corev1.PersistentVolumeAccessMode{corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce,
		corev1.ReadWriteOncePod}
	for _, mode := range modes {
		oneOf(c, mode, known...)
		if slices.Contains(known[:3], mode) && slices.Contains(modes, corev1.ReadWriteOncePod) {
			c.forbidden("may not use ReadWriteOncePod with other access modes")
		}
	}
}

func validateClaimSpec(c check, spec *corev1.PersistentVolumeClaimSpec) {
	validateAccessModes(c.in("accessModes"), spec.AccessModes)
	c.in("selector").selector(spec.Selector)
	at := c.in("resources").key("storage")
	if size, ok := spec.Resources.Requests[corev1.ResourceStorage]; at.needs(ok) && size.Sign() <= 0 {
		at.invalid(size.String(), "must be greater than zero")
	}
	c.in("storageClassName").optional(ptr.Deref(spec.StorageClassName, ""), dnsSubdomain)
	oneOf(c.in("volumeMode"), *spec.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
}

func validateClaim(root check, claim, old *corev1.PersistentVolumeClaim) {
	c := root.in("spec")
	validateClaimSpec(c, &claim.Spec)
	if source := claim.Spec.DataSource; source != nil {
		c.in("dataSource.name").needs(source.Name != "")
	}
	if source := claim.Spec.DataSourceRef; source != nil {
		c.in("dataSourceRef.name").needs(source.Name != "")
	}
	if old == nil {
		return
	}
	rest := claim.Spec
	if old.Spec.VolumeName == "" {
		rest.VolumeName = ""
	}
	if old.Spec.StorageClassName == nil {
		rest.StorageClassName = nil
	}
	if old.Status.Phase == corev1.ClaimBound {
		rest.VolumeAttributesClassName = old.Spec.VolumeAttributesClassName
		if rest.Resources.Requests = maps.Clone(rest.Resources.Requests); rest.Resources.Requests != nil {
			rest.Resources.Requests[corev1.ResourceStorage] = old.Spec.Resources.Requests[corev1.ResourceStorage]
		}
	}
	if !kind.Same(&rest, &old.Spec) {
		c.forbidden(
			"spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims")
	}
	if growth(claim, old) < 0 && claim.Spec.Resources.Requests.Storage().Cmp(*old.Status.Capacity.Storage()) <= 0 {
		c.in("resources.requests.storage").forbidden("field can not be less than status.capacity")
	}
	root.in("volumeMode").immutable(claim.Spec.VolumeMode, old.Spec.VolumeMode)
}

// mirrorDataSource keeps the old and the new field for a claim's source alike.
// The old one knows only claims and snapshots.
func mirrorDataSource(spec *corev1.PersistentVolumeClaimSpec, hadOne bool) {
	switch source, ref := spec.DataSource, spec.DataSourceRef; {
	case source != nil && ref == nil:
		group := ptr.Deref(source.APIGroup, "")
		if hadOne || group == "" && source.Kind == "PersistentVolumeClaim" ||
			group == "snapshot.storage.k8s.io" && source.Kind == "VolumeSnapshot" {
			spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
		} else {
			spec.DataSource = nil
		}
	case source == nil && ref != nil:
		spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}

func with[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

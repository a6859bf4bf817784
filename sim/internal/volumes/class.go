package volumes

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
)

const defaultClassName = "standard"

// DefaultClass is the storage class of claims that name none.
func DefaultClass() *storagev1.StorageClass {
	class := newClass(defaultClassName)
	class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	return class
}

func newClass(name string) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		TypeMeta:             metav1.TypeMeta{APIVersion: storagev1.SchemeGroupVersion.String(), Kind: "StorageClass"},
		ObjectMeta:           metav1.ObjectMeta{Name: name},
		Provisioner:          "seatrial.dev/simulated",
		AllowVolumeExpansion: ptr.To(true),
	}
}

// provideClass makes the class that an unbound claim names, unless it exists. On a cluster the class of a provisioned
// claim exists, and without it the API server would not let the claim grow.
func (c *controller) provideClass(claim *corev1.PersistentVolumeClaim) error {
	name := ptr.Deref(claim.Spec.StorageClassName, "")
	if name == "" || name == defaultClassName || claim.Spec.VolumeName != "" {
		return nil
	}
	api, class := c.env.API(actor), newClass(name)
	_, err := api.Get(c.ctx, kube.RefOf(class))
	if apierrors.IsNotFound(err) {
		_, err = api.Create(c.ctx, class)
	}
	if apierrors.IsAlreadyExists(err) {
		return nil // another namespace's controller was first
	}
	return err
}

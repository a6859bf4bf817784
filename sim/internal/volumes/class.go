package volumes

import (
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

// ProvideClasses makes the storage classes with those names, unless they exist.
func (c *Controller) ProvideClasses(names ...string) error {
	for _, name := range names {
		if name == "" || name == defaultClassName {
			continue
		}
		api, class := c.env.API(actor), newClass(name)
		_, err := api.Get(c.ctx, kube.RefOf(class))
		if apierrors.IsNotFound(err) {
			_, err = api.Create(c.ctx, class)
		}
		// Another namespace's controller may have been first.
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}

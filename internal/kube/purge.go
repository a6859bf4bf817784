package kube

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Purge deletes an object, whatever finalizers it has. It is no error if the object has gone already.
func Purge(ctx context.Context, api API, ref Ref) error {
	_, err := api.Patch(ctx, ref, "", []byte(`{"metadata":{"finalizers":null}}`))
	if err == nil {
		err = api.Delete(ctx, ref, metav1.DeleteOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

package kube

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// TopOwner follows controller references as far as find knows them. complete is false if it did not know one.
func TopOwner(obj Object, find func(types.UID) Object) (top Object, complete bool) {
	const maxDepth = 8 // references may form a cycle
	for range maxDepth {
		ref := metav1.GetControllerOfNoCopy(obj)
		if ref == nil {
			break
		}
		owner := find(ref.UID)
		if owner == nil {
			return obj, false
		}
		obj = owner
	}
	return obj, true
}

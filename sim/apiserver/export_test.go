package apiserver

import "k8s.io/apimachinery/pkg/runtime/schema"

// KindFor returns the kind of a resource, or nothing.
func (k *Kinds) KindFor(resource schema.GroupVersionResource) schema.GroupVersionKind {
	if found := k.set.ByResource(resource); found != nil {
		return found.GVK
	}
	return schema.GroupVersionKind{}
}

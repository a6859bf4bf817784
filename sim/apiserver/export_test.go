package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/kube"
)

// CompileFor is Compile for the release of the real server at hand.
func CompileFor(crds []kube.Object, release string) (*Kinds, error) {
	return compile(crds, version.MustParse(release))
}

// KindFor returns the kind of a resource, or nothing.
func (k *Kinds) KindFor(resource schema.GroupVersionResource) schema.GroupVersionKind {
	if found := k.set.ByResource(resource); found != nil {
		return found.GVK
	}
	return schema.GroupVersionKind{}
}

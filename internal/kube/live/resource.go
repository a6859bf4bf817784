package live

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
)

// resource is the endpoint of one kind.
type resource struct {
	kind       schema.GroupVersionKind
	name       string
	namespaced bool
	client     *rest.RESTClient
}

func (r *resource) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: r.kind.Group, Resource: r.name}
}

func (r *resource) request(verb, namespace string) *rest.Request {
	return r.client.Verb(verb).NamespaceIfScoped(namespace, r.namespaced && namespace != "").Resource(r.name)
}

// list returns the objects and the resourceVersion at which they were read.
func (r *resource) list(ctx context.Context, namespace string) ([]kube.Object, string, error) {
	var list runtime.Object = &unstructured.UnstructuredList{}
	if typed, err := kube.BuiltIn.New(r.kind.GroupVersion().WithKind(r.kind.Kind + "List")); err == nil {
		list = typed
	}
	if err := send(ctx, r.request("GET", namespace)).Into(list); err != nil {
		return nil, "", asStatus(err)
	}
	var objects []kube.Object
	err := meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		obj, err := r.tidy(item)
		objects = append(objects, obj)
		return err
	})
	if err != nil {
		return nil, "", err
	}
	version, err := meta.NewAccessor().ResourceVersion(list)
	return objects, version, err
}

// tidy gives a decoded object the form that package kube promises.
func (r *resource) tidy(decoded runtime.Object) (kube.Object, error) {
	obj, ok := decoded.(kube.Object)
	if !ok {
		return nil, fmt.Errorf("the API server sent a %T for a %s", decoded, r.kind.Kind)
	}
	obj.GetObjectKind().SetGroupVersionKind(r.kind)
	obj.SetManagedFields(nil)
	return obj, nil
}

package kube

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// BuiltIn holds the kinds that have a Go type here. It is not client-go's own
// scheme, to which other packages, and operators in this process, add theirs.
var BuiltIn = func() *runtime.Scheme {
	builtIn := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(builtIn))
	return builtIn
}()

// KindOf returns obj's kind, from its Go type if the object does not say.
func KindOf(obj runtime.Object) schema.GroupVersionKind {
	if kind := obj.GetObjectKind().GroupVersionKind(); kind.Kind != "" {
		return kind
	}
	if kinds, _, err := BuiltIn.ObjectKinds(obj); err == nil {
		return kinds[0]
	}
	return schema.GroupVersionKind{}
}

// New returns an empty object of a kind.
func New(kind schema.GroupVersionKind) Object {
	var obj Object = &unstructured.Unstructured{}
	if typed, err := BuiltIn.New(kind); err == nil {
		if withMetadata, ok := typed.(Object); ok {
			obj = withMetadata
		}
	}
	obj.GetObjectKind().SetGroupVersionKind(kind)
	return obj
}

// Decode reads an object from JSON that names its kind.
func Decode(data []byte) (Object, error) {
	var head runtime.TypeMeta
	if err := json.Unmarshal(data, &head); err != nil || head.APIVersion == "" || head.Kind == "" {
		return nil, errors.New("this is not a Kubernetes object with an apiVersion and a kind")
	}
	obj := New(head.GroupVersionKind())
	if err := json.Unmarshal(data, obj); err != nil {
		return nil, fmt.Errorf("reading a %s: %w", head.Kind, err)
	}
	return obj, nil
}

// Fields returns obj as JSON would show it. The result may share memory with obj.
func Fields(obj Object) (map[string]any, error) {
	return runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
}

// Copy returns a deep copy that the caller may change.
func Copy[T Object](obj T) T {
	return obj.DeepCopyObject().(T) //nolint:forcetypeassert // a copy has its original's type
}

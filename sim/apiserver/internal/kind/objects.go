package kind

import (
	"bytes"
	"maps"
	"math"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/internal/kube"
)

// Message is a built-in type's generated protobuf code.
type Message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Marshal returns the protobuf form of a built-in type, which cannot fail.
func Marshal(v any) []byte {
	data, _ := v.(Message).Marshal() //nolint:forcetypeassert // callers pass only built-in types
	return data
}

// Same compares two values of a built-in type as the real server does, but faster when they are equal.
func Same(a, b any) bool {
	return bytes.Equal(Marshal(a), Marshal(b)) || equality.Semantic.DeepEqual(a, b)
}

// New returns an empty object with its kind set.
func (k *Kind) New() kube.Object {
	var obj kube.Object = &unstructured.Unstructured{}
	if k.Type != nil {
		obj = reflect.New(k.Type).Interface().(kube.Object) //nolint:forcetypeassert // Type is an object's
	}
	obj.GetObjectKind().SetGroupVersionKind(k.GVK)
	return obj
}

// Blank returns an empty object as a real server sends one.
func (k *Kind) Blank() kube.Object {
	obj := k.New()
	if k.Zero != nil {
		k.Zero(obj)
	}
	return obj
}

// Unmarshal reads the protobuf form of a built-in kind.
func (k *Kind) Unmarshal(data []byte) (kube.Object, error) {
	obj := k.New()
	err := obj.(Message).Unmarshal(data) //nolint:forcetypeassert // callers check Type
	if k.Restore != nil {
		k.Restore(obj)
	}
	return obj, err
}

// Import returns a deep copy of obj as it would arrive over the wire: of this
// kind's Go type, with times in whole seconds and no empty lists.
func (k *Kind) Import(obj kube.Object) (kube.Object, error) {
	if reflect.TypeOf(obj).Elem() == k.Type {
		return k.Unmarshal(Marshal(obj))
	}
	var source any = obj
	if u, ok := obj.(*unstructured.Unstructured); ok {
		source = u.Object
	}
	if k.Type == nil {
		value, err := copyJSON(source)
		content, _ := value.(map[string]any)
		imported := &unstructured.Unstructured{Object: content}
		imported.SetGroupVersionKind(k.GVK)
		return imported, err
	}
	typed, err := k.Typed(source)
	if err != nil {
		return nil, err
	}
	return k.Import(typed)
}

// Typed reads a value into a built-in kind's Go type as JSON would, which keeps empty lists.
func (k *Kind) Typed(value any) (kube.Object, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	typed := k.New()
	return typed, json.Unmarshal(data, typed)
}

func copyJSON(value any) (copied any, err error) {
	switch v := value.(type) {
	case nil, string, bool, int64:
		return value, nil
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < 1<<63 {
			return int64(v), nil
		}
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, item := range v {
			if fields[name], err = copyJSON(item); err != nil {
				return nil, err
			}
		}
		return fields, nil
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			if items[i], err = copyJSON(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &copied)
	return copied, err
}

// Shallow returns a copy whose top-level and metadata fields may be replaced, though not changed in place.
func Shallow[T kube.Object](obj T) T {
	var copied any
	if content := Content(obj); content != nil {
		content = maps.Clone(content)
		if metadata, ok := content["metadata"].(map[string]any); ok {
			content["metadata"] = maps.Clone(metadata)
		}
		copied = &unstructured.Unstructured{Object: content}
	} else {
		value := reflect.New(reflect.TypeOf(obj).Elem())
		value.Elem().Set(reflect.ValueOf(obj).Elem())
		copied = value.Interface()
	}
	return copied.(T) //nolint:forcetypeassert // a copy has its original's type
}

// Content returns the fields of an unstructured object, and nil for any other.
func Content(obj kube.Object) map[string]any {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return u.Object
	}
	return nil
}

// Metadata returns the metadata of a typed object, and nil for an unstructured one.
func Metadata(obj kube.Object) *metav1.ObjectMeta {
	if typed, ok := obj.(metav1.ObjectMetaAccessor); ok {
		metadata, _ := typed.GetObjectMeta().(*metav1.ObjectMeta)
		return metadata
	}
	return nil
}

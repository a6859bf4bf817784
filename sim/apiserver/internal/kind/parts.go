package kind

import (
	"bytes"
	"reflect"

	"github.com/seatrial/seatrial/internal/kube"
)

// SetStatus gives obj the status of from, or none if from is nil.
func SetStatus(obj, from kube.Object) {
	content := Content(obj)
	switch {
	case content != nil:
		delete(content, "status")
		if status, ok := Content(from)["status"]; ok {
			content["status"] = status
		}
	case from == nil:
		part(obj, "Status").SetZero()
	default:
		part(obj, "Status").Set(part(from, "Status"))
	}
}

// OnlyStatus returns what a write of obj to the status of old amounts to. Built-in kinds take its metadata too.
func OnlyStatus(obj, old kube.Object) kube.Object {
	if Content(obj) == nil {
		part(obj, "Spec").Set(part(old, "Spec"))
		return obj
	}
	result := Shallow(old)
	SetStatus(result, obj)
	result.SetManagedFields(obj.GetManagedFields())
	return result
}

// WithoutSpec returns a shallow copy of a built-in object with an empty spec, and any other object as it is.
func WithoutSpec(obj kube.Object) kube.Object {
	if _, builtIn := obj.(Message); !builtIn || !part(obj, "Spec").IsValid() {
		return obj
	}
	obj = Shallow(obj)
	part(obj, "Spec").SetZero()
	return obj
}

// SameStatus reports whether two built-in objects have an identical status.
func SameStatus(obj, old kube.Object) bool {
	return bytes.Equal(Marshal(part(obj, "Status").Addr().Interface()), Marshal(part(old, "Status").Addr().Interface()))
}

// SameSpec reports whether the generation stays. For an unstructured object all but the metadata counts.
func SameSpec(obj, old kube.Object) bool {
	content, before := Content(obj), Content(old)
	if content == nil {
		spec := part(obj, "Spec")
		if !spec.IsValid() {
			a, b := Shallow(obj), Shallow(old)
			*Metadata(a) = *Metadata(b)
			return Same(a, b)
		}
		return Same(spec.Addr().Interface(), part(old, "Spec").Addr().Interface())
	}
	for name, value := range content {
		if other, ok := before[name]; name != "metadata" && (!ok || !reflect.DeepEqual(value, other)) {
			return false
		}
	}
	return len(content) == len(before)
}

// SameMetadata reports whether the two have identical metadata.
func SameMetadata(obj, old kube.Object) bool {
	if content := Content(obj); content != nil {
		return reflect.DeepEqual(content["metadata"], Content(old)["metadata"])
	}
	return bytes.Equal(Marshal(Metadata(obj)), Marshal(Metadata(old)))
}

func part(obj kube.Object, name string) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByName(name)
}

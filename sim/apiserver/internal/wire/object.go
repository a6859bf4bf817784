// Package wire turns objects, lists and watch events into JSON and protobuf, and requests' bodies into objects.
package wire

import (
	"encoding/json"
	"maps"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

var metadataKind = metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata")

// Object is an immutable object that remembers its encodings. Any goroutine may use it.
type Object struct {
	Kind  *kind.Kind
	Value kube.Object
	// Stored is what a real server would hold, if reading changes that into Value.
	Stored kube.Object

	json, protobuf atomic.Pointer[[]byte]
	view           atomic.Pointer[Object]
}

// JSON returns shared bytes.
func (o *Object) JSON() []byte {
	return remember(&o.json, func() *[]byte {
		var value any = o.Value
		if content := kind.Content(o.Value); content != nil {
			value = content
		}
		data, _ := json.Marshal(value) // only what was decoded or imported gets here
		return &data
	})
}

// Protobuf returns the shared bytes of a typed object, with no envelope.
func (o *Object) Protobuf() []byte {
	return remember(&o.protobuf, func() *[]byte {
		data := kind.Marshal(o.Value)
		return &data
	})
}

// As returns the object in another version of its resource.
func (o *Object) As(k *kind.Kind) *Object {
	if k == o.Kind {
		return o
	}
	view := o.view.Load()
	if view == nil || view.Kind != k {
		view = &Object{Kind: k, Value: k.Convert(o.Value)}
		if k.Definition != nil && k.Storage == nil {
			k.Default(view.Value) // the definition has changed, and may have new defaults
		}
		o.view.Store(view)
	}
	return view
}

// ForUpdate returns the object that an update starts from. A built-in one is taken as it is stored, with its defaults.
func (o *Object) ForUpdate(k *kind.Kind) *Object {
	if o.Stored != nil && k.Type != nil {
		decoded := kube.Copy(o.Stored)
		k.Default(decoded)
		return &Object{Kind: k, Value: decoded}
	}
	return o.As(k)
}

func (o *Object) gvk() schema.GroupVersionKind { return o.Value.GetObjectKind().GroupVersionKind() }

func (o *Object) onlyMetadata() *Object {
	partial := &metav1.PartialObjectMetadata{}
	partial.SetGroupVersionKind(metadataKind)
	if typed := kind.Metadata(o.Value); typed != nil {
		partial.ObjectMeta = *typed
		if o.Kind.Derived != "" {
			partial.Annotations = maps.Clone(typed.Annotations)
			delete(partial.Annotations, o.Kind.Derived)
		}
	} else if fields, ok := kind.Content(o.Value)["metadata"].(map[string]any); ok {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &partial.ObjectMeta) // checked when it was written
	}
	return &Object{Value: partial}
}

func remember(slot *atomic.Pointer[[]byte], compute func() *[]byte) []byte {
	data := slot.Load()
	if data == nil {
		data = compute()
		slot.Store(data)
	}
	return *data
}

package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// magic starts every protobuf body.
const magic = "k8s\x00"

// Format is how a response is written. The zero value is whole objects in JSON.
type Format struct {
	Protobuf, OnlyMetadata bool
	// Table, if set, asks for a Table, and says how much of each object goes with its row.
	Table metav1.IncludeObjectPolicy
}

// Negotiate picks the first format in an Accept header that can be served. Only typed objects have a protobuf form.
func Negotiate(accept string, typed bool) (Format, error) {
	if accept == "" {
		return Format{}, nil
	}
	lacking := false
	for clause := range strings.SplitSeq(accept, ",") {
		media, parameters, _ := strings.Cut(clause, ";")
		if strings.Contains(parameters, "as=Table") && !strings.Contains(parameters, "v=v1beta1") &&
			strings.TrimSpace(media) == runtime.ContentTypeJSON {
			return Format{Table: metav1.IncludeMetadata}, nil
		}
		f := Format{OnlyMetadata: strings.Contains(parameters, "as=PartialObjectMetadata")}
		if strings.Contains(parameters, "as=") && (!f.OnlyMetadata || strings.Contains(parameters, "v=v1beta1")) {
			lacking = true
			continue
		}
		switch strings.TrimSpace(media) {
		case runtime.ContentTypeJSON, "application/*", "*/*":
			return f, nil
		case runtime.ContentTypeProtobuf:
			if f.Protobuf = true; typed || f.OnlyMetadata {
				return f, nil
			}
		case runtime.ContentTypeYAML:
			lacking = true
		}
	}
	if lacking {
		return Format{}, kind.Unsupported("responses in the form %q", accept)
	}
	return Format{}, kind.Failure(http.StatusNotAcceptable, metav1.StatusReasonNotAcceptable,
		fmt.Sprintf("none of the media types %q can be served", accept))
}

// ContentType is that of an object or a list.
func (f Format) ContentType() string {
	if f.Protobuf {
		return runtime.ContentTypeProtobuf
	}
	return runtime.ContentTypeJSON
}

// StreamType is the content type of a watch.
func (f Format) StreamType() string {
	if f.Protobuf {
		return runtime.ContentTypeProtobuf + ";stream=watch"
	}
	return runtime.ContentTypeJSON
}

// Object encodes o. The result may be shared.
func (f Format) Object(o *Object) []byte {
	if f.Table != "" {
		return f.table(o.Kind, metav1.ListMeta{ResourceVersion: o.Value.GetResourceVersion()}, []*Object{o})
	}
	if f.OnlyMetadata {
		o = o.onlyMetadata()
	}
	if f.Protobuf {
		return envelope(o.gvk(), o.Protobuf())
	}
	return o.JSON()
}

// Status encodes s.
func (f Format) Status(s metav1.Status) []byte {
	s.Kind, s.APIVersion = "Status", "v1"
	if f.Protobuf {
		return envelope(s.GroupVersionKind(), kind.Marshal(&s))
	}
	data, _ := json.Marshal(&s)
	return data
}

// List joins the encodings that the items remember.
func (f Format) List(k *kind.Kind, meta metav1.ListMeta, items []*Object) []byte {
	if f.Table != "" {
		return f.table(k, meta, items)
	}
	gvk := k.GVK.GroupVersion().WithKind(k.ListKind)
	if f.OnlyMetadata {
		gvk = metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList")
		whole := items
		items = make([]*Object, len(whole))
		for i, item := range whole {
			items[i] = item.onlyMetadata()
		}
	}
	if f.Protobuf {
		list := appendField(nil, 1, kind.Marshal(&meta))
		for _, item := range items {
			list = appendField(list, 2, item.Protobuf())
		}
		return envelope(gvk, list)
	}
	metadata, _ := json.Marshal(&meta)
	if k.Type == nil && !f.OnlyMetadata && meta.Continue == "" {
		metadata = append([]byte(`{"continue":"",`), metadata[1:]...) // a list always has a version to follow the comma
	}
	list := fmt.Appendf(nil, `{"kind":%q,"apiVersion":%q,"metadata":%s,"items":[`, gvk.Kind, gvk.GroupVersion(), metadata)
	if f.OnlyMetadata && len(items) == 0 {
		return append(list[:len(list)-1], "null}"...)
	}
	// The items of a built-in list do not name their kind.
	head := fmt.Appendf(nil, `{"kind":%q,"apiVersion":%q,`, k.GVK.Kind, k.GVK.GroupVersion())
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		rest, cut := bytes.CutPrefix(item.JSON(), head)
		if cut {
			list = append(list, '{')
		}
		list = append(list, rest...)
	}
	return append(list, "]}"...)
}

// AppendEvent appends one frame of a watch, given the result of Object or Status.
func (f Format) AppendEvent(frames []byte, event watch.EventType, object []byte) []byte {
	if !f.Protobuf {
		frames = append(append(frames, `{"type":"`...), event...)
		frames = append(append(frames, `","object":`...), object...)
		return append(frames, "}\n"...)
	}
	start := len(frames)
	frames = appendField(append(frames, 0, 0, 0, 0), 1, event)
	var scratch [binary.MaxVarintLen64 + 1]byte
	inner := appendHeader(scratch[:0], 1, len(object))
	frames = append(append(appendHeader(frames, 2, len(inner)+len(object)), inner...), object...)
	binary.BigEndian.PutUint32(frames[start:], uint32(len(frames)-start-4))
	return frames
}

func envelope(gvk schema.GroupVersionKind, raw []byte) []byte {
	unknown := runtime.Unknown{
		TypeMeta: runtime.TypeMeta{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}, Raw: raw,
	}
	data := make([]byte, len(magic)+unknown.Size())
	_, _ = unknown.MarshalToSizedBuffer(data[copy(data, magic):]) // the buffer has the exact size
	return data
}

// appendHeader starts a length-delimited protobuf field.
func appendHeader(data []byte, number byte, size int) []byte {
	return binary.AppendUvarint(append(data, number<<3|2), uint64(size))
}

func appendField[T ~string | ~[]byte](data []byte, number byte, value T) []byte {
	return append(appendHeader(data, number, len(value)), value...)
}

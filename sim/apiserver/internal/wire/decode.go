package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// MediaType strips the parameters from a Content-Type header.
func MediaType(contentType string) string {
	media, _, _ := strings.Cut(contentType, ";")
	return strings.TrimSpace(media)
}

// UnsupportedMedia is a real server's answer to a body that it cannot read.
func UnsupportedMedia(media string) error {
	return kind.Failure(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
		fmt.Sprintf("the body of the request was in an unknown format: %s", media))
}

// Decode reads an object of kind k. It also returns complaints about unknown and repeated fields.
func Decode(k *kind.Kind, contentType string, body []byte) (kube.Object, []string, error) {
	obj, complaints, err := decode(k, MediaType(contentType), body)
	if err != nil && apierrors.ReasonForError(err) == "" {
		err = Unreadable(k, err)
	}
	return obj, complaints, err
}

// Unreadable is the answer to a body that is not an object of kind k.
func Unreadable(k *kind.Kind, err error) error {
	return apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %[1]s: %[3]v", k.GVK.Kind,
		k.GVK.Version, err))
}

func decode(k *kind.Kind, media string, body []byte) (kube.Object, []string, error) {
	if k.Type == nil && media == runtime.ContentTypeProtobuf {
		return nil, nil, UnsupportedMedia(media)
	}
	if k.Type == nil || media != runtime.ContentTypeProtobuf {
		data, err := toJSON(media, body)
		if err != nil {
			return nil, nil, err
		}
		return DecodeJSON(k, data)
	}
	unknown, err := open(body)
	if err != nil {
		return nil, nil, err
	}
	if err := checkKind(k, unknown.GroupVersionKind()); err != nil {
		return nil, nil, err
	}
	obj, err := k.Unmarshal(unknown.Raw)
	return obj, nil, err
}

// DecodeJSON is Decode for JSON, with plain errors. A typed object keeps what only JSON can say, such as an empty list.
func DecodeJSON(k *kind.Kind, data []byte) (obj kube.Object, complaints []string, err error) {
	var strict []error
	if k.Type != nil {
		obj = k.New()
		strict, err = kjson.UnmarshalStrict(data, obj)
	} else {
		u := &unstructured.Unstructured{}
		obj = u
		if strict, err = kjson.UnmarshalStrict(data, &u.Object); err == nil &&
			(u.GetKind() == "" || u.GetAPIVersion() == "") {
			err = errors.New("the object does not name its kind and apiVersion")
		}
	}
	if err == nil {
		err = checkKind(k, obj.GetObjectKind().GroupVersionKind())
	}
	if err != nil {
		return nil, nil, err
	}
	for _, complaint := range strict {
		complaints = append(complaints, complaint.Error())
	}
	if k.Type != nil {
		obj.GetObjectKind().SetGroupVersionKind(k.GVK)
		return obj, complaints, nil
	}
	obj, err = k.Import(obj)
	return obj, complaints, err
}

// DecodeInto reads a body that is not an object to store: options, a binding or an eviction.
func DecodeInto(into kind.Message, contentType string, body []byte) error {
	var err error
	if media := MediaType(contentType); media == runtime.ContentTypeProtobuf {
		var unknown *runtime.Unknown
		if unknown, err = open(body); err == nil {
			err = into.Unmarshal(unknown.Raw)
		}
	} else if body, err = toJSON(media, body); err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(body, into)
	}
	if err != nil && apierrors.ReasonForError(err) == "" {
		return apierrors.NewBadRequest(err.Error())
	}
	return err
}

func toJSON(media string, body []byte) ([]byte, error) {
	switch media {
	case "", runtime.ContentTypeJSON:
		return body, nil
	case runtime.ContentTypeYAML:
		return yaml.YAMLToJSON(body)
	}
	return nil, UnsupportedMedia(media)
}

func open(body []byte) (*runtime.Unknown, error) {
	data, ok := bytes.CutPrefix(body, []byte(magic))
	if !ok {
		return nil, errors.New("the body is not a Kubernetes protobuf message")
	}
	unknown := &runtime.Unknown{}
	return unknown, unknown.Unmarshal(data)
}

func checkKind(k *kind.Kind, got schema.GroupVersionKind) error {
	if cmp.Or(got.Kind, k.GVK.Kind) != k.GVK.Kind || got.Version != "" && got.GroupVersion() != k.GVK.GroupVersion() {
		return fmt.Errorf("the body is a %s of %s", got.Kind, got.GroupVersion())
	}
	return nil
}

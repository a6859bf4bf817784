package proxy

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/sim/trace"
)

const injected = "seatrial injected this error"

func (x *exchange) injectedRefusal(f *Fault, code int) *http.Response {
	x.record.Injected = true
	f.Fired()
	return x.refusal(code, injected)
}

// refusal is the answer that an API server gives with that code.
func (x *exchange) refusal(code int, message string) *http.Response {
	resource := schema.GroupResource{Group: x.info.APIGroup, Resource: x.info.Resource}
	status := apierrors.NewGenericServerResponse(code, x.request.Method, resource, x.info.Name, message,
		0, false).ErrStatus
	status.TypeMeta, status.Message = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, message
	x.record.Message = message
	body, _ := json.Marshal(status) // a Status always encodes
	return Respond(x.request, code, body)
}

// Respond is a whole answer in JSON.
func Respond(request *http.Request, code int, body []byte) *http.Response {
	return &http.Response{
		StatusCode: code, Status: strconv.Itoa(code) + " " + http.StatusText(code),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: request,
	}
}

// describe notes what an answer says of the object that a write landed on, or of why it was refused.
func describe(record *trace.Request, body []byte) {
	var object metav1.PartialObjectMetadata
	var status metav1.Status
	// An answer that cannot be read only leaves the record with less detail.
	if envelope, ok := unwrapProtobuf(body); ok {
		if envelope.Kind == "Status" {
			_ = status.Unmarshal(envelope.Raw)
		} else {
			_ = object.Unmarshal(envelope.Raw)
		}
	} else if _ = json.Unmarshal(body, &object); object.Kind == "Status" {
		_ = json.Unmarshal(body, &status)
	}

	if object.UID != "" {
		record.Name, record.UID, record.ResourceVersion = object.Name, object.UID, object.ResourceVersion
	}
	if status.Status == metav1.StatusFailure {
		record.Message = status.Message
	} else if status.Details != nil {
		record.UID = status.Details.UID
	}
}

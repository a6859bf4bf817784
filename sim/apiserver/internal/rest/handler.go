// Package rest serves a registry by the Kubernetes HTTP protocol, with or without sockets.
package rest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/utils/lru"

	"github.com/seatrial/seatrial/sim/apiserver/internal/registry"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// Handler is an http.Handler and an http.RoundTripper.
type Handler struct {
	Registry *registry.Registry

	// failed is told of each error, and which request it answers.
	failed    func(err error, request func() string)
	documents atomic.Pointer[Documents]
	noOps     *lru.Cache
}

// NewHandler is given the documents of the kinds that the registry starts with.
func NewHandler(r *registry.Registry, documents *Documents, failed func(err error, request func() string)) *Handler {
	h := &Handler{Registry: r, failed: failed, noOps: lru.New(maxNoOps)}
	h.documents.Store(documents)
	return h
}

// A response has a body or a stream.
type response struct {
	code        int
	contentType string
	warnings    []string
	retryAfter  int32
	body        []byte
	stream      *stream
}

// RoundTrip serves the request on the caller's goroutine. It ignores a watch's timeoutSeconds.
func (h *Handler) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	answer := h.serve(r)
	result := &http.Response{
		StatusCode: answer.code, Status: strconv.Itoa(answer.code) + " " + http.StatusText(answer.code),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: http.Header{}, Request: r,
		Body: io.NopCloser(bytes.NewReader(answer.body)), ContentLength: int64(len(answer.body)),
	}
	answer.describe(result.Header)
	if answer.stream != nil {
		result.Body, result.ContentLength = answer.stream, -1
	}
	return result, nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := h.serve(r)
	answer.describe(w.Header())
	w.WriteHeader(answer.code)
	s := answer.stream
	if s == nil {
		_, _ = w.Write(answer.body) // a client that has gone needs no answer
		return
	}
	defer s.Close()
	if s.timeout > 0 {
		ctx, cancel := context.WithTimeout(r.Context(), s.timeout)
		defer cancel()
		s.done = ctx.Done()
	}
	control := http.NewResponseController(w)
	for {
		_ = control.Flush() // a writer that cannot flush still gets the events
		frame, ok := s.next()
		if !ok {
			return
		}
		if _, err := w.Write(frame); err != nil {
			return
		}
	}
}

func (h *Handler) serve(r *http.Request) response {
	kinds, documents := h.Registry.Kinds(), h.documents.Load()
	if documents.kinds != kinds {
		documents = NewDocuments(kinds, documents.release)
		h.documents.Store(documents)
	}
	c := &call{http: r, registry: h.Registry, noOps: h.noOps}
	c.Context = r.Context()
	answer, found, err := documents.serve(r)
	if !found {
		answer, err = c.serve(kinds)
	}
	if err != nil {
		h.failed(err, func() string { return fmt.Sprintf("%s %s", r.Method, r.URL.Path) })
		status := statusOf(err)
		answer = c.status(int(status.Code), status)
	}
	if c.warn {
		answer.warnings = c.Complaints
	}
	answer.warnings = append(answer.warnings, c.Warnings...)
	return answer
}

func (answer response) describe(header http.Header) {
	header["Content-Type"] = []string{answer.contentType}
	if answer.retryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(answer.retryAfter)))
	}
	for _, text := range answer.warnings {
		if warning, err := utilnet.NewWarningHeader(299, "-", text); err == nil {
			header.Add("Warning", warning)
		}
	}
}

func statusOf(err error) metav1.Status {
	var known apierrors.APIStatus
	if errors.As(err, &known) {
		return known.Status()
	}
	return metav1.Status{Status: metav1.StatusFailure, Code: http.StatusInternalServerError, Message: err.Error()}
}

func (c *call) status(code int, status metav1.Status) response {
	answer := response{code: code, contentType: c.format.ContentType(), body: c.format.Status(status)}
	if status.Details != nil {
		answer.retryAfter = status.Details.RetryAfterSeconds
	}
	return answer
}

func (c *call) object(o *wire.Object, created bool, err error) (response, error) {
	if err != nil {
		return response{}, err
	}
	answer := response{code: http.StatusOK, contentType: c.format.ContentType(), body: c.format.Object(o)}
	if created {
		answer.code = http.StatusCreated
	}
	return answer, nil
}

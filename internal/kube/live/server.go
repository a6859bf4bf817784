// Package live puts a real API server behind the contracts of package kube.
package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
)

// requestTimeout bounds every request but a watch.
const requestTimeout = 30 * time.Second

// server finds the resource that serves each kind.
type server struct {
	config    *rest.Config
	http      *http.Client
	discovery *discovery.DiscoveryClient
	resources sync.Map // schema.GroupVersionKind to *resource
}

func connect(config *rest.Config) (*server, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.RateLimiter, config.Timeout = -1, nil, 0
	config.WarningHandler, config.WarningHandlerWithContext = nil, rest.NoWarnings{}
	config.DisableCompression = true
	if config.UserAgent == "" {
		config.UserAgent = "seatrial"
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("connecting to the API server: %w", err)
	}
	s := &server{config: config, http: client}
	if s.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, client); err != nil {
		return nil, fmt.Errorf("connecting to the API server: %w", err)
	}
	return s, nil
}

// resource asks the server about a kind until it is served, so a CRD may come later.
func (s *server) resource(ctx context.Context, kind schema.GroupVersionKind) (*resource, error) {
	if known, ok := s.resources.Load(kind); ok {
		return known.(*resource), nil //nolint:forcetypeassert // nothing else is stored
	}
	if kind.Kind == "" || kind.Version == "" {
		return nil, apierrors.NewBadRequest("the object names no kind or no apiVersion")
	}
	var served metav1.APIResourceList
	err := send(ctx, s.discovery.RESTClient().Get().AbsPath(pathOf(kind.GroupVersion()))).Into(&served)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, asStatus(err)
	}
	for _, candidate := range served.APIResources {
		if candidate.Kind == kind.Kind && !strings.Contains(candidate.Name, "/") {
			return s.add(kind, candidate)
		}
	}
	return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound,
		Message: fmt.Sprintf("the API server serves no kind %s in %s", kind.Kind, kind.GroupVersion()),
	}}
}

func (s *server) add(kind schema.GroupVersionKind, served metav1.APIResource) (*resource, error) {
	r := &resource{kind: kind, name: served.Name, namespaced: served.Namespaced}
	config := dynamic.ConfigFor(s.config)
	if kube.BuiltIn.Recognizes(kind) {
		config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
		config.ContentType = runtime.ContentTypeProtobuf
		config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	}
	config.GroupVersion = new(kind.GroupVersion())
	config.APIPath = rootOf(kind.GroupVersion())
	var err error
	if r.client, err = rest.RESTClientForConfigAndClient(config, s.http); err != nil {
		return nil, err
	}
	s.resources.Store(kind, r)
	return r, nil
}

func rootOf(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api"
	}
	return "/apis"
}

func pathOf(version schema.GroupVersion) string { return path.Join(rootOf(version), version.String()) }

func send(ctx context.Context, request *rest.Request) rest.Result {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return request.Do(ctx)
}

// asStatus makes a server that cannot be reached a ServiceUnavailable, which still wraps the cause.
func asStatus(err error) error {
	if _, ok := errors.AsType[*url.Error](err); ok && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w: %w", apierrors.NewServiceUnavailable("the API server did not answer"), err)
	}
	return err
}

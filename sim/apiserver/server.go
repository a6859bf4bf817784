// Package apiserver is a Kubernetes API server in memory, for tests. It starts
// no goroutine and no timer that outlasts a request, so it can live in a testing/synctest bubble, and
// the same seed and calls give the same bytes.
//
// The server has no authentication, authorization or controllers,
// and validates built-in kinds only in part. What it cannot serve faithfully it
// refuses with status 501. docs/internals/simulator-api.md has the details.
//
// This package is not stable: its Go API may change in any release.
package apiserver

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/builtin"
	"github.com/seatrial/seatrial/sim/apiserver/internal/custom"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/registry"
	"github.com/seatrial/seatrial/sim/apiserver/internal/rest"
	"github.com/seatrial/seatrial/sim/apiserver/internal/webhook"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// Kinds is what a server serves at its start. It is immutable, so any number of servers, in any bubbles, may share it.
type Kinds struct {
	version     *version.Version
	set         *kind.Set
	documents   *rest.Documents
	definitions []*wire.Object
}

// Compile prepares the built-in kinds and those of some CustomResourceDefinitions. It is slow, so call it once.
func Compile(crds []kube.Object) (*Kinds, error) { return CompileFor(Version, crds) }

// CompileFor is Compile for a release from "1.34" to "1.37", with or without a patch number.
func CompileFor(release string, crds []kube.Object) (*Kinds, error) {
	full, err := parseRelease(release)
	if err != nil {
		return nil, err
	}
	defined, definitions, err := custom.Install(crds)
	if err != nil {
		return nil, err
	}
	set, err := kind.NewSet(slices.Concat(builtin.Kinds(int(full.Minor()), int(full.Patch())),
		[]*kind.Kind{custom.Definitions}, defined))
	if err != nil {
		return nil, err
	}
	return &Kinds{version: full, set: set, documents: rest.NewDocuments(set, full), definitions: definitions}, nil
}

// Version is the release that the kinds follow, such as "1.34.3". /version reports it, after a "v".
func (k *Kinds) Version() string { return k.version.String() }

// Options configure a server.
type Options struct {
	// Kinds is required.
	Kinds *Kinds
	// Seed decides UIDs, generated names, cluster IPs and node ports.
	Seed int64
	// Unsupported, if set, is told of each request that a real server would
	// serve and this one refuses. It is called on the request's goroutine.
	Unsupported func(error)
	// DialWebhook connects to an admission webhook. The address of a Service is NAME.NAMESPACE.svc:PORT.
	// Without it, the server refuses to store the configuration of a webhook.
	DialWebhook func(ctx context.Context, network, address string) (net.Conn, error)
}

// Server may be used from any goroutine.
type Server struct {
	handler     *rest.Handler
	unsupported func(error)
}

// New returns a server that holds the definitions and the namespaces default and kube-system.
func New(options Options) *Server {
	s := &Server{unsupported: options.Unsupported}
	var webhooks *webhook.Client
	if options.DialWebhook != nil {
		webhooks = &webhook.Client{Dial: options.DialWebhook}
	}
	kinds := options.Kinds
	store := registry.New(options.Seed, int(kinds.version.Minor()), kinds.set, kinds.definitions, webhooks)
	s.handler = rest.NewHandler(store, kinds.documents, s.report)
	for _, name := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem} {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		namespace.SetGroupVersionKind(kube.NamespaceKind)
		// Nothing can be wrong with these.
		_, _ = s.handler.Registry.Create(&registry.Request{Kind: options.Kinds.set.ByKind(kube.NamespaceKind),
			Manager: "kube-apiserver"}, namespace)
	}
	return s
}

// ServeHTTP serves a request. A watch ends after its timeoutSeconds.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// RoundTrip serves a request on the caller's goroutine, with no socket. A read
// of a watch's body returns at most one event, and blocks durably. A watch's
// timeoutSeconds is ignored, because client-go draws it at random.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) { return s.handler.RoundTrip(r) }

// API returns a client that skips HTTP and encoding.
func (s *Server) API() kube.API { return direct{s} }

// Subscribe reports the changes to a namespace and to the objects in it, or
// every change if namespace is empty. Changed is called during each write, in
// the order of resourceVersions, and must not call the server. There are no gaps.
func (s *Server) Subscribe(namespace string, subscriber kube.Subscriber) (cancel func()) {
	return s.handler.Registry.Subscribe(namespace, subscriber.Changed)
}

// Restart ends all watches and forgets history, so that a watch from before
// the latest write gets 410 Gone. Subscribers notice nothing.
func (s *Server) Restart() { s.handler.Registry.Restart() }

// Close ends all watches, and refuses new ones.
func (s *Server) Close() { s.handler.Registry.Close() }

func (s *Server) report(err error, request func() string) {
	if s.unsupported != nil && kind.IsUnsupported(err) {
		s.unsupported(fmt.Errorf("%s: %w", request(), err))
	}
}

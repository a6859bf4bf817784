// Package registry is what an API server does with a request once it is
// decoded. The HTTP handler and the direct API share it.
package registry

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/ownership"
	"github.com/seatrial/seatrial/sim/apiserver/internal/store"
	"github.com/seatrial/seatrial/sim/apiserver/internal/webhook"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

var namespaces = corev1.Resource("namespaces")

// Registry serves one request at a time, and never waits while it does. Others are served while one is with a webhook.
type Registry struct {
	mu          sync.Mutex
	store       store.Store
	random      *rand.Rand
	owners      ownership.Ledger
	subscribers []*subscriber
	closed      bool
	// minor is that of the release of Kubernetes.
	minor    int
	kinds    atomic.Pointer[kind.Set]
	crds     crdController
	admitter admitter
}

type subscriber struct {
	namespace string
	changed   func(kube.Change)
	cancelled atomic.Bool
}

// Request is what all verbs have in common. Objects that come with one are taken over.
type Request struct {
	// Context is the caller's. It is nil for the server's own writes, which no webhook sees.
	Context                      context.Context //nolint:containedctx // it lives as long as the request
	Kind                         *kind.Kind
	Namespace, Name, Subresource string
	DryRun                       bool
	// Manager is who owns the fields that the request sets.
	Manager string
	// Strict makes an error of Complaints.
	Strict bool
	// FromJSON says that a typed body may hold what storage cannot.
	// Ownership and validation see that, as on a real server.
	FromJSON bool
	// Complaints gathers the unknown and repeated fields of the body.
	Complaints []string
	// Options are those of a create, an update or a patch, as the caller gave them.
	Options metav1.UpdateOptions
	// Warnings gathers those of webhooks.
	Warnings []string

	// collection says that the request is one delete of a DeleteCollection.
	applying, collection bool
}

// New returns a registry that serves kinds and holds their definitions, which it may share with others.
func New(seed int64, minor int, kinds *kind.Set, definitions []*wire.Object, webhooks *webhook.Client) *Registry {
	r := &Registry{random: rand.New(rand.NewPCG(uint64(seed), 0)), minor: minor, owners: ownership.Ledger{Minor: minor}}
	r.store.Changed, r.crds, r.admitter = r.publish, crdController{registry: r}, admitter{registry: r, client: webhooks}
	r.kinds.Store(kinds)
	for _, o := range definitions {
		r.store.Load(o)
	}
	return r
}

// Kinds is what is served now. A write to a definition replaces it.
func (r *Registry) Kinds() *kind.Set { return r.kinds.Load() }

// finish ends a write.
func (r *Registry) finish() {
	defer r.mu.Unlock()
	r.crds.settleAll()
}

// Get returns an object, or its scale.
func (r *Registry) Get(req *Request) (*wire.Object, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	live, err := r.live(req)
	if err != nil {
		return nil, err
	}
	return req.show(live)
}

// SoleInput returns the stored object that a write names, if nothing else decides what the write does.
// It returns nil if there is no such object, or if a webhook might have a say.
func (r *Registry) SoleInput(req *Request) *wire.Object {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.admitter.hasWebhooks(req) {
		return nil
	}
	return r.store.Get(req.Kind.Stored().Resource(), req.Namespace, req.Name)
}

// Subscribe calls changed during each write, so it must not call the registry.
func (r *Registry) Subscribe(namespace string, changed func(kube.Change)) (cancel func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := &subscriber{namespace: namespace, changed: changed}
	r.subscribers = append(slices.DeleteFunc(r.subscribers, func(s *subscriber) bool { return s.cancelled.Load() }), s)
	return func() { s.cancelled.Store(true) }
}

// Restart ends all watches and forgets history.
func (r *Registry) Restart() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.store.EndWatches()
	r.store.Compact()
}

// Close ends all watches and refuses new ones.
func (r *Registry) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.store.EndWatches()
}

func (r *Registry) publish(event watch.EventType, o *wire.Object) {
	if event == watch.Deleted {
		r.owners.Forget(o.Value.GetUID())
	}
	r.crds.observe(event, o)
	if webhook.IsConfiguration(o.Kind) {
		r.admitter.loadWebhooks()
	}
	namespace := o.Value.GetNamespace()
	if o.Kind.GVK == kube.NamespaceKind {
		namespace = o.Value.GetName()
	}
	for _, s := range r.subscribers {
		if (s.namespace == "" || s.namespace == namespace) && !s.cancelled.Load() {
			s.changed(kube.Change{Type: event, Object: o.Value, At: time.Now()})
		}
	}
}

// live returns the stored object that req names.
func (r *Registry) live(req *Request) (*wire.Object, error) {
	if o := r.store.Get(req.Kind.Stored().Resource(), req.Namespace, req.Name); o != nil {
		return o, nil
	}
	return nil, apierrors.NewNotFound(req.Kind.Resource(), req.Name)
}

// show returns a stored object as req asked for it.
func (req *Request) show(o *wire.Object) (*wire.Object, error) {
	switch req.Subresource {
	case "scale":
		return scaleOf(o.As(req.Kind))
	case "status":
		return o.ForUpdate(req.Kind), nil
	}
	return o.As(req.Kind), nil
}

func (r *Registry) newUID() types.UID {
	high, low := r.random.Uint64(), r.random.Uint64()
	return types.UID(fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", high>>32, high>>16&0xffff, high&0xfff,
		low>>48&0x3fff|0x8000, low&(1<<48-1)))
}

// cluster is the registry as admission sees it, from inside a request.
type cluster struct{ *Registry }

func (c cluster) Random() *rand.Rand { return c.random }

func (c cluster) Find(resource schema.GroupResource, name string) kube.Object {
	if o := c.store.Get(resource, "", name); o != nil {
		return o.Value
	}
	return nil
}

func (c cluster) All(resource schema.GroupResource) []kube.Object {
	return Values(c.store.List(resource, ""))
}

// Values unwraps objects.
func Values(objects []*wire.Object) []kube.Object {
	values := make([]kube.Object, len(objects))
	for i, o := range objects {
		values[i] = o.Value
	}
	return values
}

// Refused returns an error if the request is for a kind that cannot be served faithfully.
func (req *Request) Refused(write bool) error {
	switch k := req.Kind; {
	case k.Refusal != "":
		return kind.Unsupported("%s: %s", k.Resource(), k.Refusal)
	case write && k.WriteRefusal != "":
		return kind.Unsupported("writing %s: %s", k.Resource(), k.WriteRefusal)
	}
	return nil
}

// Body is the kind of object that the request sends and gets.
func (req *Request) Body() *kind.Kind {
	switch req.Subresource {
	case "scale":
		return scaleKind
	case "binding":
		return bindingKind
	case "eviction":
		return evictionKind
	}
	return req.Kind
}

// Import makes a body from an object that the caller keeps.
func (req *Request) Import(obj kube.Object) (kube.Object, error) {
	if req.Subresource == "status" {
		obj = kind.WithoutSpec(obj) // it would be ignored, and is most of the copying
	}
	return req.Body().Import(obj)
}

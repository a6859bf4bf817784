package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
)

// startTimeout bounds the wait for the first list of every kind.
const startTimeout = time.Minute

// Observer is told what a Watcher finds, from many goroutines.
type Observer interface {
	Observe(change kube.Change)
	// ObserveList says that, at a revision, a kind had no objects but those present.
	ObserveList(kind schema.GroupVersionKind, revision uint64, present sets.Set[types.UID])
}

// Watcher reports every object of an API server, and then every change, also of kinds that are defined later.
type Watcher struct {
	ctx      context.Context //nolint:containedctx // watches start from a handler
	server   *server
	observer Observer
	running  sync.WaitGroup

	mu      sync.Mutex
	streams map[schema.GroupResource]*runningStream
}

type runningStream struct {
	stream
	firstList chan error
	stop      func()
	stopped   chan struct{}
}

// WatchAll returns once observer has been told of all objects of the built-in kinds. The watches go on
// until ctx ends. Even after an error, the caller must end ctx.
func WatchAll(ctx context.Context, config *rest.Config, observer Observer) (*Watcher, error) {
	s, err := connect(config)
	if err != nil {
		return nil, err
	}
	w := &Watcher{ctx: ctx, server: s, observer: observer, streams: map[schema.GroupResource]*runningStream{}}
	resources, err := s.watchable(ctx, func(kind schema.GroupVersionKind, _ metav1.APIResource) bool {
		// Custom resources follow from their CRDs. The Events of events.k8s.io are those of the core group again.
		return kube.BuiltIn.IsGroupRegistered(kind.Group) && kind.Group != "events.k8s.io" || kind == crdKind
	})
	// Aggregated APIs have no server under envtest.
	if _, partial := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); err != nil && !partial {
		return nil, err
	}
	var builtIn []*runningStream
	for _, r := range resources {
		builtIn = append(builtIn, w.follow(r))
	}
	timeout := time.After(startTimeout)
	for _, started := range builtIn {
		select {
		case err = <-started.firstList:
		case <-timeout:
			err = errors.New("the API server gave no list")
		}
		if err != nil {
			return nil, fmt.Errorf("watching %s: %w", started.resource.groupResource(), err)
		}
	}
	return w, nil
}

// Wait returns when the context has ended and all watches are closed.
func (w *Watcher) Wait() { w.running.Wait() }

// follow starts to watch a resource, in place of any other version of it.
func (w *Watcher) follow(r *resource) *runningStream {
	w.mu.Lock()
	defer w.mu.Unlock()
	if old := w.streams[r.groupResource()]; old != nil {
		if old.resource.kind == r.kind {
			return old
		}
		old.stop()
	}
	ctx, stop := context.WithCancel(w.ctx)
	s := &runningStream{
		stream:    stream{resource: r, changed: w.report, listed: w.observer.ObserveList},
		firstList: make(chan error, 1), stop: stop, stopped: make(chan struct{}),
	}
	w.streams[r.groupResource()] = s
	w.running.Go(func() {
		defer close(s.stopped)
		err := s.relist(ctx)
		for err != nil && !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err) && pause(ctx) {
			err = s.relist(ctx)
		}
		s.firstList <- err
		s.follow(ctx, nil)
	})
	return s
}

// forget stops watching a resource whose CRD went at that revision, and reports its objects as deleted.
func (w *Watcher) forget(resource schema.GroupResource, revision uint64) {
	w.mu.Lock()
	s := w.streams[resource]
	delete(w.streams, resource)
	w.mu.Unlock()
	if s != nil {
		s.stop()
		<-s.stopped // or the stream could still report an object
		for _, obj := range s.known {
			w.observer.Observe(kube.Change{Type: watch.Deleted, Object: obj, At: time.Now()})
		}
		w.observer.ObserveList(s.resource.kind, revision, nil)
	}
}

func (w *Watcher) report(change kube.Change) {
	w.observer.Observe(change)
	if kube.KindOf(change.Object) != crdKind {
		return
	}
	crd, err := asCRD(change.Object)
	if err != nil {
		return
	}
	names := crd.Spec.Names
	if change.Type == watch.Deleted {
		w.forget(schema.GroupResource{Group: crd.Spec.Group, Resource: names.Plural}, kube.Revision(crd))
	} else if version := versionToWatch(crd); version != "" {
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: names.Kind}
		served := metav1.APIResource{Name: names.Plural, Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped}
		// add fails only for a config with which the built-in kinds would have failed.
		if r, err := w.server.add(kind, served); err == nil {
			w.follow(r)
		}
	}
}

// versionToWatch prefers the stored version, which needs no conversion webhook. It is empty if none is served yet.
func versionToWatch(crd *apiextensionsv1.CustomResourceDefinition) (name string) {
	if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established) {
		return ""
	}
	for _, version := range crd.Spec.Versions {
		if version.Served && (version.Storage || name == "") {
			name = version.Name
		}
	}
	return name
}

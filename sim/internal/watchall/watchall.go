// Package watchall reports every object of a real API server, and then every change, also of kinds that are defined later.
package watchall

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
)

// startTimeout bounds the wait for the first list of every kind.
const startTimeout = time.Minute

var definitionKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

// Observer is told what a Watcher finds, from many goroutines.
type Observer interface {
	Observe(change kube.Change)
	// ObserveList says that, at a revision, a kind had no objects but those present.
	ObserveList(kind schema.GroupVersionKind, revision uint64, present sets.Set[types.UID])
}

// Watcher is one watch of each kind.
type Watcher struct {
	ctx      context.Context //nolint:containedctx // watches start from a handler
	client   dynamic.Interface
	observer Observer
	running  sync.WaitGroup

	mu        sync.Mutex
	informers map[schema.GroupResource]*resourceInformer
}

// Start returns once observer has been told of all objects of the built-in kinds. It is told more
// until ctx ends. Even after an error, the caller must end ctx.
func Start(ctx context.Context, config *rest.Config, observer Observer) (*Watcher, error) {
	// client-go would log each watch that breaks.
	c := &Watcher{ctx: logr.NewContext(ctx, logr.Discard()), observer: observer, informers: map[schema.GroupResource]*resourceInformer{}}
	var err error
	if c.client, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	resources, err := builtIn(starting, config)
	if err != nil {
		return nil, fmt.Errorf("asking the API server for its kinds: %w", err)
	}
	var first []*resourceInformer
	for _, resource := range resources {
		first = append(first, c.follow(resource))
	}
	for _, f := range first {
		if err := f.await(starting); err != nil {
			return nil, fmt.Errorf("watching %s: %w", f.resource.GroupResource(), err)
		}
	}
	return c, nil
}

// Wait returns when the context has ended and all watches are closed.
func (c *Watcher) Wait() { c.running.Wait() }

// builtIn leaves custom resources to their definitions, and aggregated APIs, which have no server under envtest, alone.
func builtIn(ctx context.Context, config *rest.Config) ([]resource, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	lists, err := client.ServerPreferredResourcesWithContext(ctx)
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	var resources []resource
	for _, list := range lists {
		for _, served := range list.APIResources {
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, served.Kind)
			known := kube.BuiltIn.IsGroupRegistered(kind.Group) || kind == definitionKind
			// The Events of events.k8s.io are those of the core group again.
			if known && kind.Group != "events.k8s.io" && slices.Contains(served.Verbs, "watch") {
				resources = append(resources, resource{kind.GroupVersion().WithResource(served.Name), kind.Kind})
			}
		}
	}
	return resources, nil
}

// follow starts to watch a resource, in place of any other version of it.
func (c *Watcher) follow(resource resource) *resourceInformer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f := c.informers[resource.GroupResource()]; f != nil {
		if f.resource == resource {
			return f
		}
		f.stop()
	}
	ctx, stop := context.WithCancel(c.ctx)
	f := newFollower(c.client, resource, stop, c.report, c.observer.ObserveList)
	c.informers[resource.GroupResource()] = f
	c.running.Go(func() {
		defer close(f.stopped)
		f.informer.RunWithContext(ctx)
	})
	return f
}

// forget stops watching a resource whose definition went at that revision, and with it all its objects.
func (c *Watcher) forget(resource schema.GroupResource, revision uint64) {
	c.mu.Lock()
	f := c.informers[resource]
	delete(c.informers, resource)
	c.mu.Unlock()
	if f != nil {
		f.stop()
		<-f.stopped // or it could yet tell of an object
		// The revision is too early if a list, and not the watch, showed that the definition had gone.
		for _, obj := range f.store.List() {
			f.tell(watch.Deleted, obj)
		}
		c.observer.ObserveList(f.resource.kind(), revision, nil)
	}
}

func (c *Watcher) report(change kube.Change) {
	c.observer.Observe(change)
	if kube.KindOf(change.Object) != definitionKind {
		return
	}
	var crd apiextensionsv1.CustomResourceDefinition
	fields, err := kube.Fields(change.Object)
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &crd) != nil {
		return
	}
	defined := schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}
	if change.Type == watch.Deleted {
		c.forget(defined, kube.Revision(&crd))
	} else if version := versionToWatch(&crd); version != "" {
		c.follow(resource{defined.WithVersion(version), crd.Spec.Names.Kind})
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

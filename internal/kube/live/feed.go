package live

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
)

// Feed is one watch of each kind, shared by all subscribers.
type Feed struct {
	stop    context.CancelFunc
	streams sync.WaitGroup

	mu sync.Mutex
	// subscribers' slices are replaced and never changed, so they can be used without the lock.
	subscribers map[string][]*kube.Subscriber
}

var _ kube.Feed = (*Feed)(nil)

// Watch watches namespaces, Nodes and every namespaced kind but Events, and returns
// once all watches are open. Kinds that come later are missed, so Install goes
// first. ctx bounds only the start: the feed runs until Close.
func Watch(ctx context.Context, config *rest.Config) (*Feed, error) {
	s, err := connect(config)
	if err != nil {
		return nil, err
	}
	resources, err := s.watchable(ctx, func(kind schema.GroupVersionKind, served metav1.APIResource) bool {
		event := kind.Kind == "Event" && (kind.Group == "" || kind.Group == "events.k8s.io")
		return served.Namespaced && !event || kind == kube.NamespaceKind || kind == kube.NodeKind
	})
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	f := &Feed{stop: stop, subscribers: map[string][]*kube.Subscriber{}}
	keep := context.AfterFunc(ctx, stop)
	var opening errgroup.Group
	for _, r := range resources {
		opening.Go(func() error {
			stream := &stream{resource: r, changed: f.changed, gap: f.gap}
			first, err := stream.start(life)
			if err != nil {
				return fmt.Errorf("watching %s: %w", r.name, err)
			}
			f.streams.Go(func() { stream.follow(life, first) })
			return nil
		})
	}
	err = opening.Wait()
	if !keep() {
		err = ctx.Err()
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Subscribe implements kube.Feed. A call that is under way may still arrive after cancel.
func (f *Feed) Subscribe(namespace string, s kube.Subscriber) (cancel func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers[namespace] = append(slices.Clip(f.subscribers[namespace]), &s)
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.subscribers[namespace] = slices.DeleteFunc(slices.Clone(f.subscribers[namespace]),
			func(other *kube.Subscriber) bool { return other == &s })
		if len(f.subscribers[namespace]) == 0 {
			delete(f.subscribers, namespace)
		}
	}
}

// Close ends the watches. No subscriber is called after it returns.
func (f *Feed) Close() {
	f.stop()
	f.streams.Wait()
}

func (f *Feed) audience(namespace string) []*kube.Subscriber {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.subscribers[namespace]
}

func (f *Feed) changed(change kube.Change) {
	for _, s := range f.audience(homeOf(change.Object)) {
		if s.Changed != nil {
			s.Changed(change)
		}
	}
}

func (f *Feed) gap(namespace string, kind schema.GroupVersionKind) {
	for _, s := range f.audience(namespace) {
		if s.Gap != nil {
			s.Gap(kind)
		}
	}
}

// homeOf is the namespace whose subscribers are told of obj.
func homeOf(obj kube.Object) string {
	if kube.KindOf(obj) == kube.NamespaceKind {
		return obj.GetName()
	}
	return obj.GetNamespace()
}

// watchable returns the wanted resources, each in its preferred version. If the discovery of some groups
// fails, the resources of the others come with the error.
func (s *server) watchable(
	ctx context.Context, wanted func(schema.GroupVersionKind, metav1.APIResource) bool,
) ([]*resource, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	lists, err := s.discovery.ServerPreferredResourcesWithContext(ctx)
	if err != nil {
		err = fmt.Errorf("asking the API server for its kinds: %w", err)
	}
	var resources []*resource
	for _, list := range lists {
		for _, served := range list.APIResources {
			kind := schema.FromAPIVersionAndKind(list.GroupVersion, served.Kind)
			if !wanted(kind, served) || !slices.Contains(served.Verbs, "list") || !slices.Contains(served.Verbs, "watch") {
				continue
			}
			r, err := s.add(kind, served)
			if err != nil {
				return nil, err
			}
			resources = append(resources, r)
		}
	}
	return resources, err
}

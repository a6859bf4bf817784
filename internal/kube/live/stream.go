package live

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
)

// retryPause does not grow: the server is on this machine, and runs wait for their changes.
const retryPause = 100 * time.Millisecond

// stream follows one resource. An informer would not do, because it merges changes and hides what it lost.
type stream struct {
	resource *resource
	changed  func(kube.Change)
	// gap, if set, is told of each namespace in which changes were lost.
	gap func(namespace string, kind schema.GroupVersionKind)
	// listed, if set, is told of each list that the stream catches up with.
	listed func(kind schema.GroupVersionKind, revision uint64, present sets.Set[types.UID])
	// known is the state at version, up to which every change has been delivered.
	known   map[types.UID]kube.Object
	version string
}

// start lists, and opens the first watch.
func (s *stream) start(ctx context.Context) (watch.Interface, error) {
	objects, version, err := s.resource.list(ctx, "")
	if err != nil {
		return nil, err
	}
	s.reset(objects, version)
	for deadline := time.Now().Add(requestTimeout); ; {
		w, err := s.open(ctx)
		// A watch cache is filled on first use, and turns watches away until then.
		if !apierrors.IsTooManyRequests(err) || time.Now().After(deadline) || !pause(ctx) {
			return w, err
		}
	}
}

// follow delivers changes until ctx ends, whatever happens to the server. w is the first watch, or nil.
func (s *stream) follow(ctx context.Context, w watch.Interface) {
	for stale := s.version == ""; ; w = nil {
		var err error
		if stale {
			err = s.relist(ctx)
			stale = err != nil
		}
		if w == nil && err == nil {
			w, err = s.open(ctx)
		}
		if err == nil {
			err = s.drain(w)
		}
		stale = stale || apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
		if !pause(ctx) {
			return
		}
	}
}

func (s *stream) open(ctx context.Context) (watch.Interface, error) {
	return s.resource.request("GET", "").
		Param("watch", "true").
		Param("allowWatchBookmarks", "true").
		Param("resourceVersion", s.version).
		// A starting server asks clients to retry after some seconds, and client-go would wait that long.
		MaxRetries(0).
		// client-go would log each broken watch to standard error.
		Watch(logr.NewContext(ctx, logr.Discard()))
}

// drain delivers a watch's changes until it ends, and returns the error that it ended with, if any.
func (s *stream) drain(w watch.Interface) error {
	defer w.Stop()
	for event := range w.ResultChan() {
		at := time.Now()
		if event.Type == watch.Error {
			return apierrors.FromObject(event.Object)
		}
		obj, err := s.resource.tidy(event.Object)
		if err != nil {
			return err
		}
		s.version = obj.GetResourceVersion()
		switch event.Type {
		case watch.Bookmark:
			continue
		case watch.Deleted:
			delete(s.known, obj.GetUID())
		default:
			s.known[obj.GetUID()] = obj
		}
		s.changed(kube.Change{Type: event.Type, Object: obj, At: at})
	}
	return nil
}

// relist catches up after the server has forgotten the changes since version.
// An object that came and went in that time leaves no sign, and so no gap.
func (s *stream) relist(ctx context.Context) error {
	objects, version, err := s.resource.list(ctx, "")
	if err != nil {
		return err
	}
	at := time.Now()
	known := s.known
	s.reset(objects, version)
	if s.listed != nil {
		s.listed(s.resource.kind, kube.Revision(&metav1.ObjectMeta{ResourceVersion: version}), sets.KeySet(s.known))
	}
	told := map[string]bool{}
	for _, change := range difference(known, objects, version) {
		if home := homeOf(change.Object); s.gap != nil && !told[home] {
			told[home] = true
			s.gap(home, s.resource.kind)
		}
		change.At = at
		s.changed(change)
	}
	return nil
}

func (s *stream) reset(objects []kube.Object, version string) {
	s.known, s.version = make(map[types.UID]kube.Object, len(objects)), version
	for _, obj := range objects {
		s.known[obj.GetUID()] = obj
	}
}

// pause reports whether ctx is still alive after retryPause.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryPause):
		return true
	}
}

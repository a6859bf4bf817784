package live

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
)

// retryPause does not grow: the server is on this machine, and runs wait for their changes.
const retryPause = 100 * time.Millisecond

// stream follows one resource. An informer would not do, because it merges changes and hides what it lost.
type stream struct {
	resource *resource
	feed     *Feed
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

// follow delivers changes until ctx ends, whatever happens to the server.
func (s *stream) follow(ctx context.Context, first watch.Interface) {
	err := s.drain(first)
	for {
		expired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
		if expired && s.relist(ctx) != nil {
			if !pause(ctx) {
				return
			}
			continue
		}
		if !pause(ctx) {
			return
		}
		var w watch.Interface
		if w, err = s.open(ctx); err == nil {
			err = s.drain(w)
		}
	}
}

func (s *stream) open(ctx context.Context) (watch.Interface, error) {
	return s.resource.request("GET", "").
		Param("watch", "true").
		Param("allowWatchBookmarks", "true").
		Param("resourceVersion", s.version).
		// A starting server asks for seconds of patience, which client-go would grant.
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
		s.feed.changed(kube.Change{Type: event.Type, Object: obj, At: at})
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
	told := map[string]bool{}
	for _, change := range difference(s.known, objects, version) {
		if home := homeOf(change.Object); !told[home] {
			told[home] = true
			s.feed.gap(home, s.resource.kind)
		}
		change.At = at
		s.feed.changed(change)
	}
	s.reset(objects, version)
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

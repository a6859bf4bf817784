package store

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// backlogLimit is how many changes a reader may fall behind before its watch ends, as a real one would.
const backlogLimit = 1 << 16

// Event is what a watch delivers.
type Event struct {
	Type   watch.EventType
	Object *wire.Object
}

// Watch is a queue that writers fill without waiting and that one reader drains. It needs no goroutine.
type Watch struct {
	after   uint64
	matches func(*wire.Object) bool
	wake    chan struct{}

	mu    sync.Mutex
	queue []Event
	ended bool
}

// Watch delivers first, and then the changes after a revision to the objects that match.
func (s *Store) Watch(
	resource schema.GroupResource, after uint64, matches func(*wire.Object) bool, first []Event,
) (*Watch, error) {
	sh := s.shelf(resource)
	missed, err := s.since(sh, after)
	if err != nil {
		return nil, err
	}
	w := &Watch{after: after, matches: matches, wake: make(chan struct{}, 1), queue: first}
	for _, c := range missed {
		w.offer(c)
	}
	sh.watches = append(sh.watches, w)
	return w, nil
}

// Next waits for an event, holding no lock. It reports false once the watch has ended or cancel is closed.
func (w *Watch) Next(cancel <-chan struct{}) (Event, bool) {
	for {
		w.mu.Lock()
		if len(w.queue) > 0 {
			event := w.queue[0]
			w.queue = w.queue[1:]
			w.mu.Unlock()
			return event, true
		}
		ended := w.ended
		w.mu.Unlock()
		if ended {
			return Event{}, false
		}
		select {
		case <-w.wake:
		case <-cancel:
			w.End()
			return Event{}, false
		}
	}
}

// End stops the watch from taking more changes.
func (w *Watch) End() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.ended {
		w.ended = true
		close(w.wake)
	}
}

// offer reports whether the watch wants more.
func (w *Watch) offer(c change) bool {
	event, wanted := w.see(c)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended || !wanted {
		return !w.ended
	}
	if len(w.queue) >= backlogLimit {
		w.ended = true
		return false
	}
	w.queue = append(w.queue, event)
	select {
	case w.wake <- struct{}{}:
	default:
	}
	return true
}

// see returns a change as it looks through the watch's selectors.
func (w *Watch) see(c change) (Event, bool) {
	was, is := c.before != nil && w.matches(c.before), !c.deleted && w.matches(c.after)
	switch {
	case c.revision <= w.after || !was && !is:
		return Event{}, false
	case was && is:
		return Event{watch.Modified, c.after}, true
	case is:
		return Event{watch.Added, c.after}, true
	case c.deleted:
		return Event{watch.Deleted, c.after}, true
	}
	// An object that leaves the selection is shown as it last was inside.
	last := kind.Shallow(c.before.Value)
	last.SetResourceVersion(c.after.Value.GetResourceVersion())
	return Event{watch.Deleted, &wire.Object{Kind: c.before.Kind, Value: last}}, true
}

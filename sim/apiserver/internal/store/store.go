// Package store keeps objects and their recent history under one revision
// counter. Its owner serialises all calls but those of a Watch.
package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// historyLimit is the number of changes to one resource at which the older half is forgotten.
const historyLimit = 8192

// Store is ready when zero.
type Store struct {
	// Changed is told of each change, after the watches.
	Changed func(watch.EventType, *wire.Object)

	revision  uint64
	compacted uint64
	shelves   map[schema.GroupResource]*shelf
}

// A shelf holds one resource. Its keys sort as etcd's do.
type shelf struct {
	objects   map[string]*wire.Object
	history   []change
	compacted uint64
	watches   []*Watch
}

type change struct {
	revision uint64
	key      string
	// before is nil for a new object. For a deleted one, after is its last state at the new revision.
	before, after *wire.Object
	deleted       bool
}

// Key orders the objects of a resource.
func Key(namespace, name string) string { return namespace + "/" + name }

// KeyOf is the key of obj.
func KeyOf(obj kube.Object) string { return Key(obj.GetNamespace(), obj.GetName()) }

// Revision is that of the latest change.
func (s *Store) Revision() uint64 { return s.revision }

// Load adds an object that already has its revision, and has no history.
func (s *Store) Load(o *wire.Object) {
	s.shelf(o.Kind.Resource()).objects[KeyOf(o.Value)] = o
	s.revision = max(s.revision, kube.Revision(o.Value))
}

// Get returns the object, or nil.
func (s *Store) Get(resource schema.GroupResource, namespace, name string) *wire.Object {
	if sh := s.shelves[resource]; sh != nil {
		return sh.objects[Key(namespace, name)]
	}
	return nil
}

// Put takes o over and gives it the next revision.
func (s *Store) Put(o *wire.Object) { s.record(o, false) }

// Remove returns the object's last state, at the revision of its removal.
func (s *Store) Remove(o *wire.Object) *wire.Object {
	last := &wire.Object{Kind: o.Kind, Value: kind.Shallow(o.Value)}
	s.record(last, true)
	return last
}

func (s *Store) record(o *wire.Object, deleted bool) {
	k, obj := o.Kind, o.Value
	s.revision++
	obj.SetResourceVersion(strconv.FormatUint(s.revision, 10))
	if o.Stored != nil {
		o.Stored.SetResourceVersion(obj.GetResourceVersion())
	}
	sh, key := s.shelf(k.Resource()), KeyOf(obj)
	c := change{revision: s.revision, key: key, before: sh.objects[key], after: o, deleted: deleted}
	if k.Type != nil {
		// Marshalling writes to a quantity that lacks its string, so the first time must come before obj is shared.
		c.after.Protobuf()
	}
	event := watch.Modified
	sh.objects[key] = c.after
	switch {
	case deleted:
		event = watch.Deleted
		delete(sh.objects, key)
	case c.before == nil:
		event = watch.Added
	}
	if len(sh.history) == historyLimit {
		sh.compacted = sh.history[historyLimit/2-1].revision
		sh.history = slices.Delete(sh.history, 0, historyLimit/2)
	}
	sh.history = append(sh.history, c)
	sh.watches = slices.DeleteFunc(sh.watches, func(w *Watch) bool { return !w.offer(c) })
	if s.Changed != nil {
		s.Changed(event, c.after)
	}
}

// List returns the current objects of a namespace, or of all if it is empty, in the order of their keys.
func (s *Store) List(resource schema.GroupResource, namespace string) []*wire.Object {
	if sh := s.shelves[resource]; sh != nil {
		return sorted(sh.objects, namespace)
	}
	return nil
}

// ListAt is List at an earlier revision.
func (s *Store) ListAt(resource schema.GroupResource, namespace string, revision uint64) ([]*wire.Object, error) {
	sh := s.shelf(resource)
	since, err := s.since(sh, revision)
	if err != nil {
		return nil, err
	}
	objects := sh.objects
	if len(since) > 0 {
		objects = maps.Clone(objects)
	}
	for _, c := range slices.Backward(since) {
		if objects[c.key] = c.before; c.before == nil {
			delete(objects, c.key)
		}
	}
	return sorted(objects, namespace), nil
}

// Compact forgets all history.
func (s *Store) Compact() {
	s.compacted = s.revision
	for _, sh := range s.shelves {
		sh.history = nil
	}
}

// EndWatches ends every watch, once its reader has had what is queued.
func (s *Store) EndWatches() {
	// Readers wake in the same order each time.
	byName := func(a, b schema.GroupResource) int { return cmp.Compare(a.String(), b.String()) }
	for _, resource := range slices.SortedFunc(maps.Keys(s.shelves), byName) {
		s.EndWatchesOf(resource)
	}
}

// EndWatchesOf is EndWatches for one resource.
func (s *Store) EndWatchesOf(resource schema.GroupResource) {
	sh := s.shelf(resource)
	for _, w := range sh.watches {
		w.End()
	}
	sh.watches = nil
}

func (s *Store) since(sh *shelf, revision uint64) ([]change, error) {
	if oldest := max(s.compacted, sh.compacted); revision < oldest {
		return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", revision, oldest))
	}
	return sh.history[sort.Search(len(sh.history), func(i int) bool { return sh.history[i].revision > revision }):], nil
}

func (s *Store) shelf(resource schema.GroupResource) *shelf {
	sh := s.shelves[resource]
	if sh == nil {
		if s.shelves == nil {
			s.shelves = map[schema.GroupResource]*shelf{}
		}
		sh = &shelf{objects: map[string]*wire.Object{}}
		s.shelves[resource] = sh
	}
	return sh
}

func sorted(objects map[string]*wire.Object, namespace string) []*wire.Object {
	prefix := Key(namespace, "")
	var keys []string
	for key := range objects {
		if namespace == "" || strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	list := make([]*wire.Object, len(keys))
	for i, key := range keys {
		list[i] = objects[key]
	}
	return list
}

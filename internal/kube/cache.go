package kube

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// Cache holds the newest known state of objects. It belongs to one goroutine.
// The zero value is empty and ready.
type Cache struct {
	kinds    map[schema.GroupKind]map[types.NamespacedName]Object
	byUID    map[types.UID]Object
	gone     map[types.UID]bool
	handlers []func(before, after Object)
}

// OnChange calls handle after each change. before is nil for a new object, and after for one that is gone.
func (c *Cache) OnChange(handle func(before, after Object)) {
	c.handlers = append(c.handlers, handle)
}

// Apply takes a change in, unless the cache already knows better: a writer may
// apply its own result before the watch brings it.
func (c *Cache) Apply(change Change) {
	obj := change.Object
	if c.gone[obj.GetUID()] {
		return
	}
	objects, key := c.shelf(KindOf(obj).GroupKind()), keyOf(obj)
	before := objects[key]
	if before != nil && before.GetUID() != obj.GetUID() {
		if Revision(before) > Revision(obj) {
			c.gone[obj.GetUID()] = true // its name has been taken since
			return
		}
		c.Apply(Change{Type: watch.Deleted, Object: before})
		before = nil
	}
	switch {
	case change.Type == watch.Deleted:
		c.gone[obj.GetUID()] = true
		delete(objects, key)
		delete(c.byUID, obj.GetUID())
		c.notify(obj, nil)
	case before == nil || Revision(before) < Revision(obj):
		objects[key] = obj
		c.byUID[obj.GetUID()] = obj
		c.notify(before, obj)
	}
}

// Get returns the object, or nil. The version in ref does not matter.
func (c *Cache) Get(ref Ref) Object {
	return c.kinds[ref.Kind.GroupKind()][types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}]
}

// ByUID returns the object, or nil.
func (c *Cache) ByUID(uid types.UID) Object { return c.byUID[uid] }

// Gone reports whether the cache knows that object to be gone.
func (c *Cache) Gone(uid types.UID) bool { return c.gone[uid] }

// OfKind returns the objects of a kind, sorted by namespace and name.
func (c *Cache) OfKind(kind schema.GroupVersionKind) []Object {
	return slices.SortedFunc(maps.Values(c.kinds[kind.GroupKind()]), func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
}

// All returns every object, sorted by kind, namespace and name.
func (c *Cache) All() []Object {
	kinds := slices.SortedFunc(maps.Keys(c.kinds), func(a, b schema.GroupKind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
	})
	all := make([]Object, 0, len(c.byUID))
	for _, kind := range kinds {
		all = append(all, c.OfKind(kind.WithVersion(""))...)
	}
	return all
}

// Get returns the object of type T, or nil.
func Get[T Object](c *Cache, kind schema.GroupVersionKind, namespace, name string) T {
	obj, _ := c.Get(Ref{Kind: kind, Namespace: namespace, Name: name}).(T)
	return obj
}

// List returns the objects of a kind as its Go type, sorted by namespace and name.
func List[T Object](c *Cache, kind schema.GroupVersionKind) []T {
	var typed []T
	for _, obj := range c.OfKind(kind) {
		if t, ok := obj.(T); ok {
			typed = append(typed, t)
		}
	}
	return typed
}

// Count is how many objects of a kind pass a test. Unlike OfKind it sorts nothing.
func (c *Cache) Count(kind schema.GroupVersionKind, test func(Object) bool) (n int) {
	for _, obj := range c.kinds[kind.GroupKind()] {
		if test(obj) {
			n++
		}
	}
	return n
}

func (c *Cache) shelf(kind schema.GroupKind) map[types.NamespacedName]Object {
	if c.kinds == nil {
		c.kinds = map[schema.GroupKind]map[types.NamespacedName]Object{}
		c.byUID = map[types.UID]Object{}
		c.gone = map[types.UID]bool{}
	}
	if c.kinds[kind] == nil {
		c.kinds[kind] = map[types.NamespacedName]Object{}
	}
	return c.kinds[kind]
}

func (c *Cache) notify(before, after Object) {
	for _, handle := range c.handlers {
		handle(before, after)
	}
}

func keyOf(obj Object) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

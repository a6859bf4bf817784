package control

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
)

// Index finds the namespace's objects of type T by keys of the caller's choice.
type Index[T kube.Object] struct {
	byKey map[string]map[types.UID]T
	keys  map[types.UID][]string
}

// NewIndex returns an index that follows the cache. It is up to date for handlers that are registered after it.
func NewIndex[T kube.Object](env Env, keysOf func(T) []string) *Index[T] {
	x := &Index[T]{byKey: map[string]map[types.UID]T{}, keys: map[types.UID][]string{}}
	env.Watch(func(before, after kube.Object) {
		if obj, ok := Latest(before, after).(T); ok {
			x.remove(obj.GetUID())
			if after != nil {
				x.add(obj, keysOf(obj))
			}
		}
	})
	return x
}

// Get returns the objects with that key, sorted by name and kind.
func (x *Index[T]) Get(key string) []T {
	return slices.SortedFunc(maps.Values(x.byKey[key]), func(a, b T) int {
		if byName := cmp.Compare(a.GetName(), b.GetName()); byName != 0 {
			return byName
		}
		return cmp.Compare(kube.KindOf(a).String(), kube.KindOf(b).String())
	})
}

func (x *Index[T]) add(obj T, keys []string) {
	for _, key := range keys {
		if x.byKey[key] == nil {
			x.byKey[key] = map[types.UID]T{}
		}
		x.byKey[key][obj.GetUID()] = obj
	}
	x.keys[obj.GetUID()] = keys
}

func (x *Index[T]) remove(uid types.UID) {
	for _, key := range x.keys[uid] {
		delete(x.byKey[key], uid)
		if len(x.byKey[key]) == 0 {
			delete(x.byKey, key)
		}
	}
	delete(x.keys, uid)
}

package control

import (
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
)

// Do carries out actions, and puts what they did into the cache. It must be called from a sync.
func (l *Loop) Do(actions ...Action) error {
	for _, action := range actions {
		if action.Verb == Waits {
			l.wakeAfter(l.current, time.Until(action.Until))
			continue
		}
		ref := kube.RefOf(action.Object)
		result, err := l.send(action, ref)
		switch {
		case err == nil && result != nil:
			l.env.Cache.Apply(kube.Change{Type: watch.Modified, Object: result, At: time.Now()})
		case err == nil && action.Verb != Confirms, outdated(err):
			// This only spares the next sync a wasted write: if it fails, the watch brings the same change.
			_, _ = l.Read(ref)
		}
		if err != nil && (action.Verb != Deletes || !absent(err)) {
			return fmt.Errorf("%s: %w", action, err)
		}
	}
	return nil
}

// Read gets an object live, or nil if it does not exist, and brings the cache up to date.
func (l *Loop) Read(ref kube.Ref) (kube.Object, error) {
	obj, err := l.api.Get(l.ctx, ref)
	switch {
	case absent(err):
		if cached := l.env.Cache.Get(ref); cached != nil {
			l.env.Cache.Apply(kube.Change{Type: watch.Deleted, Object: cached, At: time.Now()})
		}
		return nil, nil
	case err != nil:
		return nil, err
	}
	l.learn(obj)
	return obj, nil
}

// ReadAll lists the namespace's objects of a kind live, and adds what is new to the cache.
func (l *Loop) ReadAll(kind schema.GroupVersionKind) error {
	objects, err := l.api.List(l.ctx, kind, l.env.Namespace)
	for _, obj := range objects {
		l.learn(obj)
	}
	return err
}

// learn leaves out what the watch does not cover, since nothing would ever take it out again.
func (l *Loop) learn(obj kube.Object) {
	if l.env.covers(obj) {
		l.env.Cache.Apply(kube.Change{Type: watch.Modified, Object: obj, At: time.Now()})
	}
}

func (l *Loop) send(action Action, ref kube.Ref) (kube.Object, error) {
	switch action.Verb {
	case Creates:
		return l.api.Create(l.ctx, action.Object)
	case Updates:
		return l.api.Update(l.ctx, action.Object, action.Subresource)
	case SetsOwners:
		return l.patchMetadata(action.Object, "ownerReferences", orNull(action.Owners))
	case SetsFinalizers:
		return l.patchMetadata(action.Object, "finalizers", orNull(action.Finalizers))
	case Deletes:
		return nil, l.api.Delete(l.ctx, ref, action.Options)
	case Binds:
		pod, _ := action.Object.(*corev1.Pod)
		return nil, l.api.Bind(l.ctx, pod, action.Node)
	default:
		live, err := l.Read(ref)
		if err == nil && (live == nil || live.GetResourceVersion() != action.Object.GetResourceVersion()) {
			err = errStale
		}
		return nil, err
	}
}

func (l *Loop) patchMetadata(obj kube.Object, field string, value any) (kube.Object, error) {
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"resourceVersion": obj.GetResourceVersion(), field: value},
	})
	if err != nil {
		return nil, err
	}
	return l.api.Patch(l.ctx, kube.RefOf(obj), "", patch)
}

func orNull[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

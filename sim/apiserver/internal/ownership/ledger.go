// Package ownership works out metadata.managedFields. That costs about a
// millisecond a write, so until an object is first applied its writes are only
// remembered, and the object shows no managed fields.
package ownership

import (
	"cmp"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// exactWrites is how many of an object's writes are kept apart. Later runs of
// writes by one author count as one, so that a lease does not fill the memory.
const exactWrites = 64

// Author is who writes, and through which endpoint.
type Author struct {
	Kind                 *kind.Kind
	Manager, Subresource string
}

// Write is an update whose effect on ownership has not been worked out.
type Write struct {
	author Author
	at     metav1.Time
	// before is nil for a create.
	before kube.Object
	// sent is a built-in object before admission added to it, since nobody owns what that adds. If it is nil, saved will do.
	sent  []byte
	saved *wire.Object
}

// Ledger holds the writes to the objects that nobody has applied. It is ready when zero.
type Ledger struct {
	writes map[types.UID][]*Write
}

// Note is told of an update before admission, with a nil old for a create. It
// either sets obj's managed fields, or returns a write to Keep if the update succeeds.
func (l *Ledger) Note(author Author, old, obj kube.Object) *Write {
	if author.Kind.Types == nil || author.Subresource != "" {
		obj.SetManagedFields(nil)
	}
	if author.Kind.Types == nil {
		return nil
	}
	if len(obj.GetManagedFields()) > 0 || old != nil && len(old.GetManagedFields()) > 0 {
		obj.SetManagedFields(track(author, l.withFields(author.Kind, old), obj))
		return nil
	}
	w := &Write{author: author, at: kind.Now(), before: old}
	if author.Kind.Type != nil && author.Subresource == "" {
		w.sent = kind.Marshal(obj)
	}
	return w
}

// Keep is told of every object that is stored, with the write from Note if there was one.
func (l *Ledger) Keep(w *Write, saved *wire.Object) {
	uid := saved.Value.GetUID()
	if w == nil {
		if len(saved.Value.GetManagedFields()) > 0 {
			l.Forget(uid)
		}
		return
	}
	w.saved = saved
	writes := l.writes[uid]
	switch last := len(writes) - 1; {
	case last < 0 && w.before != nil:
		// A client cleared the managed fields, which stops tracking until the next apply.
	case last >= exactWrites && writes[last].author == w.author:
		w.before, writes[last] = writes[last].before, w
	default:
		if l.writes == nil {
			l.writes = map[types.UID][]*Write{}
		}
		l.writes[uid] = append(writes, w)
	}
}

// Forget drops an object's writes.
func (l *Ledger) Forget(uid types.UID) { delete(l.writes, uid) }

// Apply merges a configuration into old, which is nil for a create, and returns a new object.
func (l *Ledger) Apply(author Author, old kube.Object, config *unstructured.Unstructured, force bool) (kube.Object, error) {
	manager, err := fieldManager(author)
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(kube.Copy(l.withFields(author.Kind, old)), config, author.Manager, force)
	if conflict := (*apierrors.StatusError)(nil); errors.As(err, &conflict) && conflict.ErrStatus.Details != nil {
		// They come in the order of a map of managers.
		slices.SortStableFunc(conflict.ErrStatus.Details.Causes, func(a, b metav1.StatusCause) int { return cmp.Compare(a.Message, b.Message) })
	}
	if err != nil {
		return nil, err
	}
	return author.Kind.Import(merged.(kube.Object)) //nolint:forcetypeassert // the converter makes only objects
}

// withFields returns obj with the managed fields that its writes have earned, or an empty object for nil.
func (l *Ledger) withFields(k *kind.Kind, obj kube.Object) kube.Object {
	if obj == nil {
		return k.New()
	}
	writes := l.writes[obj.GetUID()]
	if len(writes) == 0 {
		return obj
	}
	var entries []metav1.ManagedFieldsEntry
	for _, w := range writes {
		entries = w.replay(entries)
	}
	obj = kind.Shallow(obj)
	obj.SetManagedFields(entries)
	return obj
}

func (w *Write) replay(entries []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	k := w.author.Kind
	before, after := k.New(), w.saved.As(k).Value
	if w.before != nil {
		before = kind.Shallow(w.before)
		before.SetManagedFields(entries)
	}
	if w.sent != nil {
		after, _ = k.Unmarshal(w.sent) // these bytes came from Marshal
	}
	entries = track(w.author, before, after)
	for i, entry := range entries {
		if entry.Time != nil && entry.Time.After(w.at.Time) {
			entries[i].Time = &w.at
		}
	}
	return entries
}

// track returns the managed fields after an update. As on a real server, a failure leaves them as they were.
func track(author Author, old, obj kube.Object) []metav1.ManagedFieldsEntry {
	manager, err := fieldManager(author)
	if err != nil {
		return old.GetManagedFields()
	}
	tracked, err := manager.Update(kube.Copy(old), kube.Copy(obj), author.Manager)
	if err != nil {
		return old.GetManagedFields()
	}
	entries := tracked.(kube.Object).GetManagedFields() //nolint:forcetypeassert // it returns the object that it got
	for i, entry := range entries {
		if entry.Time != nil {
			whole := entry.Time.Rfc3339Copy()
			entries[i].Time = &whole
		}
	}
	return entries
}

// WithoutNewTimes returns obj with old's managed fields if the two differ only
// in their times, which alone do not make a change.
func WithoutNewTimes(obj, old kube.Object) kube.Object {
	now, before := obj.GetManagedFields(), old.GetManagedFields()
	if len(now) == 0 || len(now) != len(before) {
		return obj
	}
	for _, entry := range now {
		if !slices.ContainsFunc(before, func(other metav1.ManagedFieldsEntry) bool {
			other.Time = entry.Time
			return equality.Semantic.DeepEqual(entry, other)
		}) {
			return obj
		}
	}
	obj = kind.Shallow(obj)
	obj.SetManagedFields(before)
	return obj
}

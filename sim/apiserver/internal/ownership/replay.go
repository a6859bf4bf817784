package ownership

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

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
		entries = l.replay(w, entries)
	}
	obj = kind.Shallow(obj)
	obj.SetManagedFields(entries)
	return obj
}

func (l *Ledger) replay(w *Write, entries []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	if w.replayed {
		return w.entries
	}
	before := w.author.Kind.New()
	if w.before != nil {
		before = kind.Shallow(w.before)
		before.SetManagedFields(entries)
	}
	entries = l.track(w.author, before, w.sent)
	for i, entry := range entries {
		if entry.Time != nil && entry.Time.After(w.at.Time) {
			entries[i].Time = &w.at
		}
	}
	w.entries, w.replayed = entries, true
	return entries
}

// track returns the managed fields after an update. A failure drops them before 1.37, and from then leaves them as they
// were.
func (l *Ledger) track(author Author, old, obj kube.Object) []metav1.ManagedFieldsEntry {
	update := l.update
	if author.Subresource == "scale" {
		update = l.trackScale
	}
	entries, err := update(author, old, obj)
	if err != nil && l.Minor >= 37 {
		return old.GetManagedFields()
	}
	for i, entry := range entries {
		if entry.Time != nil {
			whole := entry.Time.Rfc3339Copy()
			entries[i].Time = &whole
		}
	}
	return entries
}

func (l *Ledger) update(author Author, old, obj kube.Object) ([]metav1.ManagedFieldsEntry, error) {
	manager, err := l.fieldManager(author)
	if err != nil {
		return nil, err
	}
	tracked, err := manager.Update(kube.Copy(old), kube.Copy(obj), author.Manager)
	if err != nil {
		return nil, err
	}
	return tracked.(kube.Object).GetManagedFields(), nil //nolint:forcetypeassert // it returns the object that it got
}

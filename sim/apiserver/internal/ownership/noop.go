package ownership

import (
	"bytes"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// Moves reports whether a write that left its object as it was still changes who owns a field.
// Ownership moves when admission undoes what was sent, around a write to the scale, and in a write through another
// version.
func (l *Ledger) Moves(w *Write) bool {
	if w == nil {
		return false
	}
	writes := l.writes[w.before.GetUID()]
	if len(writes) == 0 {
		return false
	}
	if last := writes[len(writes)-1].author; last.Kind == w.author.Kind && last.Subresource != "scale" &&
		w.author.Subresource != "scale" && !w.undone() {
		return false
	}
	before := l.withFields(w.author.Kind, w.before).GetManagedFields()
	if w.author.Subresource == "scale" {
		return !equality.Semantic.DeepEqual(l.replay(w, before), before)
	}
	return !sameOwners(l.replay(w, before), before)
}

// undone reports whether what was sent differs from the object before, in anything that can be owned.
func (w *Write) undone() bool {
	sent, old := kind.Shallow(w.sent), w.before
	sent.SetUID(old.GetUID())
	sent.SetGeneration(old.GetGeneration())
	sent.SetCreationTimestamp(old.GetCreationTimestamp())
	if w.author.Subresource == "status" {
		return w.author.Kind.Type != nil && (!kind.SameStatus(sent, old) || !kind.SameMetadata(sent, old))
	}
	if w.author.Kind.Status {
		kind.SetStatus(sent, old)
	}
	if w.author.Kind.Type == nil {
		return !reflect.DeepEqual(sent, old)
	}
	return !bytes.Equal(kind.Marshal(sent), kind.Marshal(old))
}

// WithoutNews returns obj with old's managed fields if its own say nothing new: if they differ
// only in their times, or only show what was remembered. That alone does not make a change, except in a write to the
// scale.
func (l *Ledger) WithoutNews(author Author, obj, old kube.Object) kube.Object {
	now, before := obj.GetManagedFields(), old.GetManagedFields()
	if len(now) == 0 || author.Subresource == "scale" ||
		!sameOwners(now, l.withFields(author.Kind, old).GetManagedFields()) {
		return obj
	}
	obj = kind.Shallow(obj)
	obj.SetManagedFields(before)
	return obj
}

func sameOwners(now, before []metav1.ManagedFieldsEntry) bool {
	return len(now) == len(before) && !slices.ContainsFunc(now, func(entry metav1.ManagedFieldsEntry) bool {
		return !slices.ContainsFunc(before, func(other metav1.ManagedFieldsEntry) bool {
			other.Time = entry.Time
			return equality.Semantic.DeepEqual(entry, other)
		})
	})
}

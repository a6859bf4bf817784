// Package ownership works out metadata.managedFields. That costs about a
// millisecond a write, so until an object is first applied its writes are only
// remembered, and the object shows no managed fields.
package ownership

import (
	"cmp"
	"errors"
	"slices"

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
	// sent is the object before admission changed it, since nobody owns what that adds.
	sent kube.Object

	// entries are the managed fields after the write, once replayed.
	entries  []metav1.ManagedFieldsEntry
	replayed bool
}

// Ledger holds the writes to the objects that nobody has applied.
type Ledger struct {
	// Minor is that of the release of Kubernetes.
	Minor int

	writes map[types.UID][]*Write
}

// Note is told of an update before admission, with a nil old for a create. It
// either sets obj's managed fields, or returns a write to Keep if the update succeeds.
func (l *Ledger) Note(author Author, old, obj kube.Object) *Write {
	if author.Subresource != "" {
		obj.SetManagedFields(nil)
	}
	if len(obj.GetManagedFields()) > 0 || old != nil && len(old.GetManagedFields()) > 0 {
		obj.SetManagedFields(l.track(author, l.withFields(author.Kind, old), obj))
		return nil
	}
	w := &Write{author: author, at: kind.Now(), before: old}
	if author.Kind.Type != nil && author.Subresource == "" {
		w.sent = kube.Copy(obj) // admission may reach into it
	} else {
		w.sent = kind.Shallow(obj)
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
	writes := l.writes[uid]
	switch last := len(writes) - 1; {
	case last < 0 && w.before != nil:
		// A client cleared the managed fields, which stops tracking until the next apply.
	case last >= exactWrites && writes[last].author == w.author:
		w.before, w.replayed, writes[last] = writes[last].before, false, w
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
func (l *Ledger) Apply(
	author Author, old kube.Object, config *unstructured.Unstructured, force bool,
) (kube.Object, error) {
	manager, err := l.fieldManager(author)
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(kube.Copy(l.withFields(author.Kind, old)), config, author.Manager, force)
	if conflict := (*apierrors.StatusError)(nil); errors.As(err, &conflict) && conflict.ErrStatus.Details != nil {
		// The conflicts come in the random order of a map of managers.
		slices.SortStableFunc(conflict.ErrStatus.Details.Causes, func(a, b metav1.StatusCause) int {
			return cmp.Compare(a.Message, b.Message)
		})
	}
	if err != nil {
		return nil, err
	}
	obj := merged.(kube.Object) //nolint:forcetypeassert // the converter makes only objects
	if author.Kind.Type != nil {
		return obj, nil
	}
	return author.Kind.Import(obj)
}

package ownership

import (
	"reflect"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

var scales = &kind.Kind{
	GVK: autoscalingv1.SchemeGroupVersion.WithKind("Scale"), Type: reflect.TypeFor[autoscalingv1.Scale](),
	Types: func() (managedfields.TypeConverter, error) { return managedfields.NewDeducedTypeConverter(), nil },
}

// trackScale takes a real server's way round, through a Scale, which has effects of its own: the writer
// comes to own the replicas only if somebody did before, and a write of the same number loses their owner.
func (l *Ledger) trackScale(author Author, old, obj kube.Object) ([]metav1.ManagedFieldsEntry, error) {
	k := author.Kind
	paths := managedfields.ResourcePathMappings{}
	for _, entry := range old.GetManagedFields() {
		paths[entry.APIVersion] = nil
	}
	var path fieldpath.Path
	for _, name := range k.Scale.Path {
		path = append(path, fieldpath.PathElement{FieldName: &name})
	}
	paths[k.GVK.GroupVersion().String()] = path
	handler := managedfields.NewScaleHandler(old.GetManagedFields(), k.GVK.GroupVersion(), paths)
	entries, err := handler.ToSubresource()
	if err != nil {
		return nil, err
	}
	scaleOf := func(parent kube.Object) kube.Object {
		replicas, _, _ := k.Scale.Read(parent)
		scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{UID: old.GetUID(), ManagedFields: entries},
			Spec: autoscalingv1.ScaleSpec{Replicas: ptr.Deref(replicas, 0)}}
		scale.SetGroupVersionKind(scales.GVK)
		return scale
	}
	if entries, err = l.update(Author{Kind: scales, Manager: author.Manager, Subresource: author.Subresource},
		scaleOf(old), scaleOf(obj)); err != nil {
		return nil, err
	}
	return handler.ToParent(entries)
}

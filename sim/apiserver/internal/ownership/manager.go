package ownership

import (
	"errors"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func (l *Ledger) fieldManager(author Author) (*managedfields.FieldManager, error) {
	k := author.Kind
	converter, err := k.Types()
	if err != nil {
		return nil, kind.Unsupported("server-side apply to %s: %v", k.Resource(), err)
	}
	// Nobody comes to own what the endpoint ignores.
	ignored := fieldpath.NewSet()
	switch {
	case author.Subresource == "status":
		ignored.Insert(fieldpath.MakePathOrDie("spec"))
		if k.Type == nil && l.Minor >= 36 {
			ignored.Insert(fieldpath.MakePathOrDie("metadata"))
		}
		for _, name := range k.StatusIgnores {
			ignored.Insert(fieldpath.MakePathOrDie("metadata", name))
		}
	case k.Status:
		ignored.Insert(fieldpath.MakePathOrDie("status"))
	}
	version := k.GVK.GroupVersion()
	filters := fieldpath.NewExcludeFilterSetMap(map[fieldpath.APIVersion]*fieldpath.Set{
		fieldpath.APIVersion(version.String()): ignored,
	})
	build := managedfields.NewDefaultFieldManager
	if k.Type == nil {
		build = managedfields.NewDefaultCRDFieldManager
	}
	s := scheme{k}
	return build(converter, s, s, s, k.GVK, version, author.Subresource, filters)
}

// scheme is as much of a runtime.Scheme as a field manager needs, for one kind.
type scheme struct{ kind *kind.Kind }

var errNotNeeded = errors.New("a field manager does not use this conversion")

func (s scheme) New(schema.GroupVersionKind) (runtime.Object, error) { return s.kind.New(), nil }

// Default does nothing, because the registry defaults the merged object.
func (scheme) Default(runtime.Object) {}

func (s scheme) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	obj := in.(kube.Object) //nolint:forcetypeassert // it gets only objects
	gvk, ok := target.KindForGroupVersionKinds([]schema.GroupVersionKind{s.kind.GVK})
	switch {
	case !ok || s.kind.Type != nil && gvk != s.kind.GVK:
		return nil, runtime.NewNotRegisteredErrForTarget("simulator", s.kind.Type, target)
	case s.kind.Type != nil && kind.Content(obj) != nil:
		return s.kind.Typed(kind.Content(obj))
	}
	obj = kind.Shallow(obj)
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	return obj, nil
}

func (scheme) Convert(_, _, _ any) error { return errNotNeeded }

func (scheme) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errNotNeeded
}

package registry

import (
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/custom"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// Kinds is what is served now. A write to a definition replaces it.
func (r *Registry) Kinds() *kind.Set { return r.kinds.Load() }

// finish ends a write. It does at once what a real server's controllers of definitions do a moment later.
func (r *Registry) finish() {
	defer r.mu.Unlock()
	for len(r.unsettled) > 0 {
		name := r.unsettled[0]
		r.unsettled = r.unsettled[1:]
		r.settle(name)
	}
}

func (r *Registry) noteForDefinitions(event watch.EventType, o *wire.Object) {
	switch {
	case o.Kind == custom.Definitions && event == watch.Deleted:
		// Another definition may have been waiting for its names.
		for _, other := range r.store.List(custom.Definitions.Resource(), "") {
			r.unsettle(other.Value.GetName())
		}
		fallthrough
	case o.Kind == custom.Definitions:
		r.unsettled = slices.Insert(r.unsettled, 0, o.Value.GetName())
	case o.Kind.Definition != nil && event == watch.Deleted:
		if live := r.definition(o.Kind.Definition.GetName()); live != nil && kube.Terminating(live.Value) {
			r.unsettle(live.Value.GetName())
		}
	}
}

func (r *Registry) unsettle(name string) {
	if !slices.Contains(r.unsettled, name) {
		r.unsettled = append(r.unsettled, name)
	}
}

func (r *Registry) definition(name string) *wire.Object {
	return r.store.Get(custom.Definitions.Resource(), "", name)
}

func (r *Registry) settle(name string) {
	live := r.definition(name)
	if live == nil {
		r.serve(name, nil)
		return
	}
	crd := kind.Shallow(custom.As(live.Value))
	switch {
	case crd.DeletionTimestamp != nil:
		r.cleanUp(live, crd)
		return
	case r.serves(crd):
		return
	}
	// The definition was validated, so it compiles.
	if served, _ := custom.Compile(custom.As(live.Value)); r.serve(name, served) {
		custom.Establish(crd, kind.Now())
	} else {
		custom.Reject(crd, kind.Now())
	}
	if !kind.SameStatus(crd, live.Value) {
		r.store.Put(&wire.Object{Kind: custom.Definitions, Value: crd})
	}
}

func (r *Registry) serves(crd *custom.Definition) bool {
	return slices.ContainsFunc(r.Kinds().All(), func(k *kind.Kind) bool {
		return k.Definition != nil && k.Definition.GetUID() == crd.UID && k.Definition.GetGeneration() == crd.Generation
	})
}

// serve replaces the kinds of a definition, and reports whether their names were free.
func (r *Registry) serve(name string, served []*kind.Kind) bool {
	others := slices.DeleteFunc(slices.Clone(r.Kinds().All()), func(k *kind.Kind) bool {
		return k.Definition != nil && k.Definition.GetName() == name
	})
	kinds, err := kind.NewSet(append(others, served...))
	if err != nil {
		return false
	}
	r.kinds.Store(kinds)
	r.store.EndWatchesOf(schema.ParseGroupResource(name))
	return true
}

// cleanUp deletes the objects of a deleted definition, and lets the definition go after the last.
func (r *Registry) cleanUp(live *wire.Object, crd *custom.Definition) {
	held := slices.Index(crd.Finalizers, apiextensionsv1.CustomResourceCleanupFinalizer)
	if held < 0 {
		return
	}
	remaining := 0
	for _, o := range r.store.List(schema.ParseGroupResource(crd.Name), "") {
		// A definition that was refused a built-in kind's name has no claim on that kind's objects.
		if o.Kind.Definition != nil {
			if _, gone, _ := r.delete(&Request{Kind: o.Kind, Namespace: o.Value.GetNamespace(), Name: o.Value.GetName()},
				&metav1.DeleteOptions{}); !gone {
				remaining++
			}
		}
	}
	switch {
	case remaining > 0:
	case len(crd.Finalizers) == 1:
		r.store.Remove(live)
	default:
		crd.Finalizers = slices.Delete(slices.Clone(crd.Finalizers), held, held+1)
		r.store.Put(&wire.Object{Kind: custom.Definitions, Value: crd})
	}
}

// admitToDefinition refuses a new object whose definition is going, or went after the request was routed.
func (r *Registry) admitToDefinition(req *Request, name string) error {
	if req.Kind.Definition == nil {
		return nil
	}
	switch live := r.definition(req.Kind.Definition.GetName()); {
	case live == nil:
		return apierrors.NewNotFound(req.Kind.Resource(), name)
	case kube.Terminating(live.Value):
		return apierrors.NewForbidden(req.Kind.Resource(), name,
			errors.New("create not allowed while custom resource definition is terminating"))
	}
	return nil
}

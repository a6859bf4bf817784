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

// crdController does at the end of each write what a real server's controllers of definitions do a moment later.
type crdController struct {
	registry *Registry
	// unsettled names the definitions that the current request has given something to do.
	unsettled []string
}

func (c *crdController) settleAll() {
	for len(c.unsettled) > 0 {
		name := c.unsettled[0]
		c.unsettled = c.unsettled[1:]
		c.settle(name)
	}
}

func (c *crdController) observe(event watch.EventType, o *wire.Object) {
	switch {
	case o.Kind == custom.Definitions && event == watch.Deleted:
		// Another definition may have been waiting for its names.
		for _, other := range c.registry.store.List(custom.Definitions.Resource(), "") {
			c.unsettle(other.Value.GetName())
		}
		fallthrough
	case o.Kind == custom.Definitions:
		c.unsettled = slices.Insert(c.unsettled, 0, o.Value.GetName())
	case o.Kind.Definition != nil && event == watch.Deleted:
		if live := c.definition(o.Kind.Definition.GetName()); live != nil && kube.Terminating(live.Value) {
			c.unsettle(live.Value.GetName())
		}
	}
}

func (c *crdController) unsettle(name string) {
	if !slices.Contains(c.unsettled, name) {
		c.unsettled = append(c.unsettled, name)
	}
}

func (c *crdController) definition(name string) *wire.Object {
	return c.registry.store.Get(custom.Definitions.Resource(), "", name)
}

func (c *crdController) settle(name string) {
	live := c.definition(name)
	if live == nil {
		c.serve(name, nil)
		return
	}
	crd := kind.Shallow(custom.As(live.Value))
	switch {
	case crd.DeletionTimestamp != nil:
		c.cleanUp(live, crd)
		return
	case c.serves(crd):
		return
	}
	// The definition was validated, so it compiles.
	if served, _ := custom.Compile(custom.As(live.Value)); c.serve(name, served) {
		custom.Establish(crd, kind.Now())
	} else {
		custom.Reject(crd, kind.Now())
	}
	if !kind.SameStatus(crd, live.Value) {
		c.registry.store.Put(&wire.Object{Kind: custom.Definitions, Value: crd})
	}
}

func (c *crdController) serves(crd *custom.Definition) bool {
	return slices.ContainsFunc(c.registry.Kinds().All(), func(k *kind.Kind) bool {
		return k.Definition != nil && k.Definition.GetUID() == crd.UID && k.Definition.GetGeneration() == crd.Generation
	})
}

// serve replaces the kinds of a definition, and reports whether their names were free.
func (c *crdController) serve(name string, served []*kind.Kind) bool {
	others := slices.DeleteFunc(slices.Clone(c.registry.Kinds().All()), func(k *kind.Kind) bool {
		return k.Definition != nil && k.Definition.GetName() == name
	})
	kinds, err := kind.NewSet(append(others, served...))
	if err != nil {
		return false
	}
	c.registry.kinds.Store(kinds)
	c.registry.store.EndWatchesOf(schema.ParseGroupResource(name))
	return true
}

// cleanUp deletes the objects of a deleted definition, and lets the definition go after the last.
func (c *crdController) cleanUp(live *wire.Object, crd *custom.Definition) {
	held := slices.Index(crd.Finalizers, apiextensionsv1.CustomResourceCleanupFinalizer)
	if held < 0 {
		return
	}
	remaining := 0
	for _, o := range c.registry.store.List(schema.ParseGroupResource(crd.Name), "") {
		// A definition that was refused a built-in kind's name has no claim on that kind's objects.
		if o.Kind.Definition != nil {
			req := &Request{Kind: o.Kind, Namespace: o.Value.GetNamespace(), Name: o.Value.GetName()}
			if _, gone, _ := c.registry.delete(req, &metav1.DeleteOptions{}); !gone {
				remaining++
			}
		}
	}
	switch {
	case remaining > 0:
	case len(crd.Finalizers) == 1:
		c.registry.store.Remove(live)
	default:
		crd.Finalizers = slices.Delete(slices.Clone(crd.Finalizers), held, held+1)
		c.registry.store.Put(&wire.Object{Kind: custom.Definitions, Value: crd})
	}
}

// admit refuses a new object whose definition is going, or went after the request was routed.
func (c *crdController) admit(req *Request, name string) error {
	if req.Kind.Definition == nil {
		return nil
	}
	switch live := c.definition(req.Kind.Definition.GetName()); {
	case live == nil:
		return apierrors.NewNotFound(req.Kind.Resource(), name)
	case kube.Terminating(live.Value):
		return apierrors.NewForbidden(req.Kind.Resource(), name,
			errors.New("create not allowed while custom resource definition is terminating"))
	}
	return nil
}

package webhook

import (
	"encoding/json"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// administrator makes every request, since the server authenticates nobody. The cluster envtest has the same user.
var administrator = &user.DefaultInfo{
	Name: "seatrial", Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated},
}

// Write is a request, as admission sees it.
type Write struct {
	Kinds *kind.Set
	// Kind is the resource in the URL. Body is the kind of Object and Old, which differs for some subresources.
	Kind, Body                   *kind.Kind
	Namespace, Name, Subresource string
	Operation                    admission.Operation
	Options                      runtime.Object
	DryRun                       bool
	// Object is nil for a delete, and Old for a create. Neither is changed in place.
	Object, Old kube.Object
	// InNamespace is the Namespace that holds the object, if any does.
	InNamespace kube.Object
	// Warnings gathers those of the webhooks.
	Warnings []string
}

// attributes describes the write as one to a version of its resource.
func (w *Write) attributes(version *kind.Kind) admission.Attributes {
	namespace := w.Namespace
	if w.Kind.GVK == kube.NamespaceKind {
		namespace = w.Name
	}
	return admission.NewAttributesRecord(w.Object, w.Old, w.Body.GVK, namespace, w.Name,
		version.GVK.GroupVersion().WithResource(version.Plural), w.Subresource, w.Operation, w.Options, w.DryRun,
		administrator)
}

// view is a write in the version that one webhook asks for.
type view struct {
	write         *Write
	version, body *kind.Kind
	object, old   kube.Object
}

func newView(w *Write, version *kind.Kind) *view {
	v := &view{write: w, version: version, body: w.Body}
	if w.Body == w.Kind {
		v.body = version
	}
	v.object, v.old = convert(w.Object, w.Body, v.body), convert(w.Old, w.Body, v.body)
	return v
}

func convert(obj kube.Object, from, to *kind.Kind) kube.Object {
	if obj == nil || from == to {
		return obj
	}
	return to.Convert(obj)
}

func (v *view) attributes() *admission.VersionedAttributes {
	return &admission.VersionedAttributes{
		Attributes: v.write.attributes(v.write.Kind), VersionedKind: v.body.GVK,
		VersionedObject: admission.NewLazyObject(v.object), VersionedOldObject: admission.NewLazyObject(v.old),
	}
}

// patch applies a webhook's JSON patch to the write's object.
func (v *view) patch(webhook string, patch []byte) (changed bool, err error) {
	operations, err := jsonpatch.DecodePatch(patch)
	switch {
	case err != nil:
		return false, callError{fmt.Errorf("received undecodable patch in webhook response: %w", err)}
	case len(operations) == 0:
		return false, nil
	case v.object == nil:
		return false, apierrors.NewInternalError(fmt.Errorf(
			"admission webhook %q attempted to modify the object, which is not supported for this operation", webhook))
	}
	patched, err := v.apply(operations)
	if err != nil {
		return false, apierrors.NewInternalError(err)
	}
	changed = !equality.Semantic.DeepEqual(v.object, patched)
	if v.body.Default != nil {
		v.body.Default(patched)
	}
	v.write.Object = convert(patched, v.body, v.write.Body)
	return changed, nil
}

func (v *view) apply(operations jsonpatch.Patch) (kube.Object, error) {
	data, err := json.Marshal(v.object)
	if err != nil {
		return nil, err
	}
	if data, err = operations.Apply(data); err != nil {
		return nil, err
	}
	patched, _, err := wire.DecodeJSON(v.body, data)
	return patched, err
}

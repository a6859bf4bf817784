package registry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/ownership"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

var errModified = errors.New(
	"the object has been modified; please apply your changes to the latest version and try again")

// Update replaces an object or one of its subresources.
func (r *Registry) Update(req *Request, obj kube.Object) (result *wire.Object, created bool, err error) {
	if err := req.receive(obj); err != nil {
		return nil, false, err
	}
	r.mu.Lock()
	defer r.finish()
	err = req.untilCurrent(func() (err error) {
		body := obj
		if r.admitter.hasWebhooks(req) {
			body = kube.Copy(obj) // the next attempt needs it as it came
		}
		result, created, err = r.put(req, body)
		return err
	})
	return result, created, err
}

func (r *Registry) put(req *Request, obj kube.Object) (result *wire.Object, created bool, err error) {
	live, err := r.live(req)
	if err != nil {
		if !req.Kind.CreateOnUpdate {
			return nil, false, err
		}
		if uid := obj.GetUID(); uid != "" {
			return nil, false, req.wrongUID(string(uid), "")
		}
		result, err = r.createByUpdate(req, obj)
		return result, true, err
	}
	if uid := obj.GetUID(); uid != "" && uid != live.Value.GetUID() {
		return nil, false, req.wrongUID(string(uid), string(live.Value.GetUID()))
	}
	result, err = r.update(req, live, obj)
	return result, false, err
}

// createByUpdate ignores a resourceVersion, which a dry run gives back.
func (r *Registry) createByUpdate(req *Request, obj kube.Object) (*wire.Object, error) {
	if !req.DryRun {
		obj.SetResourceVersion("")
	}
	if r.minor >= 37 {
		clearDeletion(obj)
	}
	return r.create(req, obj)
}

func (req *Request) wrongUID(want, have string) error {
	return req.conflict(fmt.Errorf("Precondition failed: UID in precondition: %s, UID in object meta: %s", want, have)) //nolint:staticcheck // clients match this text
}

func (req *Request) conflict(cause error) error {
	return apierrors.NewConflict(req.Kind.Resource(), req.Name, cause)
}

// update takes an object that was received. If it was applied, it is never a Scale, and its managed fields are already
// worked out.
func (r *Registry) update(req *Request, live *wire.Object, obj kube.Object) (*wire.Object, error) {
	k, old := req.Kind, live.ForUpdate(req.Kind).Value
	var err error
	if req.Subresource == "scale" {
		if obj, err = r.admitter.mutate(req, live, obj, asScale(k, old)); err != nil {
			return nil, err
		}
		if obj, err = scaled(k, old, obj); err != nil {
			return nil, err
		}
		if obj.GetUID() != old.GetUID() {
			scale := Request{Kind: &kind.Kind{GVK: k.GVK, Plural: k.Plural + "/scale"}, Name: req.Name}
			return nil, scale.wrongUID(string(obj.GetUID()), string(old.GetUID()))
		}
	}
	// Mutating webhooks are asked even about a write that is out of date.
	stale := req.checkVersion(obj, old)
	if stale != nil && !r.admitter.hasWebhooks(req) {
		return nil, stale
	}
	var write *ownership.Write
	if !req.applying {
		write = r.owners.Note(req.author(), old, obj)
	}
	if req.Subresource != "scale" {
		obj, err = r.admitter.mutate(req, live, obj, old)
	}
	if err := cmp.Or(err, stale); err != nil {
		return nil, err
	}
	if obj, err = r.prepareUpdate(req, obj, old); err != nil {
		return nil, err
	}
	if err := k.Invalid(req.Name, r.validateUpdate(req, obj, old)); err != nil {
		return nil, err
	}
	if k.Admit != nil && req.Subresource == "" {
		if err := k.Admit(cluster{r}, obj, old); err != nil {
			return nil, err
		}
	}
	if err := r.admitter.validate(req, live, obj, old); err != nil {
		return nil, err
	}
	if released(obj, live.Value) {
		// Watchers see the object go as it was, but the caller gets what it sent.
		if !req.DryRun {
			r.store.Remove(live)
		}
		return req.show(&wire.Object{Kind: k, Value: obj})
	}
	obj = req.toStorage(obj, old)
	if req.unchanged(r.owners.WithoutNews(req.author(), obj, live.Value), live) && !r.owners.Moves(write) {
		return req.show(live)
	}
	return req.show(r.save(req, obj, write))
}

// checkVersion gives an unconditional update the current resourceVersion.
func (req *Request) checkVersion(obj, old kube.Object) error {
	switch k, version := req.Kind, obj.GetResourceVersion(); {
	case version == old.GetResourceVersion():
	case version != "" && version != "0":
		return req.conflict(errModified)
	case k.NeedsVersion:
		return apierrors.NewInvalid(schema.GroupKind{Group: k.GVK.Group, Kind: k.Plural}, req.Name,
			field.ErrorList{field.Invalid(metadataPath.Child("resourceVersion"), 0, "must be specified for an update")})
	default:
		obj.SetResourceVersion(old.GetResourceVersion())
	}
	return nil
}

// prepareUpdate puts back what the request may not change.
func (r *Registry) prepareUpdate(req *Request, obj, old kube.Object) (kube.Object, error) {
	k := req.Kind
	obj.SetGeneration(old.GetGeneration())
	switch req.Subresource {
	case "status":
		obj = kind.OnlyStatus(obj, old)
		if k.PrepareStatus != nil {
			k.PrepareStatus(obj, old)
		}
	case "finalize":
		kind.SetStatus(obj, old)
	default:
		if k.Status {
			kind.SetStatus(obj, old)
		}
		if k.Prepare != nil {
			if err := k.Prepare(cluster{r}, obj, old); err != nil {
				return nil, err
			}
		}
		if k.CountsGenerations && !kind.SameSpec(obj, old) {
			obj.SetGeneration(old.GetGeneration() + 1)
		}
	}
	if obj.GetUID() == "" {
		obj.SetUID(old.GetUID())
	}
	obj.SetCreationTimestamp(old.GetCreationTimestamp())
	if at := old.GetDeletionTimestamp(); at != nil {
		obj.SetDeletionTimestamp(at)
		if obj.GetDeletionGracePeriodSeconds() == nil {
			obj.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
		}
	}
	return obj, nil
}

func (r *Registry) validateUpdate(req *Request, obj, old kube.Object) field.ErrorList {
	var errs field.ErrorList
	if !kind.SameMetadata(obj, old) {
		errs = r.reword(append(validateMetadata(req.Kind, obj),
			apivalidation.ValidateObjectMetaAccessorUpdate(obj, old, metadataPath)...))
	}
	validate := req.Kind.Validate
	if req.Subresource == "status" {
		validate = req.Kind.ValidateStatus
	}
	if validate != nil {
		errs = validate(obj, old, errs)
	}
	return errs
}

// released reports whether the update takes away the last thing that held a deleted object.
func released(obj, old kube.Object) bool {
	if !kube.Terminating(old) || len(obj.GetFinalizers()) > 0 {
		return false
	}
	if namespace, ok := obj.(*corev1.Namespace); ok && len(namespace.Spec.Finalizers) > 0 {
		return false
	}
	grace := old.GetDeletionGracePeriodSeconds()
	return grace == nil || *grace == 0
}

func (req *Request) unchanged(obj kube.Object, live *wire.Object) bool {
	switch stored := cmp.Or(live.Stored, live.Value); {
	case live.Kind.Type == nil:
		return reflect.DeepEqual(kind.Content(obj), kind.Content(stored))
	case req.Subresource == "status":
		return kind.SameStatus(obj, stored) && kind.SameMetadata(obj, stored)
	case live.Stored != nil:
		return bytes.Equal(kind.Marshal(obj), kind.Marshal(stored))
	}
	return bytes.Equal(kind.Marshal(obj), live.Protobuf())
}

package registry

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/ownership"
	"github.com/seatrial/seatrial/sim/apiserver/internal/webhook"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

var metadataPath = field.NewPath("metadata")

// Create stores a new object.
func (r *Registry) Create(req *Request, obj kube.Object) (*wire.Object, error) {
	if err := req.receive(obj); err != nil {
		return nil, err
	}
	clearDeletion(obj)
	r.mu.Lock()
	defer r.finish()
	return r.create(req, obj)
}

func clearDeletion(obj kube.Object) {
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
}

// receive does to a body what needs no other object: pruning, defaults and the check against the URL.
func (req *Request) receive(obj kube.Object) error {
	k := req.Body()
	if k.Prune != nil {
		unknown, err := k.Prune(obj, req.applying)
		if err != nil {
			return wire.Unreadable(k, err)
		}
		for _, path := range unknown {
			req.Complaints = append(req.Complaints, fmt.Sprintf("unknown field %q", path))
		}
	}
	if req.Strict && len(req.Complaints) > 0 {
		return wire.Unreadable(k, errors.New("strict decoding error: "+strings.Join(req.Complaints, ", ")))
	}
	if k.Default != nil {
		k.Default(obj)
	}
	if namespace := obj.GetNamespace(); namespace != req.Namespace {
		if namespace != "" && req.Namespace != "" {
			return apierrors.NewBadRequest(
				"the namespace of the provided object does not match the namespace sent on the request")
		}
		obj.SetNamespace(req.Namespace)
	}
	if req.Name != "" && obj.GetName() != req.Name {
		return apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s) does not match the name on the URL (%s)",
			obj.GetName(), req.Name))
	}
	return nil
}

// create takes an object that was received. If it was applied, its managed fields are already worked out.
func (r *Registry) create(req *Request, obj kube.Object) (*wire.Object, error) {
	k := req.Kind
	if webhook.IsConfiguration(k) && r.admitter.client == nil {
		return nil, kind.Unsupported("writing %s: nothing would call the webhooks", k.Resource())
	}
	if err := r.admitTo(req, cmp.Or(obj.GetName(), obj.GetGenerateName(), "Unknown")); err != nil {
		return nil, err
	}
	obj.SetUID("")
	obj.SetSelfLink("")
	var write *ownership.Write
	if !req.applying {
		write = r.owners.Note(req.author(), nil, obj)
	}
	obj, err := r.admitter.mutate(req, nil, obj, nil)
	if err != nil {
		return nil, err
	}
	obj.SetUID(r.newUID())
	obj.SetCreationTimestamp(kind.Now())
	if obj.GetName() == "" && obj.GetGenerateName() != "" {
		obj.SetName(r.generateName(req, obj.GetGenerateName()))
	}
	if k.Status && !k.CreateWithStatus {
		kind.SetStatus(obj, nil)
	}
	if k.CountsGenerations {
		obj.SetGeneration(1)
	}
	if k.Prepare != nil {
		if err := k.Prepare(cluster{r}, obj, nil); err != nil {
			return nil, err
		}
	}
	errs := r.reword(validateMetadata(k, obj))
	if k.Validate != nil {
		errs = k.Validate(obj, nil, errs)
	}
	if err := k.Invalid(obj.GetName(), errs); err != nil {
		return nil, err
	}
	if err := r.admitter.validate(req, nil, obj, nil); err != nil {
		return nil, err
	}
	if kube.Revision(obj) != 0 && !req.DryRun {
		return nil, kind.Failure(500, "", "resourceVersion should not be set on objects to be created")
	}
	if other := r.store.Get(k.Stored().Resource(), req.Namespace, obj.GetName()); other != nil {
		exists := apierrors.NewAlreadyExists(k.Resource(), obj.GetName())
		if kube.Terminating(other.Value) {
			exists.ErrStatus.Message = "object is being deleted: " + exists.ErrStatus.Message
		}
		return nil, exists
	}
	return r.save(req, req.toStorage(obj, nil), write).As(k), nil
}

// admitTo refuses a new object in a namespace that is missing or going.
func (r *Registry) admitTo(req *Request, name string) error {
	if err := r.crds.admit(req, name); err != nil || !req.Kind.Namespaced {
		return err
	}
	namespace := r.store.Get(namespaces, "", req.Namespace)
	if namespace == nil {
		return apierrors.NewNotFound(namespaces, req.Namespace)
	}
	if !kube.Terminating(namespace.Value) {
		return nil
	}
	err := apierrors.NewForbidden(req.Kind.Resource(), name,
		fmt.Errorf("unable to create new content in namespace %s because it is being terminated", req.Namespace))
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{
		Type: corev1.NamespaceTerminatingCause, Field: "metadata.namespace",
		Message: fmt.Sprintf("namespace %s is being terminated", req.Namespace),
	}}
	return err
}

func (r *Registry) generateName(req *Request, prefix string) string {
	const alphabet, length, longestPrefix = "bcdfghjklmnpqrstvwxz2456789", 5, 58
	for {
		name := []byte(prefix[:min(len(prefix), longestPrefix)])
		for range length {
			name = append(name, alphabet[r.random.IntN(len(alphabet))])
		}
		if r.store.Get(req.Kind.Stored().Resource(), req.Namespace, string(name)) == nil {
			return string(name)
		}
	}
}

func validateMetadata(k *kind.Kind, obj kube.Object) field.ErrorList {
	errs := apivalidation.ValidateObjectMetaAccessor(obj, k.Namespaced, k.ValidName, metadataPath)
	if k.ValidFinalizer != nil {
		for i, finalizer := range obj.GetFinalizers() {
			if !k.ValidFinalizer(finalizer) {
				errs = append(errs, field.Invalid(metadataPath.Child("finalizers").Index(i), finalizer,
					"name is neither a standard finalizer name nor is it fully qualified"))
			}
		}
	}
	return errs
}

// reword turns the library's errors about owner references into those of the releases before 1.37.
func (r *Registry) reword(errs field.ErrorList) field.ErrorList {
	for _, err := range errs {
		if rest, ok := strings.CutPrefix(err.Field, "metadata.ownerReferences["); ok && r.minor < 37 {
			_, name, _ := strings.Cut(rest, "]")
			err.Field, err.Type = "metadata.ownerReferences"+name, field.ErrorTypeInvalid
		}
	}
	return errs
}

// toStorage is given the old object of an update.
func (req *Request) toStorage(obj, old kube.Object) kube.Object {
	// Importing an object of the kind's own type cannot fail.
	switch {
	case !req.FromJSON || req.Kind.Type == nil:
	case old != nil && req.Subresource == "status":
		obj, _ = req.Import(obj)
		obj = kind.OnlyStatus(obj, old)
	default:
		obj, _ = req.Kind.Import(obj)
	}
	if req.Kind.Storage != nil {
		return req.Kind.Storage.Convert(obj)
	}
	return obj
}

// asRead returns a changed copy if reading obj from storage would change it, as by a custom resource's defaults, and
// otherwise obj.
func (req *Request) asRead(obj kube.Object) kube.Object {
	if req.Kind.Shown != nil {
		return req.Kind.Shown(obj)
	}
	content := kind.Content(obj)
	if _, hasStatus := content["status"]; content == nil || req.Kind.Storage == nil && (hasStatus || !req.Kind.Status) {
		return obj
	}
	shown := kube.Copy(obj)
	if req.Kind.Stored().Default(shown); reflect.DeepEqual(kind.Content(shown), content) {
		return obj
	}
	return shown
}

// save stores an object of the storage version, unless this is a dry run.
func (r *Registry) save(req *Request, obj kube.Object, write *ownership.Write) *wire.Object {
	k := req.Kind.Stored()
	shown := req.asRead(obj)
	saved := &wire.Object{Kind: k, Value: shown}
	if shown != obj {
		saved.Stored = obj
	}
	if req.DryRun {
		return saved
	}
	r.store.Put(saved)
	r.owners.Keep(write, saved)
	return saved
}

func (req *Request) author() ownership.Author {
	return ownership.Author{Kind: req.Kind, Manager: req.Manager, Subresource: req.Subresource}
}

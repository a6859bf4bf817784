package registry

import (
	"fmt"
	"net/http"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/merge"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

var malformed = []error{
	mergepatch.ErrBadJSONDoc, mergepatch.ErrBadPatchFormatForPrimitiveList, mergepatch.ErrBadPatchFormatForRetainKeys,
	mergepatch.ErrBadPatchFormatForSetElementOrderList, mergepatch.ErrUnsupportedStrategicMergePatchFormat,
}

// Patch applies a JSON, merge or strategic merge patch.
func (r *Registry) Patch(req *Request, patchType types.PatchType, patch []byte) (result *wire.Object, err error) {
	strategic := patchType == types.StrategicMergePatchType && req.Kind.Type != nil
	if !strategic && patchType != types.MergePatchType && patchType != types.JSONPatchType {
		return nil, wire.UnsupportedMedia(string(patchType))
	}
	r.mu.Lock()
	defer r.finish()
	err = req.untilCurrent(func() (err error) {
		result, err = r.patch(req, patchType, patch)
		return err
	})
	return result, err
}

func (r *Registry) patch(req *Request, patchType types.PatchType, patch []byte) (*wire.Object, error) {
	live, err := r.live(req)
	if err != nil {
		return nil, err
	}
	current := live.ForUpdate(req.Kind)
	if req.Subresource == "scale" {
		current, _ = scaleOrZero(current)
	}
	req.FromJSON = true
	obj, err := req.patched(current, patchType, patch)
	if err != nil {
		return nil, err
	}
	if err := req.receive(obj); err != nil {
		if req.Strict && len(req.Complaints) > 0 {
			return nil, invalidPatch(patch, err)
		}
		return nil, err
	}
	return r.update(req, live, obj)
}

func (req *Request) patched(current *wire.Object, patchType types.PatchType, patch []byte) (kube.Object, error) {
	if patchType == types.MergePatchType {
		if current.Kind.Type == nil {
			return mergeUnstructured(current, patch)
		}
		base := current.Value
		if req.Subresource == "status" {
			base = kind.WithoutSpec(base) // it would be ignored, and is most of the copying
		}
		if obj := kube.Copy(base); merge.Struct(obj, patch) {
			return obj, nil
		}
	}
	data, err := patchJSON(current, patchType, patch)
	if err != nil {
		return nil, err
	}
	obj, complaints, err := wire.DecodeJSON(current.Kind, data)
	if err != nil {
		return nil, invalidPatch(patch, err)
	}
	req.Complaints = append(req.Complaints, complaints...)
	return obj, nil
}

func patchJSON(current *wire.Object, patchType types.PatchType, patch []byte) (data []byte, err error) {
	switch patchType {
	case types.MergePatchType:
		data, err = jsonpatch.MergePatch(current.JSON(), patch)
	case types.StrategicMergePatchType:
		data, err = strategicpatch.StrategicMergePatch(current.JSON(), patch, current.Value)
		if err != nil && !slices.Contains(malformed, err) {
			return nil, err // a real server blames itself for the rest, such as a missing merge key
		}
	default:
		var operations jsonpatch.Patch
		if err := json.Unmarshal(patch, &operations); err != nil {
			return nil, badPatch(err)
		}
		if data, err = operations.Apply(current.JSON()); err != nil {
			return nil, kind.Failure(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid,
				"the server rejected our request due to an error in our request")
		}
	}
	if err != nil {
		return nil, badPatch(err)
	}
	return data, nil
}

func mergeUnstructured(current *wire.Object, patch []byte) (kube.Object, error) {
	var changes map[string]any
	if err := json.Unmarshal(patch, &changes); err != nil {
		return nil, badPatch(err)
	}
	obj := kube.Copy(current.Value)
	merge.Fields(kind.Content(obj), changes)
	if gvk := obj.GetObjectKind().GroupVersionKind(); gvk != current.Kind.GVK {
		return nil, invalidPatch(patch, fmt.Errorf("it makes the object a %s of %s", gvk.Kind, gvk.GroupVersion()))
	}
	return current.Kind.Import(obj)
}

func badPatch(err error) error {
	return apierrors.NewBadRequest("error decoding patch: " + err.Error())
}

func invalidPatch(patch []byte, err error) error {
	return apierrors.NewInvalid(schema.GroupKind{}, "",
		field.ErrorList{field.Invalid(field.NewPath("patch"), string(patch), err.Error())})
}

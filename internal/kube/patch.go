package kube

import (
	"context"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// Patcher is the part of API that PatchVersion needs.
type Patcher interface {
	Patch(ctx context.Context, ref Ref, subresource string, patch []byte) (Object, error)
}

// PatchVersion merge-patches exactly that version of an object.
// The status goes through its subresource, where there is one.
func PatchVersion(ctx context.Context, api Patcher, object Object, patch []byte) (Object, error) {
	var whole map[string]any
	if err := json.Unmarshal(patch, &whole); err != nil {
		return nil, err
	}
	if whole == nil {
		return nil, apierrors.NewBadRequest("a merge patch must be an object, not null")
	}
	if status, ok := whole["status"]; ok {
		patched, err := patchFields(ctx, api, object, "status", map[string]any{"status": status})
		switch {
		case err == nil && len(whole) == 1:
			return patched, nil
		case err == nil:
			object = patched
		case !apierrors.IsNotFound(err):
			return nil, err
		}
	}
	return patchFields(ctx, api, object, "", whole)
}

func patchFields(
	ctx context.Context, api Patcher, object Object, subresource string, patch map[string]any,
) (Object, error) {
	if err := unstructured.SetNestedField(patch, object.GetResourceVersion(), "metadata", "resourceVersion"); err != nil {
		return nil, err
	}
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return api.Patch(ctx, RefOf(object), subresource, data)
}

// IsPatched reports whether a merge patch would change nothing.
func IsPatched(object Object, patch []byte) (bool, error) {
	var want map[string]any
	if err := json.Unmarshal(patch, &want); err != nil {
		return false, err
	}
	have, err := Fields(object)
	return err == nil && covers(have, want), err
}

func covers(have, want map[string]any) bool {
	for key, value := range want {
		if nested, ok := value.(map[string]any); ok {
			inner, _ := have[key].(map[string]any)
			if !covers(inner, nested) {
				return false
			}
		} else if !reflect.DeepEqual(value, have[key]) {
			return false
		}
	}
	return true
}

// IsRefusal reports whether the server found the request itself wrong, so that it is no use to send it again.
func IsRefusal(err error) bool { return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) }

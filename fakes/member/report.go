package member

import (
	"context"
	"encoding/json"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/internal/kube"
)

// keepReported makes the object, which may be a new one, say what phase the member is in.
func (p *Process) keepReported(ctx context.Context, object kube.Object) error {
	report := p.spec.Reports[p.memory.Phase]
	if report == nil || object == nil {
		return nil
	}
	var patch map[string]any
	if err := kjson.Unmarshal(report, &patch); err != nil {
		return err
	}
	fields, err := kube.Fields(object)
	if err != nil || isApplied(patch, fields) {
		return err
	}
	_, err = p.report(ctx, object, report)
	return err
}

// report patches exactly that version of the object; status goes through its subresource where there is one.
func (p *Process) report(ctx context.Context, object kube.Object, report json.RawMessage) (kube.Object, error) {
	var rest map[string]any
	if err := kjson.Unmarshal(report, &rest); err != nil {
		return nil, err
	}
	if status, ok := rest["status"]; ok {
		patched, err := p.patch(ctx, object, "status", map[string]any{"status": status})
		switch {
		case err == nil && len(rest) == 1:
			return patched, nil
		case err == nil:
			object = patched
		case !apierrors.IsNotFound(err):
			return nil, err
		}
	}
	return p.patch(ctx, object, "", rest)
}

func (p *Process) patch(ctx context.Context, object kube.Object, subresource string, patch map[string]any) (kube.Object, error) {
	if err := unstructured.SetNestedField(patch, object.GetResourceVersion(), "metadata", "resourceVersion"); err != nil {
		return nil, err
	}
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return p.host.Patch(ctx, kube.RefOf(object), subresource, data)
}

// isApplied reports whether the merge patch would change nothing.
func isApplied(patch, fields map[string]any) bool {
	for key, want := range patch {
		if nested, ok := want.(map[string]any); ok {
			have, _ := fields[key].(map[string]any)
			if !isApplied(nested, have) {
				return false
			}
		} else if !reflect.DeepEqual(want, fields[key]) {
			return false
		}
	}
	return true
}

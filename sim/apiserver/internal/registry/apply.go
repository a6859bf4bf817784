package registry

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// Apply is server-side apply.
func (r *Registry) Apply(req *Request, patch []byte, force bool) (result *wire.Object, created bool, err error) {
	if req.Subresource == "scale" {
		return nil, false, kind.Unsupported("server-side apply to %s/scale", req.Kind.Resource())
	}
	req.applying, req.FromJSON = true, true
	config := &unstructured.Unstructured{Object: map[string]any{}}
	if err := yaml.Unmarshal(patch, &config.Object); err != nil {
		return nil, false, apierrors.NewBadRequest("error decoding YAML: " + err.Error())
	}
	r.mu.Lock()
	defer r.finish()
	err = req.untilCurrent(func() (err error) {
		result, created, err = r.apply(req, config, force)
		return err
	})
	return result, created, err
}

func (r *Registry) apply(
	req *Request, config *unstructured.Unstructured, force bool,
) (result *wire.Object, created bool, err error) {
	var old kube.Object
	live, err := r.live(req)
	switch {
	case err == nil:
		old = live.ForUpdate(req.Kind).Value
	case req.Subresource != "" && !req.Kind.CreateOnUpdate:
		return nil, false, err
	}
	obj, err := r.owners.Apply(req.author(), old, config, force)
	if err != nil {
		return nil, false, err
	}
	if live == nil && obj.GetUID() != "" {
		return nil, false, req.conflict(
			fmt.Errorf("uid mismatch: the provided object specified UID %s, and no existing object was found", obj.GetUID()))
	}
	if obj.GetName() == "" {
		obj.SetName(req.Name)
	}
	if err := req.receive(obj); err != nil {
		return nil, false, err
	}
	if live == nil {
		result, err = r.createByUpdate(req, obj)
		return result, true, err
	}
	result, err = r.update(req, live, obj)
	return result, false, err
}

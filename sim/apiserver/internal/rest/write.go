package rest

import (
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/registry"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

func (c *call) create() (response, error) {
	obj, err := c.decode("CreateOptions")
	if err != nil {
		return response{}, err
	}
	created, err := c.registry.Create(&c.Request, obj)
	return c.object(created, true, err)
}

func (c *call) update() (response, error) {
	obj, err := c.decode("UpdateOptions")
	if err != nil {
		return response{}, err
	}
	return c.object(c.registry.Update(&c.Request, obj))
}

func (c *call) patch() (response, error) {
	patchType := types.PatchType(wire.MediaType(c.contentType()))
	options, err := c.writeOptions("PatchOptions", patchType)
	if err != nil {
		return response{}, err
	}
	if patchType == types.ApplyYAMLPatchType {
		return c.object(c.registry.Apply(&c.Request, c.body, ptr.Deref(options.Force, false)))
	}
	patched, err := c.registry.Patch(&c.Request, patchType, c.body)
	return c.object(patched, false, err)
}

func (c *call) actOnPod() (response, error) {
	_, err := c.writeOptions("CreateOptions", "")
	if err != nil {
		return response{}, err
	}
	if c.Subresource == "binding" {
		binding := &corev1.Binding{}
		if err = wire.DecodeInto(binding, c.contentType(), c.body); err == nil {
			err = c.registry.Bind(&c.Request, binding)
		}
	} else {
		eviction := &policyv1.Eviction{}
		if err = wire.DecodeInto(eviction, c.contentType(), c.body); err == nil {
			err = c.registry.Evict(&c.Request, eviction)
		}
	}
	return c.status(http.StatusCreated, metav1.Status{Status: metav1.StatusSuccess, Code: http.StatusCreated}), err
}

func (c *call) delete() (response, error) {
	options, err := c.deleteOptions()
	if err != nil {
		return response{}, err
	}
	last, gone, err := c.registry.Delete(&c.Request, options)
	if err != nil {
		return response{}, err
	}
	if gone && !c.Kind.ReturnsDeleted && last.Value.GetName() != "" {
		return c.status(http.StatusOK, metav1.Status{Status: metav1.StatusSuccess, Details: &metav1.StatusDetails{
			Name: c.Name, Group: c.Kind.GVK.Group, Kind: c.Kind.Plural, UID: last.Value.GetUID(),
		}}), nil
	}
	answer, err := c.object(last, false, nil)
	if !gone && !ptr.Deref(options.OrphanDependents, true) { //nolint:staticcheck // old clients still send it
		answer.code = http.StatusAccepted
	}
	return answer, err
}

func (c *call) deleteCollection() (response, error) {
	selection, _, err := c.listOptions()
	if err != nil {
		return response{}, err
	}
	options, err := c.deleteOptions()
	if err != nil {
		return response{}, err
	}
	return c.items(c.registry.DeleteCollection(&c.Request, selection, options))
}

func (c *call) contentType() string { return c.http.Header.Get("Content-Type") }

func (c *call) decode(options string) (obj kube.Object, err error) {
	if _, err := c.writeOptions(options, ""); err != nil {
		return nil, err
	}
	c.FromJSON = wire.MediaType(c.contentType()) != runtime.ContentTypeProtobuf
	obj, c.Complaints, err = wire.Decode(c.Body(), c.contentType(), c.body)
	return obj, err
}

// writeOptions reads the options of a create, update or patch, which are all among a patch's.
func (c *call) writeOptions(name string, patchType types.PatchType) (*metav1.PatchOptions, error) {
	options := &metav1.PatchOptions{}
	if err := metav1.Convert_url_Values_To_v1_PatchOptions(&c.query, options, nil); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	c.DryRun, c.Manager = len(options.DryRun) > 0, options.FieldManager
	c.Options = metav1.UpdateOptions{
		DryRun: options.DryRun, FieldManager: options.FieldManager, FieldValidation: options.FieldValidation,
	}
	if c.Manager == "" {
		c.Manager, _, _ = strings.Cut(c.http.UserAgent(), "/")
	}
	c.Strict = options.FieldValidation == metav1.FieldValidationStrict
	c.warn = !c.Strict && options.FieldValidation != metav1.FieldValidationIgnore
	return options, registry.InvalidOptions(name, metavalidation.ValidatePatchOptions(options, patchType))
}

func (c *call) deleteOptions() (*metav1.DeleteOptions, error) {
	options := &metav1.DeleteOptions{}
	if len(c.body) > 0 {
		return options, wire.DecodeInto(options, c.contentType(), c.body)
	}
	if err := metav1.Convert_url_Values_To_v1_DeleteOptions(&c.query, options, nil); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return options, nil
}

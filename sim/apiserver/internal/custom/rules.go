package custom

import (
	"context"
	"math"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	openapiv2 "k8s.io/apiextensions-apiserver/pkg/controller/openapi/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// rules is the compiled schema of one version.
type rules struct {
	kind       *kind.Kind
	schema     *structural.Structural
	validators func() (validators, error)
	scale      *apiextensionsv1.CustomResourceSubresourceScale
}

type validators struct {
	whole, status validation.SchemaValidator
	cel           *cel.Validator
}

// newRules completes k from its version's schema, which is at path, and subresources.
func newRules(
	k *kind.Kind, v apiextensionsv1.CustomResourceDefinitionVersion, path *field.Path,
) (*rules, field.ErrorList) {
	r, props := &rules{kind: k}, &apiextensions.JSONSchemaProps{}
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(v.Schema.OpenAPIV3Schema, props,
		nil)
	if err == nil {
		r.schema, err = structural.NewStructural(props)
	}
	if err == nil {
		if errs := structural.ValidateStructural(path, r.schema); len(errs) > 0 {
			return nil, errs
		}
		r.schema = r.schema.DeepCopy() // its defaults are shared with props
		err = defaulting.PruneDefaults(r.schema)
	}
	if err != nil {
		return nil, field.ErrorList{field.Invalid(path, "", err.Error())}
	}
	r.validators = sync.OnceValues(func() (built validators, err error) {
		if built.whole, _, err = validation.NewSchemaValidator(props); err != nil {
			return built, err
		}
		if status, ok := props.Properties["status"]; ok {
			built.status, _, err = validation.NewSchemaValidator(&status)
		}
		built.cel = cel.NewValidator(r.schema, true, celconfig.PerCallLimit)
		return built, err
	})
	k.Schema = func(v2 bool) *spec.Schema {
		if !v2 {
			return r.schema.ToKubeOpenAPI()
		}
		return openapiv2.ToStructuralOpenAPIV2(r.schema).ToKubeOpenAPI()
	}
	if v.Subresources != nil {
		if k.Status, r.scale = v.Subresources.Status != nil, v.Subresources.Scale; r.scale != nil {
			k.Scale = scaleOf(r.scale)
		}
	}
	k.Convert = r.convert
	k.Rules = kind.Rules{
		Prune: r.prune, Default: r.setDefaults,
		Validate: func(obj, old kube.Object, found field.ErrorList) field.ErrorList {
			return r.validate(obj, old, found, false)
		},
		ValidateStatus: func(obj, old kube.Object, found field.ErrorList) field.ErrorList {
			return r.validate(obj, old, found, true)
		},
	}
	return r, nil
}

func (r *rules) prune(obj kube.Object, applied bool) ([]string, error) {
	content := kind.Content(obj)
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(content,
		objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err == nil {
		err = objectmeta.SetObjectMeta(content, metadata)
	}
	if err != nil {
		return nil, err
	}
	unknown = append(unknown, pruning.PruneWithOptions(content, r.schema, true,
		structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	if !applied {
		defaulting.PruneNonNullableNullsWithoutDefaults(content, r.schema)
	}
	if err := objectmeta.Coerce(nil, content, r.schema, false, false); err != nil {
		return nil, err
	}
	slices.Sort(unknown)
	return unknown, nil
}

func (r *rules) setDefaults(obj kube.Object) { defaulting.Default(kind.Content(obj), r.schema) }

// convert is conversion with no webhook: the same fields under another version's schema.
func (r *rules) convert(obj kube.Object) kube.Object {
	obj = kube.Copy(obj)
	obj.GetObjectKind().SetGroupVersionKind(r.kind.GVK)
	pruning.Prune(kind.Content(obj), r.schema, true)
	return obj
}

func (r *rules) validate(obj, old kube.Object, found field.ErrorList, onlyStatus bool) field.ErrorList {
	content, before := kind.Content(obj), kind.Content(old)
	errs := r.check(content, before, found, onlyStatus, nil)
	if len(errs) == 0 || old == nil {
		return errs
	}
	// Ratcheting lets an update keep what was already invalid. It is slow, and only ever removes errors.
	return r.check(content, before, found, onlyStatus,
		common.NewCorrelatedObject(content, before, &model.Structural{Structural: r.schema}))
}

func (r *rules) check(
	content, before map[string]any, found field.ErrorList, onlyStatus bool, ratchet *common.CorrelatedObject,
) field.ErrorList {
	v, err := r.validators()
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	ctx := context.Background()
	var errs field.ErrorList
	status, hasStatus := content["status"]
	switch statusPath := field.NewPath("status"); {
	case !onlyStatus && ratchet == nil:
		errs = validation.ValidateCustomResource(nil, content, v.whole)
	case !onlyStatus:
		errs = validation.ValidateCustomResourceUpdate(nil, content, before, v.whole, validation.WithRatcheting(ratchet))
	case !hasStatus || v.status == nil:
	case ratchet == nil:
		errs = validation.ValidateCustomResource(statusPath, status, v.status)
	default:
		errs = validation.ValidateCustomResourceUpdate(statusPath, status, before["status"], v.status,
			validation.WithRatcheting(ratchet.Key("status")))
	}
	if !onlyStatus {
		errs = append(errs, objectmeta.Validate(ctx, nil, content, r.schema, false)...)
	}
	errs = append(errs, found...)
	if r.scale != nil && !onlyStatus {
		errs = append(errs, validateReplicas(content, r.scale.SpecReplicasPath)...)
	}
	if r.scale != nil {
		errs = append(errs, validateReplicas(content, r.scale.StatusReplicasPath)...)
	}
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, r.schema, content)...)
	if v.cel == nil {
		return errs
	}
	if slices.ContainsFunc(errs, blocksRules) {
		return append(errs, field.Invalid(nil, nil,
			"some validation rules were not checked because the object was invalid; correct the existing errors to complete validation"))
	}
	var options []cel.Option
	if ratchet != nil {
		options = append(options, cel.WithRatcheting(ratchet))
	}
	var old any
	if before != nil {
		old = before
	}
	broken, _ := v.cel.Validate(ctx, nil, r.schema, content, old, celconfig.RuntimeCELCostBudget, options...)
	return append(errs, broken...)
}

// blocksRules reports whether an error leaves the object in a shape that CEL rules cannot rely on.
func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany,
		field.ErrorTypeTypeInvalid,
	}, err.Type)
}

func validateReplicas(content map[string]any, path string) field.ErrorList {
	if n, _, err := unstructured.NestedInt64(content, split(path)...); err != nil || n < 0 || n > math.MaxInt32 {
		return field.ErrorList{field.Invalid(field.NewPath(path), n, "should be a non-negative integer")}
	}
	return nil
}

func scaleOf(paths *apiextensionsv1.CustomResourceSubresourceScale) *kind.Scale {
	specPath, statusPath, selectorPath := split(paths.SpecReplicasPath), split(paths.StatusReplicasPath),
		split(ptr.Deref(paths.LabelSelectorPath, ""))
	return &kind.Scale{
		Path: specPath,
		Read: func(obj kube.Object) (spec *int32, _ int32, _ string) {
			content := kind.Content(obj)
			if n, found, _ := unstructured.NestedInt64(content, specPath...); found {
				spec = new(int32(n))
			}
			status, _, _ := unstructured.NestedInt64(content, statusPath...)
			selector, _, _ := unstructured.NestedString(content, selectorPath...)
			return spec, int32(status), selector
		},
		Write: func(obj kube.Object, replicas int32) error {
			return unstructured.SetNestedField(kind.Content(obj), int64(replicas), specPath...)
		},
	}
}

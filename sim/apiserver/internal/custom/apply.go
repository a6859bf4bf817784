package custom

import (
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// typeConverter gives server-side apply the schemas of all versions of one definition.
func typeConverter(versions []*rules) (managedfields.TypeConverter, error) {
	models := map[string]*spec.Schema{}
	for _, r := range versions {
		model, gvk := r.schema.ToKubeOpenAPI(), r.kind.GVK
		declareResources(model, true)
		model.AddExtension("x-kubernetes-group-version-kind",
			[]any{map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}})
		models[gvk.Version] = model
	}
	return managedfields.NewTypeConverter(models, false)
}

// declareResources adds the fields that every object has, to the root and to each embedded resource.
func declareResources(s *spec.Schema, root bool) {
	for name, property := range s.Properties {
		declareResources(&property, false)
		s.Properties[name] = property
	}
	if s.Items != nil && s.Items.Schema != nil {
		declareResources(s.Items.Schema, false)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		declareResources(s.AdditionalProperties.Schema, false)
	}
	if embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource"); embedded || root {
		s.SetProperty("apiVersion", *spec.StringProperty()).SetProperty("kind",
			*spec.StringProperty()).SetProperty("metadata", metadataSchema())
	}
}

// metadataSchema spells out only the lists that merge; the shape of the rest is deduced.
func metadataSchema() spec.Schema {
	open := func() *spec.Schema {
		s := new(spec.Schema).Typed("object", "")
		s.AddExtension("x-kubernetes-preserve-unknown-fields", true)
		return s
	}
	finalizers := spec.ArrayProperty(spec.StringProperty())
	finalizers.AddExtension("x-kubernetes-list-type", "set")
	owner := open().SetProperty("uid", *spec.StringProperty())
	owner.AddExtension("x-kubernetes-map-type", "atomic")
	owners := spec.ArrayProperty(owner)
	owners.AddExtension("x-kubernetes-list-type", "map")
	owners.AddExtension("x-kubernetes-list-map-keys", []any{"uid"})
	strings := *spec.MapProperty(spec.StringProperty())
	return *open().SetProperty("finalizers", *finalizers).SetProperty("ownerReferences", *owners).
		SetProperty("labels", strings).SetProperty("annotations", strings)
}

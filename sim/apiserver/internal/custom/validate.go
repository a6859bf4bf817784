package custom

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

var specPath = field.NewPath("spec")

// validateDefinition checks a write to a definition. It also compiles the CEL rules, which Compile leaves for later.
func validateDefinition(crd, old *Definition) field.ErrorList {
	_, schemas, errs := compile(crd)
	for i, r := range schemas {
		errs = append(errs, validateRules(r.schema, true, schemaPath(crd, i))...)
	}
	if old != nil && apihelpers.IsCRDConditionTrue(old, apiextensionsv1.Established) {
		errs = slices.Concat(errs,
			apivalidation.ValidateImmutableField(crd.Spec.Scope, old.Spec.Scope, specPath.Child("scope")),
			apivalidation.ValidateImmutableField(crd.Spec.Names.Kind, old.Spec.Names.Kind, specPath.Child("names", "kind")))
	}
	return append(errs, validateStoredVersions(crd)...)
}

func validateStoredVersions(crd *Definition) (errs field.ErrorList) {
	for i, stored := range crd.Status.StoredVersions {
		if !slices.ContainsFunc(crd.Spec.Versions,
			func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == stored }) {
			errs = append(errs, field.Invalid(field.NewPath("status", "storedVersions").Index(i), stored,
				"must appear in spec.versions"))
		}
	}
	return errs
}

func validateNames(crd *Definition) (errs field.ErrorList) {
	names := crd.Spec.Names
	if crd.Spec.Group == "" {
		errs = append(errs, field.Required(specPath.Child("group"), ""))
	} else if !strings.Contains(crd.Spec.Group, ".") {
		errs = append(errs, field.Invalid(specPath.Child("group"), crd.Spec.Group,
			"should be a domain with at least one dot"))
	}
	for _, name := range [][2]string{{"plural", names.Plural}, {"singular", names.Singular},
		{"kind", strings.ToLower(names.Kind)}, {"listKind", strings.ToLower(names.ListKind)}} {
		if path := specPath.Child("names", name[0]); name[1] == "" {
			errs = append(errs, field.Required(path, ""))
		} else if complaints := validation.IsDNS1035Label(name[1]); len(complaints) > 0 {
			errs = append(errs, field.Invalid(path, name[1], strings.Join(complaints, ", ")))
		}
	}
	if crd.Name != names.Plural+"."+crd.Spec.Group {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), crd.Name,
			"must be "+names.Plural+"."+crd.Spec.Group))
	}
	if scopes := []apiextensionsv1.ResourceScope{
		apiextensionsv1.ClusterScoped, apiextensionsv1.NamespaceScoped,
	}; !slices.Contains(scopes, crd.Spec.Scope) {
		errs = append(errs, field.NotSupported(specPath.Child("scope"), crd.Spec.Scope, scopes))
	}
	return errs
}

// schemaPath is where a real server reports a version's schema: in one place if all versions have the same.
func schemaPath(crd *Definition, version int) *field.Path {
	first := crd.Spec.Versions[0].Schema
	if slices.ContainsFunc(crd.Spec.Versions[1:], func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return !reflect.DeepEqual(v.Schema, first)
	}) {
		return specPath.Child("versions").Index(version).Child("schema", "openAPIV3Schema")
	}
	return specPath.Child("validation", "openAPIV3Schema")
}

func validateRules(s *structural.Structural, root bool, path *field.Path) (errs field.ErrorList) {
	if len(s.XValidations) > 0 {
		rulesPath := path.Child("x-kubernetes-validations")
		results, err := cel.Compile(s, model.SchemaDeclType(s, root || s.XEmbeddedResource), celconfig.PerCallLimit,
			environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.StoredExpressionsEnvLoader())
		if err != nil {
			return field.ErrorList{field.InternalError(rulesPath, err)}
		}
		for i, result := range results {
			if result.Error != nil {
				errs = append(errs, field.Invalid(rulesPath.Index(i).Child("rule"), s.XValidations[i].Rule, result.Error.Detail))
			}
		}
	}
	for name, property := range s.Properties {
		errs = append(errs, validateRules(&property, false, path.Child("properties").Key(name))...)
	}
	if s.Items != nil {
		errs = append(errs, validateRules(s.Items, false, path.Child("items"))...)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
		errs = append(errs, validateRules(s.AdditionalProperties.Structural, false, path.Child("additionalProperties"))...)
	}
	return errs
}

// Package custom turns CustomResourceDefinitions into kinds, with the real
// server's own libraries for pruning, defaulting and validation.
package custom

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// Compile returns the versions that a defaulted definition serves. Their validators are built on first use.
func Compile(crd *Definition) ([]*kind.Kind, field.ErrorList) {
	served, _, errs := compile(crd)
	return served, errs
}

// compile returns the schemas of all versions too, or none.
func compile(crd *Definition) (served []*kind.Kind, schemas []*rules, errs field.ErrorList) {
	errs = validateNames(crd)
	names := crd.Spec.Names
	var stored []*kind.Kind
	var versions []string
	var all []*rules
	applyTypes := sync.OnceValues(func() (managedfields.TypeConverter, error) { return typeConverter(all) })
	for i, v := range crd.Spec.Versions {
		k := &kind.Kind{
			GVK:    schema.GroupVersionKind{Group: crd.Spec.Group, Version: v.Name, Kind: names.Kind},
			Plural: names.Plural, Singular: names.Singular, ListKind: names.ListKind, ShortNames: names.ShortNames,
			Categories: names.Categories,
			Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped, CountsGenerations: true,
			NeedsVersion: true, Definition: crd,
			ValidName: apivalidation.NameIsDNSSubdomain, Types: applyTypes, Fields: selectable(v.SelectableFields),
			Columns: columns(v.AdditionalPrinterColumns),
		}
		if v.Name == "" || slices.Contains(versions, v.Name) {
			errs = append(errs, field.Invalid(specPath.Child("versions"), v.Name, "must contain unique version names"))
		}
		versions = append(versions, v.Name)
		if v.Schema == nil || v.Schema.OpenAPIV3Schema == nil {
			errs = append(errs, field.Required(specPath.Child("versions").Index(i).Child("schema", "openAPIV3Schema"), ""))
		} else {
			r, wrong := newRules(k, v, schemaPath(crd, i))
			all, errs = append(all, r), append(errs, wrong...)
		}
		if v.Served {
			served = append(served, k)
		}
		if v.Storage {
			stored = append(stored, k)
		}
	}
	if len(stored) != 1 {
		errs = append(errs, field.Invalid(specPath.Child("versions"), versions,
			"must have exactly one version marked as storage version"))
	}
	if len(errs) > 0 {
		return nil, nil, errs
	}
	for _, k := range served {
		if k == stored[0] {
			continue
		}
		if k.Storage = stored[0]; crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter {
			k.Refusal = "a conversion webhook would be needed for version " + k.GVK.Version
		}
	}
	return served, all, nil
}

func selectable(fields []apiextensionsv1.SelectableField) map[string]func(kube.Object) string {
	getters := map[string]func(kube.Object) string{}
	for _, f := range fields {
		path := split(f.JSONPath)
		getters[strings.Join(path, ".")] = func(obj kube.Object) string {
			value, _, _ := unstructured.NestedFieldNoCopy(kind.Content(obj), path...)
			return fmt.Sprint(cmp.Or[any](value, ""))
		}
	}
	return getters
}

// split reads a path such as ".spec.replicas".
func split(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }

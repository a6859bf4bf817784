// Package custom turns CustomResourceDefinitions into kinds, with the real
// server's own libraries for pruning, defaulting and validation.
package custom

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// installed is when every definition was created: the start of virtual time.
var installed = metav1.NewTime(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))

// Compile returns the kinds that the definitions serve, with the kind of the
// definitions themselves, and the definitions as a server shows them.
func Compile(crds []kube.Object) (kinds []*kind.Kind, shown []*wire.Object, err error) {
	definitions := &kind.Kind{
		GVK:    apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
		Plural: "customresourcedefinitions", Singular: "customresourcedefinition", ListKind: "CustomResourceDefinitionList",
		ShortNames: []string{"crd", "crds"}, Categories: []string{"api-extensions"}, Status: true,
		WriteRefusal: "definitions are fixed when the server starts",
	}
	kinds = []*kind.Kind{definitions}
	for i, obj := range crds {
		if gvk := obj.GetObjectKind().GroupVersionKind(); gvk != definitions.GVK {
			return nil, nil, fmt.Errorf("%q is a %s of %s, not a CustomResourceDefinition of %s", obj.GetName(), gvk.Kind, gvk.GroupVersion(), definitions.GVK.GroupVersion())
		}
		served, established, err := compile(definitions, obj, i+1)
		if err != nil {
			return nil, nil, fmt.Errorf("CustomResourceDefinition %s: %w", obj.GetName(), err)
		}
		kinds, shown = append(kinds, served...), append(shown, &wire.Object{Kind: definitions, Value: established})
	}
	return kinds, shown, nil
}

func compile(definitions *kind.Kind, obj kube.Object, revision int) ([]*kind.Kind, kube.Object, error) {
	obj, err := definitions.Import(obj)
	if err != nil {
		return nil, nil, err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(kind.Content(obj), crd); err != nil {
		return nil, nil, err
	}
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(crd)
	served, err := versions(crd)
	if err != nil {
		return nil, nil, err
	}
	establish(crd, revision)
	obj, err = definitions.Import(crd)
	return served, obj, err
}

func establish(crd *apiextensionsv1.CustomResourceDefinition, revision int) {
	sum := sha256.Sum256([]byte(crd.Name))
	crd.UID = types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]))
	crd.ResourceVersion, crd.Generation, crd.CreationTimestamp = strconv.Itoa(revision), 1, installed
	crd.Status.AcceptedNames = crd.Spec.Names
	crd.Status.Conditions = []apiextensionsv1.CustomResourceDefinitionCondition{
		{Type: apiextensionsv1.NamesAccepted, Status: apiextensionsv1.ConditionTrue, LastTransitionTime: installed, Reason: "NoConflicts", Message: "no conflicts found"},
		{Type: apiextensionsv1.Established, Status: apiextensionsv1.ConditionTrue, LastTransitionTime: installed, Reason: "InitialNamesAccepted", Message: "the initial names have been accepted"},
	}
}

// versions returns the served versions.
func versions(crd *apiextensionsv1.CustomResourceDefinition) ([]*kind.Kind, error) {
	names := crd.Spec.Names
	switch {
	case names.Kind == "" || names.Plural == "" || crd.Spec.Group == "":
		return nil, errors.New("spec.group, spec.names.kind and spec.names.plural are required")
	case crd.Name != names.Plural+"."+crd.Spec.Group:
		return nil, fmt.Errorf("metadata.name must be %s.%s", names.Plural, crd.Spec.Group)
	case crd.Spec.Scope != apiextensionsv1.NamespaceScoped && crd.Spec.Scope != apiextensionsv1.ClusterScoped:
		return nil, errors.New("spec.scope must be Namespaced or Cluster")
	}
	var served, stored []*kind.Kind
	var schemas []*rules
	applyTypes := sync.OnceValues(func() (managedfields.TypeConverter, error) { return typeConverter(schemas) })
	for _, v := range crd.Spec.Versions {
		k := &kind.Kind{
			GVK:    schema.GroupVersionKind{Group: crd.Spec.Group, Version: v.Name, Kind: names.Kind},
			Plural: names.Plural, Singular: names.Singular, ListKind: names.ListKind, ShortNames: names.ShortNames, Categories: names.Categories,
			Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped, CountsGenerations: true, NeedsVersion: true,
			ValidName: apivalidation.NameIsDNSSubdomain, Types: applyTypes, Fields: selectable(v.SelectableFields),
		}
		r, err := newRules(k, v)
		if err != nil {
			return nil, fmt.Errorf("version %s: %w", v.Name, err)
		}
		schemas = append(schemas, r)
		if v.Served {
			served = append(served, k)
		}
		if v.Storage {
			stored = append(stored, k)
		}
	}
	if len(stored) != 1 {
		return nil, errors.New("exactly one version must be marked as storage")
	}
	for _, k := range served {
		if k == stored[0] {
			continue
		}
		if k.Storage = stored[0]; crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter {
			k.Refusal = "a conversion webhook would be needed for version " + k.GVK.Version
		}
	}
	return served, nil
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

// Package builtin describes Kubernetes' own kinds. Their defaults and
// validation are written from observed behaviour and cover what operators rely
// on, so some objects that a real server refuses are accepted.
package builtin

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/applyconfigurations"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

var (
	inAll = []string{"all"}

	applyTypes = sync.OnceValues(func() (managedfields.TypeConverter, error) {
		return applyconfigurations.NewTypeConverter(kube.BuiltIn), nil
	})
)

// Kinds returns the built-in kinds as Kubernetes 1.minor.patch has them.
func Kinds(minor, patch int) []*kind.Kind {
	kinds := slices.Concat(
		[]*kind.Kind{pods(minor), services(minor), claims(), namespaces(), nodes(), secrets(), configMaps(),
			statefulSets(minor, patch)},
		events(), workloads(minor), jobs(minor), access(), networking(), storage(minor), plain(),
		webhookConfigurations(), refused(),
	)
	byKind := columns()
	for _, k := range kinds {
		k.Columns = byKind[k.GVK.Kind]
	}
	return kinds
}

// describe returns a namespaced kind with the usual names and no rules.
func describe(version schema.GroupVersion, name string, shortNames ...string) *kind.Kind {
	gvk := version.WithKind(name)
	plural, singular := meta.UnsafeGuessKindToResource(gvk)
	k := &kind.Kind{
		GVK: gvk, Plural: plural.Resource, Singular: singular.Resource, ListKind: name + "List", ShortNames: shortNames,
		Namespaced: true, ValidName: apivalidation.NameIsDNSSubdomain, ValidFinalizer: validFinalizer,
	}
	if obj, err := kube.BuiltIn.New(gvk); err == nil {
		k.Type, k.Types = reflect.TypeOf(obj).Elem(), applyTypes
		_, k.Status = k.Type.FieldByName("Status")
	}
	return k
}

func validFinalizer(name string) bool {
	return strings.Contains(name, "/") || name == "kubernetes" || name == metav1.FinalizerOrphanDependents ||
		name == metav1.FinalizerDeleteDependents
}

func pathSegmentName(name string, _ bool) []string { return content.IsPathSegmentName(name) }

// rules are kind.Rules for the Go type T.
type rules[T kube.Object] struct {
	defaults       func(obj T)
	mutate         func(c kind.Cluster, obj, old T) error
	prepare        func(c kind.Cluster, obj, old T) error
	validate       func(c check, obj, old T)
	admit          func(c kind.Cluster, obj, old T) error
	prepareStatus  func(obj, old T)
	validateStatus func(c check, obj, old T)
	fields         map[string]func(T) string
}

func (r rules[T]) into(k *kind.Kind) *kind.Kind {
	// A missing old object becomes a nil T.
	typed := func(obj kube.Object) T { t, _ := obj.(T); return t }
	if r.defaults != nil {
		k.Default = func(obj kube.Object) { r.defaults(typed(obj)) }
	}
	if r.mutate != nil {
		k.Mutate = func(c kind.Cluster, obj, old kube.Object) error { return r.mutate(c, typed(obj), typed(old)) }
	}
	if r.prepare != nil {
		k.Prepare = func(c kind.Cluster, obj, old kube.Object) error { return r.prepare(c, typed(obj), typed(old)) }
	}
	if r.validate != nil {
		k.Validate = func(obj, old kube.Object, found field.ErrorList) field.ErrorList {
			return append(found, checked(func(c check) { r.validate(c, typed(obj), typed(old)) })...)
		}
	}
	if r.admit != nil {
		k.Admit = func(c kind.Cluster, obj, old kube.Object) error { return r.admit(c, typed(obj), typed(old)) }
	}
	if r.prepareStatus != nil {
		k.PrepareStatus = func(obj, old kube.Object) { r.prepareStatus(typed(obj), typed(old)) }
	}
	if r.validateStatus != nil {
		k.ValidateStatus = func(obj, old kube.Object, found field.ErrorList) field.ErrorList {
			return append(found, checked(func(c check) { r.validateStatus(c, typed(obj), typed(old)) })...)
		}
	}
	k.Fields = map[string]func(kube.Object) string{}
	for name, get := range r.fields {
		k.Fields[name] = func(obj kube.Object) string { return get(typed(obj)) }
	}
	return k
}

// orElse sets a field that has its zero value.
func orElse[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

// orPoint sets an optional field that is absent.
func orPoint[T any](field **T, value T) {
	if *field == nil {
		*field = new(value)
	}
}

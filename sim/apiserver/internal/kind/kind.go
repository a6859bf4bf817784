// Package kind describes what the in-memory API server knows about one version of one resource.
package kind

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/seatrial/seatrial/internal/kube"
)

// Kind is immutable once it is in a Set.
type Kind struct {
	GVK                        schema.GroupVersionKind
	Plural, Singular, ListKind string
	ShortNames, Categories     []string
	Namespaced                 bool
	// Verbs is nil for the usual eight.
	Verbs []string
	// Type is the Go struct, or nil for a kind whose objects are unstructured.
	Type reflect.Type

	// Refusal says why no request is served. Such a kind is still in discovery,
	// or its client would fail without a request that could be reported.
	Refusal string
	// WriteRefusal says why only reads are served.
	WriteRefusal string

	// Definition is the CustomResourceDefinition that the kind was made from, if any.
	Definition kube.Object
	// Storage is the version whose objects this one shows, or nil if it has its own.
	Storage *Kind
	// Convert makes an object of this version from one of another, which it does not change.
	Convert func(kube.Object) kube.Object

	Status bool
	// StatusIgnores are the fields of the metadata that a write to the status cannot change.
	StatusIgnores []string
	Scale         *Scale
	// Subresources are those other than status and scale.
	Subresources []string

	// CountsGenerations says that metadata.generation follows the spec.
	CountsGenerations bool
	// CreateWithStatus says that a create may set the status.
	CreateWithStatus bool
	// CreateOnUpdate says that a PUT may create the object.
	CreateOnUpdate bool
	// NeedsVersion says that an update must name a resourceVersion.
	NeedsVersion bool
	// ReturnsDeleted says that a delete answers with the object, not with a Status.
	ReturnsDeleted bool
	// Orphans says that a delete with no propagation policy orphans dependents.
	Orphans bool
	// Uncollected says that the garbage collector ignores the kind.
	Uncollected bool

	ValidName apivalidation.ValidateNameFunc
	// ValidFinalizer is nil where any qualified name will do.
	ValidFinalizer func(string) bool
	// Fields are what a field selector may name, besides the name and the namespace.
	Fields map[string]func(kube.Object) string
	// Shown, if set, returns what a read makes of a stored object: a changed copy, or the object itself.
	Shown func(kube.Object) kube.Object
	// Restore, if set, puts back what the protobuf form loses.
	Restore func(kube.Object)
	// Derived is an annotation that stands for a field, and that a read of only the metadata lacks.
	Derived string
	// Zero, if set, adds to an empty object the fields that a real server cannot leave out.
	Zero func(kube.Object)
	// Columns follow the name in a Table. Nil means only the age.
	Columns []Column
	// Schema is the OpenAPI schema of a kind that has no Type, for version 2 or 3 of that format.
	Schema func(v2 bool) *spec.Schema
	// Types gives the schema for server-side apply. The first call is slow.
	Types func() (managedfields.TypeConverter, error)
	Rules
}

// Rules are a kind's own part in a write, in the order in which they run. Any
// may be nil. They may change obj, but not old, which is nil for a create.
type Rules struct {
	// Prune drops and names the fields that the schema lacks. It drops nulls too, unless obj is the result of an apply.
	Prune   func(obj kube.Object, applied bool) (unknown []string, err error)
	Default func(obj kube.Object)
	// Mutate is Kubernetes' own mutating admission. It runs before webhooks, and again if they change obj.
	Mutate func(c Cluster, obj, old kube.Object) error
	// Prepare is allocation, and what else the server sets. The status of obj may share memory with old's.
	Prepare func(c Cluster, obj, old kube.Object) error
	// Validate adds to what was found wrong with the metadata.
	Validate func(obj, old kube.Object, found field.ErrorList) field.ErrorList
	// Admit is the last check of a valid update.
	Admit func(c Cluster, obj, old kube.Object) error

	// PrepareStatus and ValidateStatus replace the four above in a write to the
	// status, where all else in obj may share memory with old.
	PrepareStatus  func(obj, old kube.Object)
	ValidateStatus func(obj, old kube.Object, found field.ErrorList) field.ErrorList
}

// Cluster is what admission can see.
type Cluster interface {
	// Find returns a cluster-scoped object, or nil.
	Find(resource schema.GroupResource, name string) kube.Object
	// All returns the objects of every namespace, sorted.
	All(resource schema.GroupResource) []kube.Object
	Random() *rand.Rand
}

// Scale maps an object to its scale subresource.
type Scale struct {
	// Path leads to the wanted number of replicas.
	Path []string
	// Read returns a nil spec if the object does not say.
	Read func(obj kube.Object) (spec *int32, status int32, selector string)
	// Write changes obj.
	Write func(obj kube.Object, replicas int32) error
}

// Resource names the kind as errors do.
func (k *Kind) Resource() schema.GroupResource {
	return schema.GroupResource{Group: k.GVK.Group, Resource: k.Plural}
}

// Stored returns the version in which objects are kept.
func (k *Kind) Stored() *Kind {
	if k.Storage != nil {
		return k.Storage
	}
	return k
}

// Now is the time as an object can hold it.
func Now() metav1.Time { return metav1.NewTime(time.Now().Truncate(time.Second)) }

// Has reports whether the kind has a subresource. Every kind has the empty one.
func (k *Kind) Has(subresource string) bool {
	return subresource == "" || subresource == "status" && k.Status || subresource == "scale" && k.Scale != nil ||
		slices.Contains(k.Subresources, subresource)
}

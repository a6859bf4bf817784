// Package kube is how the harness's own parts see an API server, real or in
// memory: one way to write, one stream of changes, one cache.
package kube

import (
	"context"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

// Object is a typed object where client-go knows the kind, and an unstructured
// one elsewhere. One that came from an API, a Feed or a Cache has its kind set
// and is shared: copy it before changing it.
type Object = interface {
	metav1.Object
	runtime.Object
}

// The kinds that several packages name.
var (
	PodKind         = corev1.SchemeGroupVersion.WithKind("Pod")
	ClaimKind       = corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim")
	NamespaceKind   = corev1.SchemeGroupVersion.WithKind("Namespace")
	NodeKind        = corev1.SchemeGroupVersion.WithKind("Node")
	VolumeKind      = corev1.SchemeGroupVersion.WithKind("PersistentVolume")
	BudgetKind      = policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")
	StatefulSetKind = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	RevisionKind    = appsv1.SchemeGroupVersion.WithKind("ControllerRevision")
)

// Ref names an object.
type Ref struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

// RefOf names obj.
func RefOf(obj Object) Ref {
	return Ref{Kind: KindOf(obj), Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (r Ref) String() string { return r.Kind.Kind + " " + r.Name }

// API reads and writes live objects. It neither keeps nor changes its
// arguments, and its errors are apimachinery's status errors.
type API interface {
	Get(ctx context.Context, ref Ref) (Object, error)
	// List reads every namespace when namespace is empty.
	List(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]Object, error)
	Create(ctx context.Context, obj Object) (Object, error)
	// Update writes to a subresource when one is named: "status", or a namespace's "finalize".
	Update(ctx context.Context, obj Object, subresource string) (Object, error)
	// Patch applies a JSON merge patch. A resourceVersion in the patch is a precondition.
	Patch(ctx context.Context, ref Ref, subresource string, patch []byte) (Object, error)
	Delete(ctx context.Context, ref Ref, options metav1.DeleteOptions) error
	// Bind assigns a pod to a node, as the scheduler does.
	Bind(ctx context.Context, pod *corev1.Pod, node string) error
	// Evict deletes that very pod through the eviction API, and asks only once.
	Evict(ctx context.Context, pod *corev1.Pod) error
}

// Change is one watch event.
type Change struct {
	// Type is Added, Modified or Deleted.
	Type   watch.EventType
	Object Object
	// At is when it reached this process, which is never before it happened.
	At time.Time
}

// Feed is an undisturbed watch of every kind.
type Feed interface {
	// Subscribe reports, from now on, the changes to a namespace and to the objects in it.
	// With no namespace it reports at least the changes to Nodes.
	Subscribe(namespace string, s Subscriber) (cancel func())
}

// Subscriber receives a Feed. Its functions are called from any goroutine and
// must not block. Changes are in order within a kind, but not across kinds.
type Subscriber struct {
	Changed func(Change)
	// Gap reports that changes to a kind were lost. The difference that they made follows as changes.
	Gap func(kind schema.GroupVersionKind)
}

// Revision is an object's resourceVersion as a number, which orders the changes of one API server.
func Revision(obj metav1.Object) uint64 {
	revision, _ := strconv.ParseUint(obj.GetResourceVersion(), 10, 64) // an unsaved object sorts first
	return revision
}

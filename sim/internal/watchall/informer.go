package watchall

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/internal/kube"
)

// resource is an endpoint, and the kind of its objects.
type resource struct {
	schema.GroupVersionResource
	kindName string
}

func (r resource) kind() schema.GroupVersionKind { return r.GroupVersion().WithKind(r.kindName) }

// resourceInformer is the informer of one resource. That it merges changes does not matter to controllers.
type resourceInformer struct {
	resource resource
	store    cache.Store
	informer cache.Controller
	stop     func()
	stopped  chan struct{}
	changed  func(kube.Change)
	// denied has the first refusal of a list.
	denied chan error
}

// plainLister keeps an informer from streaming its list, for which an idle kube-apiserver takes a second.
type plainLister struct{ *cache.ListWatch }

func (plainLister) IsWatchListSemanticsUnSupported() bool { return true }

func newFollower(client dynamic.Interface, resource resource, stop func(), changed func(kube.Change),
	listed func(schema.GroupVersionKind, uint64, sets.Set[types.UID]),
) *resourceInformer {
	f := &resourceInformer{resource: resource, stop: stop, stopped: make(chan struct{}), changed: changed, denied: make(chan error, 1)}
	objects := client.Resource(resource.GroupVersionResource)
	f.store, f.informer = cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: plainLister{&cache.ListWatch{
			WatchFuncWithContext: objects.Watch,
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				options.ResourceVersion = "" // a server's cache may lack what was just written
				options.Limit = 0            // only a whole list shows what is missing
				list, err := objects.List(ctx, options)
				if (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)) && len(f.denied) == 0 {
					f.denied <- err
				}
				if err == nil {
					listed(resource.kind(), kube.Revision(&metav1.ObjectMeta{ResourceVersion: list.GetResourceVersion()}), uidsOf(list))
				}
				return list, err
			},
		}},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { f.tell(watch.Added, obj) },
			UpdateFunc: func(_, obj any) { f.tell(watch.Modified, obj) },
			DeleteFunc: func(obj any) { f.tell(watch.Deleted, obj) },
		},
	})
	return f
}

func uidsOf(list *unstructured.UnstructuredList) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, item := range list.Items {
		uids.Insert(item.GetUID())
	}
	return uids
}

// await returns once the first list has been told.
func (f *resourceInformer) await(ctx context.Context) error {
	select {
	case <-f.informer.HasSyncedChecker().Done():
		return nil
	case err := <-f.denied:
		return err
	case <-ctx.Done():
		return errors.Join(errors.New("the API server gave no list"), ctx.Err())
	}
}

func (f *resourceInformer) tell(what watch.EventType, item any) {
	if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
		item = missed.Obj
	}
	loose, ok := item.(*unstructured.Unstructured)
	if !ok {
		return
	}
	obj := kube.New(loose.GroupVersionKind())
	if _, untyped := obj.(*unstructured.Unstructured); untyped || runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, obj) != nil {
		obj = loose.DeepCopy()
	}
	obj.SetManagedFields(nil)
	f.changed(kube.Change{Type: what, Object: obj, At: time.Now()})
}

package controllers_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/controllers"
	"github.com/seatrial/seatrial/sim/engine"
)

var kinds = sync.OnceValues(func() (*apiserver.Kinds, error) { return apiserver.Compile(nil) })

// world is a namespace with the controllers at work in it. A script drives it
// inside a bubble, where nothing may assert, and leaves what the spec then looks at.
type world struct {
	seed       int64
	kubernetes string
	namespace  string
	// lag delays the watch of a kind.
	lag map[string]time.Duration
	// fault may fail a controller's request before it reaches the server.
	fault        func(actor, verb string) error
	surroundings controllers.Surroundings

	*controllers.Controllers
	engine *engine.Engine
	api    kube.API

	history  []kube.Change
	requests map[string]int
	// running has the readiness switch of each program that runs, and programs a line for each start and stop.
	running  map[string]func(bool)
	programs []string
	errs     []error
}

// run runs a script in virtual time against the in-memory API server.
func (w *world) run(t *testing.T, script func(*world)) error {
	served, err := kinds()
	if err != nil {
		return err
	}
	synctest.Test(t, func(*testing.T) {
		server := apiserver.New(apiserver.Options{Kinds: served, Seed: w.seed})
		w.engine, w.api, w.namespace = engine.Virtual(w.seed), server.API(), "trial"
		for _, obj := range controllers.ClusterObjects() {
			w.create(obj)
		}
		cache := w.watch(server)
		w.Controllers = controllers.Start(context.Background(), controllers.Options{
			Engine: w.engine, Cache: cache, Namespace: w.namespace, Kubernetes: w.kubernetes, Program: w,
			API:    func(actor string) kube.API { return client{w, actor} },
			Broken: func(image string) bool { return image == "broken" },
			Fail:   w.check, Surroundings: w.surroundings,
			Unschedulable: func(image string) bool { return image == "unschedulable" },
		})
		server.Subscribe("", kube.Subscriber{Changed: func(change kube.Change) {
			if kube.KindOf(change.Object) == kube.NodeKind {
				w.engine.Post("watch/Node", 0, func() { w.ObserveNode(change) })
			}
		}})
		script(w)
	})
	return errors.Join(w.errs...)
}

// watch creates the namespace, and feeds a cache with each kind in a lane of its own.
func (w *world) watch(feed kube.Feed) *kube.Cache {
	cache := &kube.Cache{}
	w.requests, w.running = map[string]int{}, map[string]func(bool){}
	feed.Subscribe(w.namespace, kube.Subscriber{Changed: func(change kube.Change) {
		kind := kube.KindOf(change.Object).Kind
		w.engine.Post("watch/"+kind, w.lag[kind], func() {
			w.history = append(w.history, change)
			cache.Apply(change)
		})
	}})
	w.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.namespace}})
	return cache
}

func (w *world) Start(pod *corev1.Pod, ready func(bool)) (stop func()) {
	if w.running[pod.Name] != nil {
		w.check(fmt.Errorf("two programs run as %s", pod.Name))
	}
	w.running[pod.Name], w.programs = ready, append(w.programs, "start "+pod.Name)
	ready(true)
	return func() {
		delete(w.running, pod.Name)
		w.programs = append(w.programs, "stop "+pod.Name)
	}
}

func (w *world) check(err error) {
	if err != nil {
		w.errs = append(w.errs, err)
	}
}

// wait lets time pass, and returns what the server then holds.
func (w *world) wait(d time.Duration) view {
	_, err := w.engine.Run(context.Background(), time.Now().Add(d), func() bool { return false })
	w.check(err)
	v := view{}
	for _, kind := range []schema.GroupVersionKind{kube.StatefulSetKind, kube.RevisionKind, kube.PodKind, kube.ClaimKind,
		configMapKind, eventKind} {
		objects, err := w.api.List(context.Background(), kind, w.namespace)
		w.check(err)
		v = append(v, objects...)
	}
	return v
}

func (w *world) settle() view { return w.wait(10 * time.Minute) }

func (w *world) create(obj kube.Object) kube.Object {
	if kind := kube.KindOf(obj).Kind; kind != "Namespace" && kind != "StorageClass" {
		obj.SetNamespace(w.namespace)
	}
	created, err := w.api.Create(context.Background(), obj)
	w.check(err)
	return created
}

func (w *world) patch(kind schema.GroupVersionKind, name, format string, args ...any) {
	_, err := w.api.Patch(context.Background(), kube.Ref{Kind: kind, Namespace: w.namespace, Name: name}, "",
		fmt.Appendf(nil, format, args...))
	w.check(err)
}

func (w *world) scale(replicas int) {
	w.patch(kube.StatefulSetKind, "db", `{"spec":{"replicas":%d}}`, replicas)
}

func (w *world) setImage(image string) {
	w.patch(kube.StatefulSetKind, "db", `{"spec":{"template":{"spec":{"containers":[{"name":"db","image":%q}]}}}}`, image)
}

func (w *world) delete(kind schema.GroupVersionKind, name string, policy metav1.DeletionPropagation) {
	w.check(w.api.Delete(context.Background(), kube.Ref{Kind: kind, Namespace: w.namespace, Name: name},
		metav1.DeleteOptions{PropagationPolicy: &policy}))
}

// changes returns the history in the order in which the server made it.
func (w *world) changes() []kube.Change {
	return slices.SortedStableFunc(slices.Values(w.history), func(a, b kube.Change) int {
		return int(kube.Revision(a.Object)) - int(kube.Revision(b.Object))
	})
}

// client counts a controller's requests, and lets the world fail them.
type client struct {
	world *world
	actor string
}

func through[T any](c client, verb string, request func(kube.API) (T, error)) (result T, err error) {
	c.world.requests[verb]++
	if c.world.fault != nil {
		if err := c.world.fault(c.actor, verb); err != nil {
			return result, err
		}
	}
	return request(c.world.api)
}

func (c client) Get(ctx context.Context, ref kube.Ref) (kube.Object, error) {
	return through(c, "read", func(api kube.API) (kube.Object, error) { return api.Get(ctx, ref) })
}

func (c client) List(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]kube.Object, error) {
	return through(c, "read", func(api kube.API) ([]kube.Object, error) { return api.List(ctx, kind, namespace) })
}

func (c client) Create(ctx context.Context, obj kube.Object) (kube.Object, error) {
	return through(c, "write", func(api kube.API) (kube.Object, error) { return api.Create(ctx, obj) })
}

func (c client) Update(ctx context.Context, obj kube.Object, subresource string) (kube.Object, error) {
	return through(c, "write", func(api kube.API) (kube.Object, error) { return api.Update(ctx, obj, subresource) })
}

func (c client) Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	return through(c, "write", func(api kube.API) (kube.Object, error) { return api.Patch(ctx, ref, subresource, patch) })
}

func (c client) Delete(ctx context.Context, ref kube.Ref, options metav1.DeleteOptions) error {
	_, err := through(c, "write", func(api kube.API) (kube.Object, error) { return nil, api.Delete(ctx, ref, options) })
	return err
}

func (c client) Bind(ctx context.Context, pod *corev1.Pod, node string) error {
	_, err := through(c, "write", func(api kube.API) (kube.Object, error) { return nil, api.Bind(ctx, pod, node) })
	return err
}

// SetFaults sets the faults of the pod of the set db with that ordinal.
func (w *world) SetFaults(ordinal int, faults fault.Member) {
	w.Controllers.SetFaults(kube.PodName("db", ordinal), faults)
}

func (c client) Evict(ctx context.Context, pod *corev1.Pod) error {
	_, err := through(c, "write", func(api kube.API) (kube.Object, error) { return nil, api.Evict(ctx, pod) })
	return err
}

package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/imageref"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/garbage"
)

// Everywhere is the controllers of all of a server's namespaces, in real time, with one garbage collector for them and
// for cluster-wide objects. A pod whose image has the tag "broken" crash-loops.
// Its methods may be used from any goroutine.
type Everywhere struct {
	ctx     context.Context //nolint:containedctx // steps take no arguments
	options Options
	all     kube.Cache
	// namespaces outlast their namespaces, to delete what the watch brings late.
	namespaces map[string]*namespaceState
}

// namespaceState is one namespace, and the program of its pods.
type namespaceState struct {
	cache       kube.Cache
	controllers *Controllers
	// gone says that the namespace was deleted, and has not been seen again.
	gone bool
	// Both maps are by the name of a pod. A function in setReady is there while the pod's program runs.
	faults   map[string]NamedFaults
	setReady map[string]func(bool)
}

// NewEverywhere returns controllers that know nothing yet. They follow that version of Kubernetes, and tell fail of
// what retrying cannot fix.
func NewEverywhere(ctx context.Context, api kube.API, kubernetes string, fail func(error)) *Everywhere {
	e := &Everywhere{ctx: ctx, namespaces: map[string]*namespaceState{}, options: Options{
		Engine: engine.Real(), API: func(string) kube.API { return api }, Kubernetes: kubernetes, NoCollector: true,
		Broken: taggedBroken, Fail: fail,
	}}
	garbage.StartCollector(ctx,
		control.Env{Engine: e.options.Engine, Cache: &e.all, API: e.options.API, Everywhere: true, Fail: fail})
	return e
}

// Observe takes in a change to any object. It does not block.
func (e *Everywhere) Observe(change kube.Change) {
	e.options.Engine.Post("watch", 0, func() { e.apply(change) })
}

// ObserveList takes in that, at a revision, a kind had no objects but those present. The controllers may know of
// others from their own requests, which came and went while no watch was open. It does not block.
func (e *Everywhere) ObserveList(kind schema.GroupVersionKind, revision uint64, present sets.Set[types.UID]) {
	e.options.Engine.Post("watch", 0, func() {
		known := e.all.OfKind(kind)
		for _, s := range e.namespaces {
			known = append(known, s.cache.OfKind(kind)...)
		}
		for _, obj := range known {
			if kube.Revision(obj) <= revision && !present.Has(obj.GetUID()) {
				e.apply(kube.Change{Type: watch.Deleted, Object: obj, At: time.Now()})
			}
		}
	})
}

// Run runs the controllers until their context ends. They first take in all that has been observed.
func (e *Everywhere) Run() {
	defer e.options.Engine.Close()
	for e.ctx.Err() == nil {
		_, _ = e.options.Engine.Run(e.ctx, time.Now().Add(time.Hour), func() bool { return false }) // the only error is the context's
	}
}

// NamedFaults are what is wrong with the pods of one name.
type NamedFaults struct {
	fault.Member
	// Unready keeps a running pod from being ready.
	Unready bool
}

// ChangeFaults changes the faults of the pods with that name, present and future. It waits for Run to do so, or to end.
func (e *Everywhere) ChangeFaults(namespace, name string, change func(*NamedFaults)) {
	_ = e.options.Engine.Call("watch", func() { // once Run has ended, there is nothing to change
		s := e.stateOf(namespace)
		faults := s.faults[name]
		change(&faults)
		s.faults[name] = faults
		s.controllers.nodes.SetFaults(name, faults.Member)
		if ready := s.setReady[name]; ready != nil {
			ready(!s.faults[name].Unready)
		}
	})
}

func (e *Everywhere) apply(change kube.Change) {
	e.all.Apply(change)
	if namespace, ok := change.Object.(*corev1.Namespace); ok {
		s := e.stateOf(namespace.Name)
		s.cache.Apply(change)
		s.gone = s.cache.Get(kube.RefOf(namespace)) == nil
		return
	}
	home := change.Object.GetNamespace()
	if home == "" {
		return
	}
	s := e.stateOf(home)
	if s.gone && change.Type != watch.Deleted {
		// The object may be of a new namespace with the old name, which the watch has yet to bring.
		if namespace, err := e.options.API("namespace-controller").Get(e.ctx,
			kube.Ref{Kind: kube.NamespaceKind, Name: home}); err == nil {
			e.apply(kube.Change{Type: watch.Added, Object: namespace, At: time.Now()})
		}
	}
	s.cache.Apply(change)
}

func (e *Everywhere) stateOf(namespace string) *namespaceState {
	s := e.namespaces[namespace]
	if s == nil {
		s = &namespaceState{faults: map[string]NamedFaults{}, setReady: map[string]func(bool){}}
		options := e.options
		options.Cache, options.Namespace, options.Program = &s.cache, namespace, s
		s.controllers = start(e.ctx, options, (*corev1.Pod).GetName)
		_ = s.controllers.Publish(EndpointSlices) // there is no Service yet, so nothing can fail
		e.namespaces[namespace] = s
	}
	return s
}

// Start implements Program.
func (s *namespaceState) Start(pod *corev1.Pod, ready func(bool)) (stop func()) {
	s.setReady[pod.Name] = ready
	ready(!s.faults[pod.Name].Unready)
	return func() { delete(s.setReady, pod.Name) }
}

func taggedBroken(image string) bool { return imageref.HasVersion(image, "broken") }

// Package controllers simulates, for one namespace, the parts of Kubernetes that act on an API server: the
// StatefulSet controller, the scheduler and kubelets, storage, the garbage collector and namespace deletion.
// All of it runs as steps of an engine. docs/internals/simulator-controllers.md has the delays and the limits.
//
// This package is not stable: its Go API may change in any release.
package controllers

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/internal/balancer"
	"github.com/seatrial/seatrial/sim/internal/budget"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/deployment"
	"github.com/seatrial/seatrial/sim/internal/garbage"
	"github.com/seatrial/seatrial/sim/internal/job"
	"github.com/seatrial/seatrial/sim/internal/kubelet"
	"github.com/seatrial/seatrial/sim/internal/nodepool"
	"github.com/seatrial/seatrial/sim/internal/statefulset"
	"github.com/seatrial/seatrial/sim/internal/volumes"
)

// Options are the surroundings of the controllers.
type Options struct {
	Engine *engine.Engine
	// Cache is fed from the watch by the caller, in steps. The controllers add what they write and read live.
	Cache *kube.Cache
	// API returns the client of an actor: statefulset-controller, scheduler, kubelet,
	// volume-controller, garbage-collector, namespace-controller or node-controller.
	API       func(actor string) kube.API
	Namespace string
	// Kubernetes is the version whose behaviour to follow, such as "1.34.3".
	Kubernetes string
	// NodesOnly leaves out what kube-controller-manager does by itself, for a server that has one.
	NodesOnly bool
	// NoCollector leaves out the garbage collector, for a caller that runs one over all namespaces.
	NoCollector bool
	// Program runs in every pod. With none, a pod is ready once it has started.
	Program Program
	// Broken reports whether a pod with that image crash-loops for ever. It may be nil.
	Broken func(image string) bool
	// Unschedulable reports whether no node fits a pod with that image. It may be nil.
	Unschedulable func(image string) bool
	Surroundings  Surroundings
	// OperatorActive returns when the operator was last at work, so that pods in real time do not overtake it.
	// OperatorActive may be nil.
	OperatorActive func() time.Time
	// Fail gets an error that retrying cannot fix.
	Fail func(error)
}

// Program is what runs in a pod.
type Program interface {
	// Start is called in a step each time that a pod's containers start, and stop when they
	// end or their node is lost. ready may be called at once, or from later steps.
	Start(pod *corev1.Pod, ready func(bool)) (stop func())
}

// Controllers are the running controllers. Their methods belong to the goroutine that owns the engine.
type Controllers struct {
	sets       *statefulset.Controller
	nodes      *kubelet.Nodes
	pool       *nodepool.Pool
	publishers map[schema.GroupResource]func() error
}

// Start starts the controllers. They stop when ctx ends, or with the engine.
func Start(ctx context.Context, o Options) *Controllers { return start(ctx, o, (*corev1.Pod).GetName) }

func start(ctx context.Context, o Options, faultKey func(*corev1.Pod) string) *Controllers {
	var behaviour statefulset.Behaviour
	var storage volumes.Behaviour
	if v, err := version.ParseGeneric(o.Kubernetes); err != nil {
		o.Fail(fmt.Errorf("the simulated controllers need a version of Kubernetes, such as 1.34.3: %w", err))
	} else if !o.NodesOnly {
		behaviour, storage = statefulset.BehaviourOf(v), volumes.BehaviourOf(v)
	}
	pace := realPace
	if o.Engine.IsVirtual() {
		pace = virtualPace
	}
	pods := kubelet.Options{
		Timing: pace.pods, Run: kubelet.ReadyAtOnce, Broken: o.Broken, FaultKey: faultKey, OperatorActive: o.OperatorActive,
	}
	if o.Program != nil {
		pods.Run = o.Program.Start
	}
	if o.Broken == nil {
		pods.Broken = func(string) bool { return false }
	}

	env := control.Env{Engine: o.Engine, Cache: o.Cache, API: o.API, Namespace: o.Namespace, Fail: o.Fail}
	pods.Pool = nodepool.New(ctx, env, nodepool.Options{
		Kubernetes: o.Kubernetes, Labels: o.Surroundings.Labels, Unschedulable: o.Unschedulable,
	})
	c := &Controllers{pool: pods.Pool}
	// kube-controller-manager can make no endpoints for pods on loopback, so these run beside it too.
	c.startPublishers(ctx, env, o.Surroundings, volumes.Start(ctx, env, pace.storage, storage))
	balancer.Start(ctx, env, pace.balancer)
	if o.NodesOnly {
		c.nodes = kubelet.Start(ctx, env, pods)
		return c
	}
	job.Start(ctx, env, pace.jobBackOff)
	deployment.Start(ctx, env)
	budget.Start(ctx, env)
	if !o.NoCollector {
		garbage.StartCollector(ctx, env)
	}
	garbage.StartNamespace(ctx, env)
	c.sets, c.nodes = statefulset.Start(ctx, env, behaviour), kubelet.Start(ctx, env, pods)
	return c
}

// SetFaults sets all the faults of the pods with that name, present and future.
// A program that the faults end has been stopped when SetFaults returns.
func (c *Controllers) SetFaults(pod string, faults fault.Member) { c.nodes.SetFaults(pod, faults) }

// Pause stops or resumes the StatefulSet controller.
func (c *Controllers) Pause(paused bool) { c.sets.Pause(paused) }

// ClusterObjects returns what must exist once on each API server.
func ClusterObjects() []kube.Object { return []kube.Object{volumes.DefaultClass()} }

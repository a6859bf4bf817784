// Package controllers simulates, for one namespace, the parts of Kubernetes that act on an API server: the
// StatefulSet controller, the scheduler and kubelets, storage, the garbage collector and namespace deletion.
// All of it runs as steps of an engine. docs/simulator-controllers.md has the delays and the limits.
package controllers

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/garbage"
	"github.com/seatrial/seatrial/sim/internal/kubelet"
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
	// OperatorActive returns when the operator was last at work, so that pods in real time do not overtake it.
	// It may be nil.
	OperatorActive func() time.Time
	// Fail gets an error that retrying cannot mend.
	Fail func(error)
}

// Program is what runs in a pod.
type Program interface {
	// Start is called in a step each time that a pod's containers start, and stop when they
	// end or their node is lost. ready may be called at once, or from later steps.
	Start(pod *corev1.Pod, ready func(bool)) (stop func())
}

// PodFaults are what is wrong with a pod. The zero value is a healthy pod.
type PodFaults struct {
	// HoldPending keeps a pod that has not started Pending.
	HoldPending bool
	// HoldTerminating keeps a deleted pod, with its program running.
	HoldTerminating bool
	// CrashLoop ends the program, and crashes every restart before the program is started.
	CrashLoop bool
	// NodeLost stops the program and silences the kubelet. The node returns with its volumes.
	NodeLost bool
}

// Controllers are the running controllers. Their methods belong to the goroutine that owns the engine.
type Controllers struct {
	sets      *statefulset.Controller
	nodes     *kubelet.Nodes
	workloads *workloads
}

// Start starts the controllers. They stop when ctx ends, or with the engine.
func Start(ctx context.Context, o Options) *Controllers {
	var behaviour statefulset.Behaviour
	var storage volumes.Behaviour
	if v, err := version.ParseGeneric(o.Kubernetes); err != nil {
		o.Fail(fmt.Errorf("the simulated controllers need a version of Kubernetes, such as 1.34.3: %w", err))
	} else if !o.NodesOnly {
		behaviour, storage = statefulset.BehaviourOf(v), volumes.BehaviourOf(v)
	}
	pace := brisk
	if o.Engine.IsVirtual() {
		pace = faithful
	}
	pods := kubelet.Options{Timing: pace.pods, Run: readyAtOnce, Broken: o.Broken, OperatorActive: o.OperatorActive}
	if o.Program != nil {
		pods.Run = o.Program.Start
	}
	if o.Broken == nil {
		pods.Broken = func(string) bool { return false }
	}

	env := control.Env{Engine: o.Engine, Cache: o.Cache, API: o.API, Namespace: o.Namespace, Fail: o.Fail}
	volumes.Start(ctx, env, pace.storage, storage)
	if o.NodesOnly {
		return &Controllers{nodes: kubelet.Start(ctx, env, pods), workloads: startEndpoints(ctx, env)}
	}
	others := startWorkloads(ctx, env, pods.Broken)
	if !o.NoCollector {
		garbage.StartCollector(ctx, env)
	}
	garbage.StartNamespace(ctx, env)
	return &Controllers{sets: statefulset.Start(ctx, env, behaviour), nodes: kubelet.Start(ctx, env, pods), workloads: others}
}

// Disturb sets all the faults of the StatefulSet pods with that ordinal, present and future.
// A program that the faults end has been stopped when it returns.
func (c *Controllers) Disturb(ordinal int, faults PodFaults) {
	c.nodes.Disturb(ordinal, kubelet.Faults(faults))
}

// Pause stops or resumes the StatefulSet controller.
func (c *Controllers) Pause(paused bool) { c.sets.Pause(paused) }

// ClusterObjects returns what must exist once on each API server.
func ClusterObjects() []kube.Object { return []kube.Object{volumes.DefaultClass()} }

func readyAtOnce(_ *corev1.Pod, ready func(bool)) (stop func()) {
	ready(true)
	return func() {}
}

package endpoints

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Controller syncs the Services of one namespace.
type Controller struct {
	env        control.Env
	loop       *control.Loop
	addressing Addressing
	enabled    bool
	// belongs reports whether an object is the one that the controller keeps for a Service.
	belongs func(kube.Object, *corev1.Service) bool
}

// New returns a controller that does nothing until it is enabled. It takes its place among the
// cache's handlers now, so that a slice shows a pod before the status of a controller started later does.
func New(ctx context.Context, env control.Env, addressing Addressing) *Controller {
	c := &Controller{env: env, addressing: addressing}
	c.loop = control.NewLoop(ctx, env, "endpointslice-controller", c.sync)
	c.belongs = func(obj kube.Object, service *corev1.Service) bool {
		return kube.KindOf(obj) == sliceKind && obj.GetName() == SliceName(service)
	}
	env.Watch(c.observe)
	return c
}

// Enable brings every Service up to date, and keeps it so from now on.
func (c *Controller) Enable() error {
	c.enabled = true
	for _, service := range control.List[*corev1.Service](c.env, serviceKind) {
		// The loop tries again what fails now, such as a write that rests on a stale cache.
		if ref := kube.RefOf(service); c.loop.SyncNow(ref) != nil {
			c.loop.Add(ref)
		}
	}
	return nil
}

func (c *Controller) observe(before, after kube.Object) {
	if !c.enabled {
		return
	}
	switch obj := control.Latest(before, after).(type) {
	case *corev1.Service:
		c.loop.Add(kube.RefOf(obj))
	case *discoveryv1.EndpointSlice, *endpoints:
		c.wake(func(service *corev1.Service) bool { return c.belongs(obj, service) })
	case *corev1.Pod:
		c.wake(func(service *corev1.Service) bool { return selects(service, before) || selects(service, after) })
	}
}

func selects(service *corev1.Service, pod kube.Object) bool {
	return pod != nil && labels.SelectorFromValidatedSet(service.Spec.Selector).Matches(labels.Set(pod.GetLabels()))
}

func (c *Controller) wake(concerned func(*corev1.Service) bool) {
	for _, service := range control.List[*corev1.Service](c.env, serviceKind) {
		if concerned(service) {
			c.loop.Add(kube.RefOf(service))
		}
	}
}

func (c *Controller) sync(ref kube.Ref) error {
	service, ok := c.env.Cache.Get(ref).(*corev1.Service)
	if !ok {
		return nil
	}
	return c.loop.Do(Plan(State{
		Service:    service,
		Slice:      kube.Get[*discoveryv1.EndpointSlice](c.env.Cache, sliceKind, ref.Namespace, SliceName(service)),
		Pods:       control.List[*corev1.Pod](c.env, kube.PodKind),
		Addressing: c.addressing,
	})...)
}

package deployment

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

type controller struct {
	env               control.Env
	deployments, sets *control.Loop
}

// Start starts both controllers.
func Start(ctx context.Context, env control.Env) {
	c := &controller{env: env}
	c.deployments = control.NewLoop(ctx, env, "deployment-controller", c.syncDeployment)
	c.sets = control.NewLoop(ctx, env, "replicaset-controller", c.syncSet)
	env.Watch(c.observe)
}

func (c *controller) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *appsv1.Deployment:
		c.deployments.Add(kube.RefOf(obj))
	case *appsv1.ReplicaSet:
		c.sets.Add(kube.RefOf(obj))
		c.wake(c.deployments, deploymentKind, before, after)
	case *corev1.Pod:
		c.wake(c.sets, replicaSetKind, before, after)
		// Recreate waits for the last old pod, whose end changes nothing in its set.
		if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && owner.Kind == replicaSetKind.Kind &&
			(after == nil || kube.PodFinished(obj)) {
			c.wake(c.deployments, deploymentKind, c.env.Cache.ByUID(owner.UID))
		}
	}
}

// wake syncs the objects of a kind that control these dependents, or might adopt them.
func (c *controller) wake(loop *control.Loop, kind schema.GroupVersionKind, dependents ...kube.Object) {
	for _, dependent := range dependents {
		if dependent == nil {
			continue
		}
		switch owner := metav1.GetControllerOfNoCopy(dependent); {
		case owner == nil:
			for _, obj := range control.List[kube.Object](c.env, kind) {
				loop.Add(kube.RefOf(obj))
			}
		case owner.Kind == kind.Kind:
			loop.Add(kube.Ref{Kind: kind, Namespace: c.env.Namespace, Name: owner.Name})
		}
	}
}

func (c *controller) syncDeployment(ref kube.Ref) error {
	d, ok := c.env.Cache.Get(ref).(*appsv1.Deployment)
	if !ok {
		return nil
	}
	state := State{Deployment: d, Sets: control.List[*appsv1.ReplicaSet](c.env, replicaSetKind),
		Pods: control.List[*corev1.Pod](c.env, kube.PodKind)}
	return carryOut(c.deployments, Plan(state, time.Now()))
}

func (c *controller) syncSet(ref kube.Ref) error {
	set, ok := c.env.Cache.Get(ref).(*appsv1.ReplicaSet)
	if !ok {
		return nil
	}
	return carryOut(c.sets, PlanReplicaSet(set, control.List[*corev1.Pod](c.env, kube.PodKind), time.Now()))
}

// carryOut marks a refused create as the fault of the template's author, and not of the harness.
func carryOut(loop *control.Loop, actions []control.Action) error {
	err := loop.Do(actions...)
	if control.Refusal(err) &&
		slices.ContainsFunc(actions, func(a control.Action) bool { return a.Verb == control.Creates }) {
		return fmt.Errorf("%w: %w", control.ErrRefused, err)
	}
	return err
}

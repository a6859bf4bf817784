package budget

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

var kind = policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget")

type controller struct {
	env  control.Env
	loop *control.Loop
}

// Start starts the controller.
func Start(ctx context.Context, env control.Env) {
	c := &controller{env: env}
	c.loop = control.NewLoop(ctx, env, "disruption-controller", c.sync)
	env.Watch(c.observe)
}

func (c *controller) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *policyv1.PodDisruptionBudget:
		c.loop.Add(kube.RefOf(obj))
	case *corev1.Pod, *appsv1.StatefulSet, *appsv1.ReplicaSet, *appsv1.Deployment:
		for _, budget := range c.env.Cache.OfKind(kind) {
			c.loop.Add(kube.RefOf(budget))
		}
	}
}

func (c *controller) sync(ref kube.Ref) error {
	budget, ok := c.env.Cache.Get(ref).(*policyv1.PodDisruptionBudget)
	if !ok {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		selector = labels.Nothing()
	}
	state, counted := State{Budget: budget}, map[types.UID]bool{}
	for _, pod := range kube.List[*corev1.Pod](c.env.Cache, kube.PodKind) {
		if pod.Namespace != budget.Namespace || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		state.Pods = append(state.Pods, pod)
		if uid, size := c.workloadOf(pod); !counted[uid] {
			counted[uid] = true
			state.Scale += size
		}
	}
	return c.loop.Do(Plan(state, time.Now())...)
}

// workloadOf returns what decides the number of pods like this one, and that number.
func (c *controller) workloadOf(obj kube.Object) (types.UID, int32) {
	ref := metav1.GetControllerOfNoCopy(obj)
	if ref == nil {
		return obj.GetUID(), 0
	}
	switch owner := c.env.Cache.ByUID(ref.UID).(type) {
	case *appsv1.StatefulSet:
		return owner.UID, ptr.Deref(owner.Spec.Replicas, 1)
	case *appsv1.Deployment:
		return owner.UID, ptr.Deref(owner.Spec.Replicas, 1)
	case *appsv1.ReplicaSet:
		if above := metav1.GetControllerOfNoCopy(owner); above != nil && above.Kind == "Deployment" {
			return c.workloadOf(owner)
		}
		return owner.UID, ptr.Deref(owner.Spec.Replicas, 1)
	}
	return obj.GetUID(), 1
}

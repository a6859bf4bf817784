package budget

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const actor = "disruption-controller"

type controller struct {
	ctx    context.Context //nolint:containedctx // steps take no arguments
	env    control.Env
	loop   *control.Loop
	scales scales
	// pods are by name. owners has the UID of each object that has controlled a pod or a ReplicaSet.
	pods   map[string]*corev1.Pod
	owners sets.Set[types.UID]
}

// Start starts the controller.
func Start(ctx context.Context, env control.Env) {
	c := &controller{
		ctx: ctx, env: env, pods: map[string]*corev1.Pod{}, owners: sets.New[types.UID](),
		scales: scales{cache: env.Cache, api: env.API(actor), paths: map[schema.GroupVersionKind][]string{}},
	}
	c.loop = control.NewLoop(ctx, env, actor, c.sync)
	env.Watch(c.observe)
}

func (c *controller) observe(before, after kube.Object) {
	obj := control.Latest(before, after)
	pod, isPod := obj.(*corev1.Pod)
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && (isPod || kube.KindOf(obj).Kind == "ReplicaSet") {
		c.owners.Insert(owner.UID)
	}
	comesOrGoes := before == nil || after == nil
	switch {
	case kube.KindOf(obj) == kube.BudgetKind:
		c.loop.Add(kube.RefOf(obj))
		return
	case isPod:
		if c.pods[pod.Name] = pod; after == nil {
			delete(c.pods, pod.Name)
		}
		if was, _ := before.(*corev1.Pod); !comesOrGoes && countsAlike(was, pod) {
			return
		}
	case !c.owners.Has(obj.GetUID()) || !comesOrGoes && before.GetGeneration() == after.GetGeneration():
		return
	}
	for _, budget := range c.env.Cache.OfKind(kube.BudgetKind) {
		c.loop.Add(kube.RefOf(budget))
	}
}

// countsAlike reports whether two states of a pod are the same to every budget.
func countsAlike(a, b *corev1.Pod) bool {
	return kube.PodReady(a) == kube.PodReady(b) && kube.Terminating(a) == kube.Terminating(b) &&
		maps.Equal(a.Labels, b.Labels) && slices.EqualFunc(a.OwnerReferences, b.OwnerReferences,
		func(x, y metav1.OwnerReference) bool { return x.UID == y.UID })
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
	state := State{Budget: budget}
	for _, pod := range c.pods {
		if selector.Matches(labels.Set(pod.Labels)) {
			state.Pods = append(state.Pods, pod)
		}
	}
	if needsScale(&budget.Spec) {
		if state.Scale, err = c.scales.sum(c.ctx, state.Pods); err != nil {
			// The message names a pod, and the same seed must give the same one.
			slices.SortFunc(state.Pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
			state.Scale, err = c.scales.sum(c.ctx, state.Pods)
		}
		if unknown, ok := errors.AsType[unknownScale](err); ok {
			state.Failure = string(unknown)
		} else if err != nil {
			return err
		}
	}
	return c.loop.Do(Plan(state, time.Now())...)
}

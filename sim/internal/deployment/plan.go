// Package deployment is the controllers of Deployments and of their ReplicaSets. A change of size in the middle
// of a rollout goes to the newest set, where Kubernetes spreads it over all of them.
package deployment

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

var (
	deploymentKind = appsv1.SchemeGroupVersion.WithKind("Deployment")
	replicaSetKind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
)

// State is all that one sync of a Deployment looks at. Sets and Pods are all of the namespace's.
type State struct {
	Deployment *appsv1.Deployment
	Sets       []*appsv1.ReplicaSet
	Pods       []*corev1.Pod
}

// rollout is a Deployment with its sets sorted out.
type rollout struct {
	State
	wanted int32
	// own lists the Deployment's sets by revision. current has its template, or is nil; old are the others.
	own, old []*appsv1.ReplicaSet
	current  *appsv1.ReplicaSet
}

// Plan returns the writes that one sync of a Deployment would make. Each leads to another sync.
func Plan(s State, now time.Time) []control.Action {
	d := s.Deployment
	own, actions := claim(d, d.Spec.Selector, s.Sets)
	if len(actions) > 0 {
		return actions
	}
	slices.SortStableFunc(own, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(revisionOf(a), revisionOf(b)) })
	r := rollout{State: s, wanted: ptr.Deref(d.Spec.Replicas, 1), own: own}
	for _, set := range own {
		if r.current == nil && sameTemplate(set, d) {
			r.current = set
		} else {
			r.old = append(r.old, set)
		}
	}
	if !kube.Terminating(d) {
		for _, next := range []func() []control.Action{r.revise, r.scale, r.prune} {
			if actions := next(); len(actions) > 0 {
				return actions
			}
		}
	}
	return r.report(now)
}

func (r rollout) scale() []control.Action {
	switch spec := &r.Deployment.Spec; {
	case spec.Paused:
		return r.scalePaused()
	case spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		return r.recreate()
	}
	return r.roll()
}

// scalePaused follows the size, unless a rollout was paused half way.
func (r rollout) scalePaused() []control.Action {
	active := slices.DeleteFunc(slices.Clone(r.own), func(set *appsv1.ReplicaSet) bool { return size(set) == 0 })
	switch {
	case len(active) == 1:
		return resize(active[0], r.wanted)
	case len(active) == 0 && len(r.own) > 0:
		return resize(r.own[len(r.own)-1], r.wanted)
	}
	return nil
}

func (r rollout) recreate() []control.Action {
	var actions []control.Action
	lingering := false
	for _, set := range r.old {
		actions = append(actions, resize(set, 0)...)
		lingering = lingering || set.Status.ObservedGeneration < set.Generation ||
			slices.ContainsFunc(r.Pods, func(pod *corev1.Pod) bool {
				return metav1.IsControlledBy(pod, set) && !kube.PodFinished(pod)
			})
	}
	if len(actions) > 0 || lingering {
		return actions
	}
	return resize(r.current, r.wanted)
}

func (r rollout) roll() []control.Action {
	surge, unavailable := r.limits()
	var total, crowd, available int32
	for _, set := range r.own {
		total += size(set)
		crowd += max(size(set), set.Status.Replicas)
		available += availableIn(set)
	}
	if actions := resize(r.current, min(r.wanted, size(r.current)+max(0, r.wanted+surge-crowd))); len(actions) > 0 {
		return actions
	}
	// Old pods that are down go first, but only as many as new ones that work can make up for.
	floor := r.wanted - unavailable
	room, spare := total-floor-(size(r.current)-availableIn(r.current)), available-floor
	for _, set := range r.old {
		if down := min(room, size(set)-availableIn(set)); down > 0 {
			return resize(set, size(set)-down)
		}
	}
	for _, set := range r.old {
		if n := min(spare, size(set)); n > 0 {
			return resize(set, size(set)-n)
		}
	}
	return nil
}

// limits returns how many pods there may be above the wanted number, and how many of that number may be down.
func (r rollout) limits() (surge, unavailable int32) {
	rolling := r.Deployment.Spec.Strategy.RollingUpdate
	if rolling == nil {
		return 0, 0
	}
	// What is no number and no percentage counts as 0.
	above, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, int(r.wanted), true)
	down, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(r.wanted), false)
	if above == 0 && down == 0 {
		down = 1
	}
	return int32(above), min(int32(down), r.wanted)
}

// availableIn does not count pods that the set has been told to delete.
func availableIn(set *appsv1.ReplicaSet) int32 { return min(set.Status.AvailableReplicas, size(set)) }

func resize(set *appsv1.ReplicaSet, replicas int32) []control.Action {
	if size(set) == replicas {
		return nil
	}
	set = set.DeepCopy()
	set.Spec.Replicas = &replicas
	return []control.Action{control.Update(set, "")}
}

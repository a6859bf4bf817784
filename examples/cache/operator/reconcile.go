package operator

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// No event tells of a change inside a member, so the operator always looks again.
const (
	afterStep    = 100 * time.Millisecond
	whileWaiting = 5 * time.Second
	atRest       = 30 * time.Second
)

type reconciler struct {
	// client reads from the API server. A cache that lags could show a pod as ready that has just been deleted.
	client client.Client
	dial   Dialer
	decide Decisions
}

func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	c := &Cache{}
	if err := r.client.Get(ctx, request.NamespacedName, c); err != nil || c.DeletionTimestamp != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err) // The garbage collector does the rest.
	}
	set, err := r.keepChildren(ctx, c)
	if err != nil {
		return reconcile.Result{}, err
	}
	s, err := r.observe(ctx, c, set)
	if err != nil {
		return reconcile.Result{}, err
	}
	actions := r.decide.Plan(s)
	for _, action := range actions {
		if err := r.perform(ctx, action, s, set); err != nil {
			return reconcile.Result{}, fmt.Errorf("%s: %w", action.Verb, err)
		}
	}
	status := Status{ObservedGeneration: c.Generation, Ready: s.Wanted == 0 && len(s.Members) == 0}
	if primary := r.decide.Primary(s); primary != nil {
		status.Primary = primary.Pod.Name
		status.Ready = len(actions) == 0 && s.isWhole(primary) && set.Status.ObservedGeneration == set.Generation
	}
	if status != c.Status {
		c.Status = status
		err = r.client.Status().Update(ctx, c)
	}
	switch {
	case err != nil:
		return reconcile.Result{}, err
	case status.Ready:
		return reconcile.Result{RequeueAfter: atRest}, nil
	case len(actions) > 0:
		return reconcile.Result{RequeueAfter: afterStep}, nil
	}
	return reconcile.Result{RequeueAfter: whileWaiting}, nil
}

// keepChildren makes the changes that put no data at risk: a larger size, and a template that no pod has yet.
func (r reconciler) keepChildren(ctx context.Context, c *Cache) (*appsv1.StatefulSet, error) {
	set := &appsv1.StatefulSet{}
	if err := getOrCreate(ctx, r.client, c, &corev1.Service{}, c.service()); err != nil {
		return nil, err
	}
	if err := getOrCreate(ctx, r.client, c, set, c.statefulSet()); err != nil {
		return nil, err
	}
	server := &set.Spec.Template.Spec.Containers[0]
	if server.Image == c.Spec.Image && *set.Spec.Replicas >= c.Spec.Members {
		return set, nil
	}
	server.Image, *set.Spec.Replicas = c.Spec.Image, max(*set.Spec.Replicas, c.Spec.Members)
	return set, r.client.Update(ctx, set)
}

func getOrCreate[T any, P interface {
	*T
	client.Object
}](ctx context.Context, api client.Client, owner *Cache, child, fresh P) error {
	err := api.Get(ctx, client.ObjectKeyFromObject(fresh), child)
	if apierrors.IsNotFound(err) {
		*child = *fresh
		return api.Create(ctx, child)
	}
	if err == nil && !metav1.IsControlledBy(child, owner) {
		return fmt.Errorf("%T %s does not belong to this Cache", child, child.GetName())
	}
	return err
}

func (r reconciler) observe(ctx context.Context, c *Cache, set *appsv1.StatefulSet) (State, error) {
	s, pods := State{Wanted: int(c.Spec.Members), Replicas: int(*set.Spec.Replicas)}, &corev1.PodList{}
	if err := r.client.List(ctx, pods, client.InNamespace(c.Namespace), client.MatchingLabels(c.podLabels())); err != nil {
		return s, err
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		ordinal, err := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel])
		if err != nil {
			return s, fmt.Errorf("the ordinal of pod %s: %w", pod.Name, err)
		}
		m := &Member{
			Pod: pod, Ordinal: ordinal, Address: pod.Status.PodIP,
			Terminating: pod.DeletionTimestamp != nil, Labelled: pod.Labels[primaryLabel] != "",
			// A StatefulSet controller that has not seen the new template would bring back the old one.
			Outdated: pod.Spec.Containers[0].Image != c.Spec.Image && set.Status.ObservedGeneration == set.Generation,
			Ready: slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			}),
		}
		if s.Members = append(s.Members, m); m.Address == "" {
			continue
		}
		if err := r.dial.ask(ctx, m); err != nil {
			log.FromContext(ctx).Info("a member does not answer", "pod", pod.Name, "error", err)
		}
	}
	slices.SortFunc(s.Members, func(a, b *Member) int { return a.Ordinal - b.Ordinal })
	return s, nil
}

func (r reconciler) perform(ctx context.Context, a Action, s State, set *appsv1.StatefulSet) (err error) {
	switch m := a.Member; a.Verb {
	case Label:
		m.Pod.Labels[primaryLabel] = "true"
		err = r.client.Update(ctx, m.Pod)
	case Unlabel:
		delete(m.Pod.Labels, primaryLabel)
		err = r.client.Update(ctx, m.Pod)
	case Detach:
		_, err = r.dial.do(ctx, m, "REPLICAOF", "NO", "ONE")
	case Follow:
		_, err = r.dial.do(ctx, m, "REPLICAOF", a.To.Address, port)
	case Failover:
		_, err = r.dial.do(ctx, m, "FAILOVER", "TO", a.To.Address, port, "TIMEOUT", callTimeout.Milliseconds())
	case Replace:
		err = r.client.Delete(ctx, m.Pod, client.Preconditions{UID: &m.Pod.UID})
	case Shrink:
		*set.Spec.Replicas = int32(s.Wanted)
		err = r.client.Update(ctx, set)
	}
	return err
}

package main

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

type reconciler struct {
	client kubernetes.Interface
	queues dynamic.NamespaceableResourceInterface
	cached informers.SharedInformerFactory
	ready  readinessFunc
}

func (r reconciler) reconcile(ctx context.Context, name cache.ObjectName) error {
	// A live read: a size from a cache that lags could scale away a broker that is wanted.
	ns := name.Namespace
	object, err := r.queues.Namespace(ns).Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	q := &queue{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, q); err != nil {
		return err
	}
	if q.DeletionTimestamp != nil {
		return nil // The garbage collector does the rest.
	}

	core, apps := r.cached.Core().V1(), r.cached.Apps().V1()
	if _, err := keep(ctx, q, &corev1.Service{}, core.Services().Lister().Services(ns).Get, r.client.CoreV1().Services(ns),
		q.shapeService); err != nil {
		return err
	}
	if _, err := keep(ctx, q, &corev1.ConfigMap{}, core.ConfigMaps().Lister().ConfigMaps(ns).Get,
		r.client.CoreV1().ConfigMaps(ns), q.shapeConfig); err != nil {
		return err
	}
	if err := r.sweep(ctx, q); err != nil {
		return err
	}
	set, err := keep(ctx, q, &appsv1.StatefulSet{}, apps.StatefulSets().Lister().StatefulSets(ns).Get,
		r.client.AppsV1().StatefulSets(ns), q.shapeSet)
	if err != nil {
		return err
	}

	status, reason := r.ready(set)
	if !meta.SetStatusCondition(&q.Status.Conditions,
		metav1.Condition{Type: "Ready", Status: status, Reason: reason, ObservedGeneration: q.Generation}) {
		return nil
	}
	q.Status.Brokers = *set.Spec.Replicas
	if object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(q); err != nil {
		return err
	}
	_, err = r.queues.Namespace(ns).UpdateStatus(ctx, object, metav1.UpdateOptions{})
	return err
}

// sweep deletes the claims of brokers that were scaled away while the set was missing: no retention policy covers
// those.
func (r reconciler) sweep(ctx context.Context, q *queue) error {
	if q.Status.Brokers <= q.Spec.Brokers {
		return nil
	}
	if _, err := r.client.AppsV1().StatefulSets(q.Namespace).Get(ctx, q.Name,
		metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	for i := q.Spec.Brokers; i < q.Status.Brokers; i++ {
		err := r.client.CoreV1().PersistentVolumeClaims(q.Namespace).Delete(ctx, fmt.Sprintf("data-%s-%d", q.Name, i),
			metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

type child[T any] interface {
	metav1.Object
	DeepCopy() T
}

type writer[T any] interface {
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
}

// keep creates a child from blank, or brings it into shape. It writes only when something differs.
func keep[T child[T]](ctx context.Context, q *queue, blank T, get func(string) (T, error), api writer[T],
	shape func(T)) (T, error) {
	have, err := get(q.Name)
	switch {
	case apierrors.IsNotFound(err):
		blank.SetName(q.Name)
		blank.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(q, groupVersion.WithKind("Queue"))})
		shape(blank)
		return api.Create(ctx, blank, metav1.CreateOptions{})
	case err != nil:
		return have, err
	case !metav1.IsControlledBy(have, q):
		return have, fmt.Errorf("%T %s does not belong to this Queue", have, q.Name)
	}
	want := have.DeepCopy()
	shape(want)
	if equality.Semantic.DeepEqual(have, want) {
		return have, nil
	}
	return api.Update(ctx, want, metav1.UpdateOptions{})
}

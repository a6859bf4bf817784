package main

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type readinessFunc func(*appsv1.StatefulSet) (status metav1.ConditionStatus, reason string)

// run is the whole operator. It keeps nothing between calls, and logs to the context's logger.
func run(ctx context.Context, config *rest.Config, namespace string, ready readinessFunc) error {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	custom, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	queues := groupVersion.WithResource("queues")
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithNamespace(namespace))
	watched := []cache.SharedIndexInformer{
		dynamicinformer.NewFilteredDynamicInformer(custom, queues, namespace, 0, nil, nil).Informer(),
		factory.Apps().V1().StatefulSets().Informer(),
		factory.Core().V1().Services().Informer(),
		factory.Core().V1().ConfigMaps().Informer(),
	}
	r := reconciler{client: client, queues: custom.Resource(queues), cached: factory, ready: ready}

	work := workqueue.NewTypedRateLimitingQueue(
		workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](10*time.Millisecond, 5*time.Second))
	defer work.ShutDown()
	context.AfterFunc(ctx, work.ShutDown)
	// Each child is named as its Queue.
	enqueue := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			work.Add(name)
		}
	}
	handler := cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) },
		DeleteFunc: enqueue}
	for _, informer := range watched {
		if _, err := informer.AddEventHandler(handler); err != nil {
			return err
		}
		go informer.RunWithContext(ctx)
	}
	for _, informer := range watched {
		if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
			return nil
		}
	}

	for {
		name, stopped := work.Get()
		if stopped {
			return nil
		}
		if err := r.reconcile(ctx, name); err != nil {
			klog.FromContext(ctx).Error(err, "will try again", "queue", name)
			work.AddRateLimited(name)
		} else {
			work.Forget(name)
		}
		work.Done(name)
	}
}

// Package operator runs Valkey with one primary and no volumes, so the data lasts only as long as some member has it.
// It asks the members for their roles in each pass, plans one step, and takes it.
package operator

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	clientconfig "sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Options are the operator's surroundings.
type Options struct {
	Config *rest.Config
	// Namespace is the one to watch; empty means all.
	Namespace string
	Logger    logr.Logger
	// Dial is nil for the network.
	Dial   Dialer
	Decide Decisions
}

// Main runs the operator as a process, until a signal ends it.
func Main(namespace string, decide Decisions) {
	log.SetLogger(klog.Background())
	o := Options{Config: clientconfig.GetConfigOrDie(), Namespace: namespace, Logger: log.Log, Decide: decide}
	if err := Run(signals.SetupSignalHandler(), o); err != nil {
		log.Log.Error(err, "the operator has stopped")
		os.Exit(1)
	}
}

// Run operates until the context ends. It elects no leader, so run one copy.
func Run(ctx context.Context, o Options) error {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(groupVersion, &Cache{}, &CacheList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	if err := errors.Join(corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme)); err != nil {
		return err
	}
	options := manager.Options{Scheme: scheme, Logger: o.Logger, Metrics: server.Options{BindAddress: "0"}}
	options.Client.Cache = &client.CacheOptions{
		DisableFor: []client.Object{&Cache{}, &appsv1.StatefulSet{}, &corev1.Pod{}},
	}
	if o.Namespace != "" {
		options.Cache.DefaultNamespaces = map[string]cache.Config{o.Namespace: {}}
	}
	mgr, err := manager.New(o.Config, options)
	if err != nil {
		return err
	}
	err = builder.ControllerManagedBy(mgr).
		For(&Cache{}).Owns(&appsv1.StatefulSet{}).Owns(&corev1.Service{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(cacheOf)).
		WithOptions(controller.Options{
			// A failover must not wait for a back-off of minutes.
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](
				10*time.Millisecond, whileWaiting),
			// Tests call Run more than once in a process.
			SkipNameValidation: new(true),
		}).
		Complete(reconciler{client: mgr.GetClient(), dial: o.Dial, decide: o.Decide})
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func cacheOf(_ context.Context, pod client.Object) []reconcile.Request {
	name := pod.GetLabels()[cacheLabel]
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: pod.GetNamespace(), Name: name}}}
}

// Package operator keeps a Store's members as bare Pods, each on a claim of its own. It reads them in each pass, and
// takes one step.
package operator

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// Options are the operator's surroundings.
type Options struct {
	Config *rest.Config
	// Namespace is the one to watch; empty means all.
	Namespace string
	Logger    logr.Logger
	// Transport reaches the members; nil is Go's default.
	Transport http.RoundTripper
	Decide    Decisions
}

// Main runs the operator as a process, until a signal ends it.
func Main(namespace string, decide Decisions) {
	logger := klog.Background()
	ctrl.SetLogger(logger)
	options := Options{Config: ctrl.GetConfigOrDie(), Namespace: namespace, Logger: logger, Decide: decide}
	if err := Run(ctrl.SetupSignalHandler(), options); err != nil {
		logger.Error(err, "the operator has stopped")
		os.Exit(1)
	}
}

// Run operates until the context ends. It elects no leader, so run one copy.
func Run(ctx context.Context, o Options) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), policyv1.AddToScheme(scheme)); err != nil {
		return err
	}
	scheme.AddKnownTypes(groupVersion, &Store{}, &StoreList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	manager, err := ctrl.NewManager(o.Config, ctrl.Options{
		Scheme: scheme, Logger: o.Logger, Metrics: server.Options{BindAddress: "0"},
		Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{o.Namespace: {}}},
	})
	if err != nil {
		return err
	}
	live, err := client.New(o.Config, client.Options{
		Scheme: scheme, Mapper: manager.GetRESTMapper(), HTTPClient: manager.GetHTTPClient(),
	})
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(manager).
		For(&Store{}).Owns(&corev1.Pod{}).Owns(&corev1.PersistentVolumeClaim{}).Owns(&corev1.Service{}).
		WithOptions(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](10*time.Millisecond, whileChanging),
			// Tests call Run more than once in a process.
			SkipNameValidation: new(true),
		}).
		Complete(reconciler{
			client: live, members: &http.Client{Transport: o.Transport, Timeout: time.Second}, decide: o.Decide,
		})
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}

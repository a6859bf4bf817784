package sim

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
	"github.com/seatrial/seatrial/sim/controllers"
)

// keptErrors bounds what Stop reports, since one cause may fail many objects.
const keptErrors = 10

// Cluster is the simulated controllers of one API server. It may be used from any goroutine.
type Cluster struct {
	controllers *controllers.Everywhere
	stop        func()
	stopped     chan struct{}

	mu   sync.Mutex
	errs []error
}

// Attach starts the controllers, which take up the objects that exist already, and follow the server's version
// of Kubernetes. They run until ctx ends or [Cluster.Stop] is called. config needs an administrator's rights.
//
// Attach refuses a server on which real controllers or kubelets hold a Lease. Attach to a server only once at a time.
func Attach(ctx context.Context, config *rest.Config) (*Cluster, error) {
	if config == nil {
		return nil, errors.New("sim.Attach needs the *rest.Config of a running API server, and got nil")
	}
	ctx, stop := context.WithCancel(ctx)
	c := &Cluster{stop: stop, stopped: make(chan struct{})}
	if err := c.start(ctx, config); err != nil {
		stop()
		return nil, fmt.Errorf("attaching simulated controllers to %s: %w", config.Host, err)
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, config *rest.Config) error {
	api, err := live.NewAPI(config)
	if err != nil {
		return err
	}
	if err := refuseRealCluster(ctx, api); err != nil {
		return err
	}
	version, err := versionOf(ctx, config)
	if err != nil {
		return err
	}
	// client-go would log a request that Stop cuts short.
	c.controllers = controllers.NewEverywhere(logr.NewContext(ctx, logr.Discard()), api, version, func(err error) {
		logr.FromContextOrDiscard(ctx).Error(err, "A simulated controller gave up")
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.errs) < keptErrors {
			c.errs = append(c.errs, err)
		}
	})
	watches, err := live.WatchAll(ctx, config, c.controllers)
	if err != nil {
		return err
	}
	go func() {
		defer close(c.stopped)
		c.controllers.Run()
		watches.Wait()
	}()
	return nil
}

// Stop stops the controllers, and leaves all objects as they are. Call it before the API server is stopped,
// which would wait for their watches. The error tells of requests that a controller had to give up.
func (c *Cluster) Stop() error {
	c.stop()
	<-c.stopped
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(c.errs...)
}

// refuseRealCluster keeps the controllers out of a real cluster, where they would bind pods to nodes that do not exist.
func refuseRealCluster(ctx context.Context, api kube.API) error {
	leases, err := api.List(ctx, coordinationv1.SchemeGroupVersion.WithKind("Lease"), metav1.NamespaceAll)
	for _, lease := range leases {
		namespace, name := lease.GetNamespace(), lease.GetName()
		if namespace == corev1.NamespaceNodeLease ||
			namespace == metav1.NamespaceSystem && (name == "kube-controller-manager" || name == "kube-scheduler") {
			return fmt.Errorf("the Lease %s/%s shows that this is a real cluster, with controllers of its own", namespace, name)
		}
	}
	return err
}

func versionOf(ctx context.Context, config *rest.Config) (string, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	info, err := client.ServerVersionWithContext(ctx)
	if err != nil {
		return "", err
	}
	// A server that was built from modules has no proper GitVersion, but knows its minor.
	if v, err := version.ParseGeneric(info.GitVersion); err == nil && v.Major() > 0 {
		return v.String(), nil
	}
	return info.Major + "." + strings.TrimSuffix(info.Minor, "+"), nil
}

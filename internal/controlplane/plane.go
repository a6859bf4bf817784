// Package controlplane finds etcd and kube-apiserver, and runs them through envtest, with kube-controller-manager if
// asked.
//
//	found, err := binaries.Find(ctx, binaries.Options{})
//	plane, err := controlplane.Start(ctx, controlplane.Options{Binaries: found.Dir})
//
// The package uses envtest's Etcd and APIServer but not its Environment, which is the
// part that reads kubeconfigs and USE_EXISTING_CLUSTER.
package controlplane

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

// startTimeout is generous because a loaded machine is no reason to fail; a process that exits is noticed at once.
const startTimeout = 3 * time.Minute

var errStopped = errors.New("the control plane has been stopped")

// Options say which control plane to start.
type Options struct {
	// Binaries is the folder that holds etcd and kube-apiserver.
	Binaries string
	// WatchCache turns on kube-apiserver's watch cache, as in production. A
	// watch then cannot resume across RestartAPI, and may lose changes.
	WatchCache bool
	// Controllers are those that StartControllers runs. With none, it runs those that a run can use.
	Controllers []string
}

// Plane is a running control plane. Its methods may be called from any goroutine.
type Plane struct {
	folder, version string
	config          *rest.Config
	kubeconfig      []byte
	controllers     []string
	// managerCtx ends, with the cause, when kube-controller-manager does so unasked.
	managerCtx    context.Context //nolint:containedctx // it is a signal, and bounds no call
	cancelManager context.CancelCauseFunc

	mu           sync.Mutex
	stopped      bool
	scratch      *scratch
	ports        []*port
	etcd, server *process
	apiServer    *envtest.APIServer
	manager      *manager
	paused       bool
}

// Start returns once the API server is ready. ctx bounds only the start: the
// plane runs until Stop, or until this process ends in any way.
func Start(ctx context.Context, options Options) (*Plane, error) {
	folder, err := filepath.Abs(options.Binaries)
	if err != nil {
		return nil, err
	}
	p := &Plane{folder: folder, controllers: options.Controllers}
	if p.controllers == nil {
		p.controllers = realControllers
	}
	p.managerCtx, p.cancelManager = context.WithCancelCause(context.Background())
	if p.version, err = binaries.Inspect(ctx, folder); err != nil {
		return nil, err
	}
	if p.scratch, err = newScratch(); err != nil {
		return nil, err
	}
	if err := p.start(ctx, folder, options); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

func (p *Plane) start(ctx context.Context, folder string, options Options) (err error) {
	dir := p.scratch.dir
	for range 2 {
		reserved, err := reservePort()
		if err != nil {
			return err
		}
		p.ports = append(p.ports, reserved)
	}
	if p.etcd, err = newProcess(filepath.Join(folder, binaries.Etcd), dir); err != nil {
		return err
	}
	if p.server, err = newProcess(filepath.Join(folder, binaries.APIServer), dir); err != nil {
		return err
	}

	etcd := newEtcd(p.etcd.launcher, dir, p.ports[0])
	if err := p.etcd.start(ctx, etcd, &etcd.Out, &etcd.Err); err != nil {
		return err
	}
	p.apiServer = newAPIServer(p.server.launcher, dir, p.ports[1], options)
	if err := p.server.start(ctx, p.apiServer, &p.apiServer.Out, &p.apiServer.Err); err != nil {
		return err
	}
	plane := envtest.ControlPlane{APIServer: p.apiServer}
	admin, err := plane.AddUser(envtest.User{Name: "seatrial", Groups: []string{"system:masters"}}, &rest.Config{QPS: -1})
	if err != nil {
		return err
	}
	p.config = admin.Config()
	if p.kubeconfig, err = admin.KubeConfig(); err != nil {
		return err
	}
	return p.awaitReady(ctx)
}

// Config returns an administrator's access, which stays valid across RestartAPI.
func (p *Plane) Config() *rest.Config { return rest.CopyConfig(p.config) }

// Kubeconfig is Config as a file has it.
func (p *Plane) Kubeconfig() []byte { return p.kubeconfig }

// Version is kube-apiserver's version, such as "1.34.3".
func (p *Plane) Version() string { return p.version }

// RestartAPI kills kube-apiserver, starts it on the same address, and returns
// once it is ready. After an error it may be down, until the next RestartAPI.
// kube-controller-manager starts again too, as one does that has lost its lease.
func (p *Plane) RestartAPI(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return errStopped
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	p.killManager()
	p.server.kill()
	if err := p.server.start(ctx, p.apiServer, &p.apiServer.Out, &p.apiServer.Err); err != nil {
		return err
	}
	if err := p.awaitReady(ctx); err != nil || p.manager == nil {
		return err
	}
	return p.startManager(ctx, p.manager.workers)
}

// Stop kills the processes, since nothing that they hold is kept, and removes their files.
func (p *Plane) Stop() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return nil
	}
	p.stopped = true
	p.killManager()
	for _, running := range []*process{p.server, p.etcd} {
		if running != nil {
			running.kill()
		}
	}
	for _, reserved := range p.ports {
		reserved.release()
	}
	return p.scratch.remove()
}

// awaitReady goes further than envtest, which stops at /healthz.
func (p *Plane) awaitReady(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(p.config)
	if err != nil {
		return err
	}
	var last error
	err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, startTimeout, true,
		func(ctx context.Context) (bool, error) {
			for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
				if last = client.RESTClient().Get().AbsPath(path).MaxRetries(0).Do(ctx).Error(); last != nil {
					return false, nil
				}
			}
			return true, nil
		})
	if err != nil {
		return p.server.failure(ctx, last)
	}
	return nil
}

package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/internal/child"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

// realControllers are those that need no Node or PersistentVolume.
// The pod collector, for one, would delete every pod for lack of its node.
var realControllers = []string{
	"statefulset-controller", "deployment-controller", "replicaset-controller", "job-controller", "disruption-controller",
	"garbage-collector-controller", "namespace-controller", "persistentvolumeclaim-protection-controller",
}

// manager is one start of kube-controller-manager.
type manager struct {
	*child.Process
	workers  int
	log      child.Tail
	stopping atomic.Bool
}

// StartControllers starts kube-controller-manager, and returns once it works. Its garbage collector is slow
// to notice a kind, so CRDs go first. The collector and the StatefulSet controller get that many workers each.
func (p *Plane) StartControllers(ctx context.Context, workers int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return errStopped
	}
	return p.startManager(ctx, workers)
}

// PauseControllers freezes kube-controller-manager, or lets it go on with what it has missed.
func (p *Plane) PauseControllers(paused bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.manager == nil || p.manager.stopping.Load() {
		return errors.New(binaries.ControllerManager + " is not running")
	}
	if err := context.Cause(p.managerCtx); err != nil {
		return err
	}
	p.paused = paused
	return p.applyPause()
}

// OnControllersExit calls fail, on a goroutine of its own, if kube-controller-manager has ended by itself or does so
// before stop.
func (p *Plane) OnControllersExit(fail func(error)) (stop func() bool) {
	return context.AfterFunc(p.managerCtx, func() { fail(context.Cause(p.managerCtx)) })
}

func (p *Plane) applyPause() error {
	if p.paused {
		return syscall.Kill(p.manager.PID(), syscall.SIGSTOP)
	}
	return syscall.Kill(p.manager.PID(), syscall.SIGCONT)
}

func (p *Plane) startManager(ctx context.Context, workers int) (err error) {
	p.killManager()
	kubeconfig := filepath.Join(p.scratch.dir, "kubeconfig")
	if err := os.WriteFile(kubeconfig, p.kubeconfig, 0o600); err != nil {
		return err
	}
	cmd := exec.Command(filepath.Join(p.folder, binaries.ControllerManager),
		"--kubeconfig="+kubeconfig,
		"--controllers="+strings.Join(p.controllers, ","),
		"--secure-port=0", // it would listen on every interface
		"--leader-elect=false",
		// Runs side by side must not throttle each other.
		"--kube-api-qps=10000", "--kube-api-burst=10000",
		"--concurrent-statefulset-syncs="+strconv.Itoa(workers),
		"--concurrent-gc-syncs="+strconv.Itoa(workers),
	)
	m := &manager{workers: workers}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.scratch.dir, []string{lazyCollection}, &m.log, &m.log
	if m.Process, err = child.Start(cmd); err != nil {
		return err
	}
	p.manager = m
	go func() {
		if err := m.Wait(); !m.stopping.Load() {
			p.cancelManager(fmt.Errorf("%s ended (%w); its log ends:%s", binaries.ControllerManager,
				cmp.Or(err, errors.New("exit status 0")), &m.log))
		}
	}()
	if err := p.awaitManager(ctx); err != nil {
		p.killManager()
		return err
	}
	return p.applyPause()
}

func (p *Plane) killManager() {
	if p.manager != nil {
		p.manager.stopping.Store(true)
		p.manager.Kill()
	}
}

// awaitManager gives the garbage collector something to take. It starts only when all of the manager's caches are full.
func (p *Plane) awaitManager(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(p.config)
	if err != nil {
		return err
	}
	id, configMaps := uuid.NewUUID(), client.CoreV1().ConfigMaps(metav1.NamespaceDefault)
	orphan := &corev1.ConfigMap{}
	orphan.Name = string(id)
	orphan.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Secret", Name: "absent", UID: id}}
	if _, err := configMaps.Create(ctx, orphan, metav1.CreateOptions{}); err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 25*time.Millisecond, startTimeout, false,
		func(ctx context.Context) (bool, error) {
			_, err := configMaps.Get(ctx, orphan.Name, metav1.GetOptions{})
			return apierrors.IsNotFound(err), context.Cause(p.managerCtx)
		})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("%s collected no garbage in %s; its log ends:%s", binaries.ControllerManager,
			startTimeout, &p.manager.log)
	}
	return err
}

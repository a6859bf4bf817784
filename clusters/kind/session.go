package kind

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/kind/internal/await"
	"github.com/seatrial/seatrial/clusters/kind/internal/chaosmesh"
	membernode "github.com/seatrial/seatrial/fakes/member/node"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// placed are the capabilities for which a run's pods wait until it has chosen their nodes.
var placed = []fault.Capability{fault.LoseNodes, fault.RefuseVersion, fault.HoldPods}

type session struct {
	host
	*noticer
	run     clusters.Run
	folder  membernode.Folder
	journal journal
	// stop ends the watch and the goroutines that follow it.
	stop   func()
	paused bool
	// cordoned has the nodes that the run has cordoned at some time.
	cordoned map[string]bool

	view view
	news chan struct{}

	// mu is held while faults are brought in line with the pods, which can be slow.
	mu     sync.Mutex
	faults *podFaults
	orders membernode.Orders
	// placement is nil if the scheduler is left to itself.
	placement *placement
}

func (c *cluster) Open(ctx context.Context, run clusters.Run) (clusters.Session, error) {
	namespace := clusters.NamespacePrefix + rand.String(8)
	folder := membernode.Folder(filepath.Join(c.home.shared(), namespace))
	s := &session{
		host: host{c, namespace}, run: run, folder: folder, journal: journal{folder: folder, run: run},
		news: make(chan struct{}, 1), cordoned: map[string]bool{},
	}
	s.noticer = &noticer{run: run, wake: s.wake, latest: map[string]*corev1.Pod{}}
	s.view.noticer, s.faults = s.noticer, newPodFaults(c, &s.view)
	if slices.ContainsFunc(run.Needs, func(need fault.Capability) bool { return slices.Contains(placed, need) }) {
		s.placement = &placement{cluster: c, namespace: namespace, nodes: map[string]string{}}
	}
	if err := folder.Make(); err != nil {
		return nil, err
	}
	life, end := context.WithCancel(ctx)
	unsubscribe := c.feed.Subscribe(namespace, kube.Subscriber{Changed: s.observe, Gap: s.gap})
	var following sync.WaitGroup
	following.Go(func() { s.follow(life) })
	following.Go(func() { s.journal.follow(life) })
	s.stop = func() { unsubscribe(); end(); following.Wait() }
	if err := s.createNamespace(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("making the run's namespace: %w", err), s.Close(ctx, ""))
	}
	if s.hasSpare() {
		if err := c.reserveSpare(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("preparing the node that is to be lost: %w", err), s.Close(ctx, ""))
		}
	}
	if s.placement != nil {
		if err := s.placement.postGuards(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("preparing to place the run's pods: %w", err), s.Close(ctx, ""))
		}
	}
	return s, nil
}

// createNamespace returns when pods can be made without a first failure and its back-off.
func (s *session) createNamespace(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
	if s.placement != nil {
		namespace.Labels = map[string]string{placementGate: ""}
	}
	objects := []kube.Object{namespace}
	if s.cluster.images != nil {
		objects = append(objects, s.memberRights()...)
	}
	for _, object := range objects {
		if _, err := s.run.Recorded(trace.ByScenario, s.cluster.api).Create(ctx, object); err != nil {
			return err
		}
	}
	return await.Until(ctx, componentTimeout, "its service account", func(ctx context.Context) error {
		core := s.cluster.client.CoreV1()
		_, accountErr := core.ServiceAccounts(s.namespace).Get(ctx, "default", metav1.GetOptions{})
		_, certificateErr := core.ConfigMaps(s.namespace).Get(ctx, "kube-root-ca.crt", metav1.GetOptions{})
		return errors.Join(accountErr, certificateErr)
	})
}

// memberRights let members read and patch whatever object in the run's namespace the target names.
func (s *session) memberRights() []kube.Object {
	meta := metav1.ObjectMeta{Namespace: s.namespace, Name: "seatrial-member"}
	all := []string{rbacv1.ResourceAll}
	role := &rbacv1.Role{
		ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{Verbs: []string{"get", "patch"}, APIGroups: all, Resources: all}},
	}
	return []kube.Object{role, &rbacv1.RoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:serviceaccounts:" + s.namespace}},
	}}
}

func (s *session) Namespace() string { return s.namespace }

func (s *session) API() kube.API { return s.cluster.api }

func (s *session) Server() (*url.URL, http.RoundTripper) { return s.cluster.url, s.cluster.transport }

func (s *session) RestartAPI(ctx context.Context) error {
	return s.run.Engine.Aside(func() error {
		if err := s.cluster.node.stop(ctx, apiServer); err != nil {
			return errors.Join(err, s.cluster.node.start(context.WithoutCancel(ctx), apiServer))
		}
		return s.cluster.startAPI(context.WithoutCancel(ctx))
	})
}

// PauseController stops all of kube-controller-manager.
func (s *session) PauseController(ctx context.Context, paused bool) error {
	if paused == s.paused {
		return nil
	}
	err := s.run.Engine.Aside(func() error {
		if paused {
			return s.cluster.node.stop(ctx, controllerManager)
		}
		return s.cluster.startControllers(ctx)
	})
	s.paused = paused || err != nil
	return err
}

// Close does not wait for the namespace to go.
func (s *session) Close(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	s.stop()
	var errs []error
	if dir != "" {
		errs = append(errs, s.saveLogs(ctx, filepath.Join(dir, "cluster")))
	}
	if s.paused {
		errs = append(errs, s.cluster.startControllers(ctx))
	}
	if s.hasSpare() {
		errs = append(errs, s.cluster.taintSpare(ctx, true))
	}
	errs = append(errs, s.uncordonAll(ctx), s.faults.withdrawAll(ctx), s.deleteNamespace(ctx),
		os.RemoveAll(string(s.folder)))
	if s.placement != nil {
		errs = append(errs, s.cluster.removeGuards(ctx, guardLabel+"="+s.namespace))
	}
	return errors.Join(errs...)
}

// deleteNamespace also removes the finalizers of the operator, which is no longer there to do it.
func (s *session) deleteNamespace(ctx context.Context) error {
	api := s.cluster.api
	errs := []error{
		client.IgnoreNotFound(api.Delete(ctx, kube.Ref{Kind: kube.NamespaceKind, Name: s.namespace}, metav1.DeleteOptions{})),
	}
	for _, object := range s.view.snapshot().objects {
		if len(object.GetFinalizers()) > 0 && kube.KindOf(object) != kube.ClaimKind {
			_, err := api.Patch(ctx, kube.RefOf(object), "", []byte(`{"metadata": {"finalizers": null}}`))
			errs = append(errs, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(errs...)
}

func (s *session) KillPod(ctx context.Context, pod *corev1.Pod) error {
	return s.run.Engine.Aside(func() error {
		api := s.run.Recorded(trace.ByScenario, podKiller{API: s.cluster.api, faults: s.faults, pod: pod})
		return api.Delete(ctx, kube.RefOf(pod), *metav1.NewPreconditionDeleteOptions(string(pod.UID)))
	})
}

// podKiller deletes through Chaos Mesh, behind an API, so that the trace names the scenario as the author.
type podKiller struct {
	kube.API
	faults *podFaults
	pod    *corev1.Pod
}

func (k podKiller) Delete(ctx context.Context, ref kube.Ref, options metav1.DeleteOptions) error {
	// Chaos Mesh goes by name, so a dry run checks that this is still the pod.
	options.DryRun = []string{metav1.DryRunAll}
	if err := k.API.Delete(ctx, ref, options); err != nil {
		return err
	}
	return k.faults.once(ctx, chaosmesh.KillPod(k.pod), never)
}

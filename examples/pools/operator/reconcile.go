package operator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// No watch tells of a member's phase, so the operator asks again this often.
const (
	whileChanging = 2 * time.Second
	atRest        = 30 * time.Second
)

type reconciler struct {
	// client reads live: a pod or a claim that a cache lacks would be made twice, or taken for lost.
	client  client.Client
	members *http.Client
	decide  Decisions
}

func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	store := &Store{}
	if err := r.client.Get(ctx, request.NamespacedName, store); err != nil || store.DeletionTimestamp != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	s, err := r.read(ctx, store)
	if err != nil {
		return reconcile.Result{}, err
	}
	if status := (Status{store.Generation, r.decide.IsReady(s)}); status != store.Status {
		store.Status = status
		if err := r.client.Status().Update(ctx, store); err != nil {
			return reconcile.Result{}, err
		}
	}
	if err := r.keepBudget(ctx, s); err != nil {
		return reconcile.Result{}, err
	}
	if err := errors.Join(r.keepService(ctx, store), r.step(ctx, s)); err != nil {
		return reconcile.Result{}, err
	}
	if store.Status.Ready {
		return reconcile.Result{RequeueAfter: atRest}, nil
	}
	return reconcile.Result{RequeueAfter: whileChanging}, nil
}

func (r reconciler) read(ctx context.Context, store *Store) (State, error) {
	var (
		claims corev1.PersistentVolumeClaimList
		pods   corev1.PodList
	)
	own := []client.ListOption{client.InNamespace(store.Namespace), client.MatchingLabels{storeLabel: store.Name}}
	err := errors.Join(r.client.List(ctx, &claims, own...), r.client.List(ctx, &pods, own...))
	byName := map[string]*Member{}
	member := func(obj metav1.Object) *Member {
		if !metav1.IsControlledBy(obj, store) {
			err = errors.Join(err, fmt.Errorf("%s is left from an earlier Store", obj.GetName()))
		}
		if byName[obj.GetName()] == nil {
			byName[obj.GetName()] = &Member{Name: obj.GetName(), Pool: obj.GetLabels()[poolLabel]}
		}
		return byName[obj.GetName()]
	}
	for i := range claims.Items {
		member(&claims.Items[i]).Claim = &claims.Items[i]
	}
	for i := range pods.Items {
		member(&pods.Items[i]).Pod = &pods.Items[i]
	}
	s := State{Store: store}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		m := byName[name]
		m.Phase, _ = r.call(ctx, m, http.MethodGet, "/phase") // an empty phase stands for any failure
		s.Members = append(s.Members, m)
	}
	return s, err
}

// step makes the most urgent change to the members.
func (r reconciler) step(ctx context.Context, s State) error {
	for _, m := range s.Members {
		switch {
		case m.Removed() && m.Runs():
			return r.delete(ctx, m.Pod)
		case !m.Removed() && r.decide.MayRemove(s, m):
			// The claim goes first, so that a crash cannot bring the member back. Kubernetes keeps it until the pod has gone.
			return r.delete(ctx, m.Claim)
		case m.Pod == nil && r.decide.NeedsPod(s, m):
			return r.client.Create(ctx, s.Store.pod(m))
		}
	}
	for _, pool := range s.Store.Spec.Pools {
		if r.decide.Size(s, pool.Name) < pool.Count {
			return r.client.Create(ctx, s.Store.claim(s.freeName(pool.Name), pool.Name))
		}
	}
	if surplus := r.decide.Surplus(s); len(surplus) > 0 {
		var errs []error
		for _, m := range surplus {
			_, err := r.call(ctx, m, http.MethodPost, "/leave")
			errs = append(errs, err)
		}
		return errors.Join(errs...)
	}
	for _, m := range Where(s.Members, s.Outdated) {
		if r.decide.MayRestart(s, m) {
			return r.delete(ctx, m.Pod)
		}
	}
	return nil
}

// freeName is the same after a create whose answer was lost, so that no member is made twice.
func (s State) freeName(pool string) string {
	for i := 0; ; i++ {
		name := fmt.Sprintf("%s-%s-%c%d", s.Store.Name, pool, 'a'+i%26, i/26)
		if !slices.ContainsFunc(s.Members, func(m *Member) bool { return m.Name == name }) {
			return name
		}
	}
}

// delete refuses an object that has changed since the decision.
func (r reconciler) delete(ctx context.Context, obj client.Object) error {
	return r.client.Delete(ctx, obj, client.Preconditions{ResourceVersion: new(obj.GetResourceVersion())})
}

func (r reconciler) keepService(ctx context.Context, store *Store) error {
	service := store.service()
	err := r.client.Get(ctx, client.ObjectKeyFromObject(service), &corev1.Service{})
	if apierrors.IsNotFound(err) {
		return r.client.Create(ctx, service)
	}
	return err
}

func (r reconciler) keepBudget(ctx context.Context, s State) error {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: s.Store.child(s.Store.Name, map[string]string{})}
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, budget, func() error {
		budget.Spec = r.decide.EvictionLimit(s)
		budget.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{storeLabel: s.Store.Name}}
		return nil
	})
	return err
}

func (r reconciler) call(ctx context.Context, m *Member, method, path string) (string, error) {
	if m.Pod == nil || m.Pod.Status.PodIP == "" {
		return "", fmt.Errorf("%s has no address", m.Name)
	}
	url := "http://" + net.JoinHostPort(m.Pod.Status.PodIP, strconv.Itoa(adminPort)) + path
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return "", err
	}
	response, err := r.members.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", m.Name, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

package shapes

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/kube"
)

const (
	gridLabel = "grid"
	finalizer = "example.com/children"
)

var (
	gridKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Grid"}
	partKind = gridKind.GroupVersion().WithKind("Part")
)

type grid struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Image string
		Size  int
		Nodes []struct{ ID int }
		Pools []struct {
			Name  string
			Count int
		}
	}
	Status struct {
		ObservedGeneration int64
		Ready              bool
	}
}

// operator keeps a Grid's members in one shape. It reads live, and makes a pass after each change that it sees.
type operator struct {
	// keep takes one step towards the spec, and reports whether the members match it.
	keep func(*pass) (ready bool, err error)
	// unowned gives the children labels and the Grid a finalizer, in place of owner references.
	unowned bool
}

// pass is one reconcile.
type pass struct {
	context.Context
	client.Client
	operator
	grid
	object *unstructured.Unstructured
	pods   []corev1.Pod
	sets   []appsv1.StatefulSet
}

func listOf(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind)
	return list
}

func (o operator) run(ctx context.Context, env conformance.Env) error {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range []schema.GroupVersionKind{
		gridKind, partKind, kube.PodKind, kube.ClaimKind, kube.StatefulSetKind, kube.KindOf(&corev1.Service{}),
		kube.KindOf(&appsv1.Deployment{}),
	} {
		mapper.Add(kind, meta.RESTScopeNamespace)
		mapper.Add(kind.GroupVersion().WithKind(kind.Kind+"List"), meta.RESTScopeNamespace)
	}
	env.Config.QPS = -1
	api, err := client.NewWithWatch(env.Config, client.Options{Scheme: scheme.Scheme, Mapper: mapper})
	if err != nil {
		return err
	}
	changed := make(chan struct{}, 1)
	for _, list := range []client.ObjectList{
		listOf(gridKind), listOf(partKind), &corev1.PodList{}, &appsv1.StatefulSetList{}, &corev1.ServiceList{},
		&corev1.PersistentVolumeClaimList{}, &appsv1.DeploymentList{},
	} {
		go follow(ctx, api, list, env.Namespace, changed)
	}
	for ctx.Err() == nil {
		grids := listOf(gridKind)
		err := api.List(ctx, grids, client.InNamespace(env.Namespace))
		for i := range grids.Items {
			p := pass{Context: ctx, Client: client.NewNamespacedClient(api, env.Namespace), operator: o, object: &grids.Items[i]}
			err = errors.Join(err, p.reconcile())
		}
		if err != nil {
			env.Logger.Error(err, "will try again")
			pause(ctx, time.Second)
			continue
		}
		select {
		case <-changed:
			pause(ctx, time.Second)
		case <-ctx.Done():
		}
	}
	return nil
}

func follow(
	ctx context.Context, api client.WithWatch, list client.ObjectList, namespace string, changed chan struct{},
) {
	signal := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for ; ctx.Err() == nil; pause(ctx, time.Second) {
		if watch, err := api.Watch(ctx, list, client.InNamespace(namespace)); err == nil {
			signal()
			for range watch.ResultChan() {
				signal()
			}
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (p *pass) reconcile() error {
	data, err := p.object.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, &p.grid)
	}
	var (
		pods corev1.PodList
		sets appsv1.StatefulSetList
	)
	if err = errors.Join(err, p.list(&pods), p.list(&sets)); err != nil {
		return err
	}
	p.pods, p.sets = pods.Items, sets.Items
	switch {
	case p.DeletionTimestamp != nil:
		return p.tearDown()
	case p.unowned && controllerutil.AddFinalizer(p.object, finalizer):
		return p.Update(p, p.object)
	}
	service := &corev1.Service{ObjectMeta: p.child(p.Name), Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}}
	if err := p.ensure(service); err != nil {
		return err
	}
	ready, err := p.keep(p)
	if ready = ready && err == nil; ready != p.grid.Status.Ready || p.grid.Status.ObservedGeneration != p.Generation {
		p.object.Object["status"] = map[string]any{"observedGeneration": p.Generation, "ready": ready}
		err = errors.Join(err, p.Client.Status().Update(p, p.object))
	}
	return err
}

func (p *pass) tearDown() error {
	if !controllerutil.RemoveFinalizer(p.object, finalizer) {
		return nil
	}
	mine := client.MatchingLabels{gridLabel: p.Name}
	err := errors.Join(p.DeleteAllOf(p, &appsv1.StatefulSet{}, mine), p.DeleteAllOf(p, &corev1.Service{}, mine))
	if err != nil {
		return err
	}
	return p.Update(p, p.object)
}

func (p *pass) list(into client.ObjectList) error {
	return p.List(p, into, client.MatchingLabels{gridLabel: p.Name})
}

func (p *pass) child(name string) metav1.ObjectMeta {
	child := metav1.ObjectMeta{Name: name, Labels: map[string]string{gridLabel: p.Name}}
	if !p.unowned {
		child.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(p.object, gridKind)}
	}
	return child
}

// ensure creates an object unless it exists, and reads it.
func (p *pass) ensure(obj client.Object) error {
	err := p.Get(p, client.ObjectKeyFromObject(obj), obj)
	if apierrors.IsNotFound(err) {
		return p.Create(p, obj)
	}
	return err
}

func (p *pass) podSpec() corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: p.Spec.Image}}}
}

func claimSpec() corev1.PersistentVolumeClaimSpec {
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	return corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: size},
	}
}

func isDown(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil || !kube.PodReady(&pod) }

func (p *pass) isOutdated(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Spec.Containers[0].Image != p.Spec.Image
}

// roll replaces one outdated pod, if that is down already or if all of so many pods are up.
// It reports whether those are up to date and ready.
func (p *pass) roll(pods []corev1.Pod, size int) (ready bool, err error) {
	healthy := len(pods) == size && !slices.ContainsFunc(pods, isDown)
	for _, pod := range slices.Backward(pods) {
		if p.isOutdated(pod) && (healthy || isDown(pod)) {
			return false, p.Delete(p, &pod, client.Preconditions{ResourceVersion: &pod.ResourceVersion})
		}
	}
	return healthy, nil
}

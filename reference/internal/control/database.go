// Package control holds the reference operator's controllers: they read, ask package plan, and write.
package control

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

const (
	// recheck follows a write, or a race that was lost, whose event may not be about this Database.
	recheck = time.Second
	// remoteRetry leaves the worker free for other Databases most of the time.
	remoteRetry = 3 * time.Second
)

// +kubebuilder:rbac:groups=reference.seatrial.dev,resources=databases,verbs=get;list;watch;update
// +kubebuilder:rbac:groups=reference.seatrial.dev,resources=databases/status;databases/finalizers;machines/status,verbs=update
// +kubebuilder:rbac:groups=reference.seatrial.dev,resources=pilots;machines;infrastructures,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=reference.seatrial.dev,resources=machinesets,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=get;list;watch;update;delete
// +kubebuilder:rbac:groups="",resources=secrets;nodes,verbs=get

// Databases reconciles Databases.
type Databases struct {
	// Client reads from the cache, and Live from the API server.
	Client client.Client
	Live   client.Reader
	// Transport reaches members and remote clusters; nil means the network.
	Transport http.RoundTripper
	// Release is the operator's own version.
	Release string
	Decide  *plan.Decisions
}

// Register adds the controller to a manager.
func (r *Databases) Register(mgr manager.Manager) error {
	b := builder.ControllerManagedBy(mgr).Named("database").Watches(&api.Database{}, enqueue(itself))
	for _, kind := range []client.Object{
		&appsv1.StatefulSet{}, &corev1.Service{}, &corev1.ConfigMap{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{},
		&api.Pilot{}, &api.Machine{}, &api.Infrastructure{}, &api.MachineSet{},
	} {
		b = b.Watches(kind, enqueue(itsDatabase))
	}
	// A budget's status changes with every pod, and is of no use to the plan.
	return b.Watches(&policyv1.PodDisruptionBudget{}, enqueue(itsDatabase),
		builder.WithPredicates(predicate.GenerationChangedPredicate{})).Complete(r)
}

// Reconcile plans from the cache, which is free, and plans again from live reads before it acts.
func (r *Databases) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	db, next, err := r.plan(ctx, r.Client, request.NamespacedName)
	// A departure that is recorded is acted on later, so it counts as acting.
	if err == nil && db != nil &&
		(slices.ContainsFunc(next.Actions, r.Decide.NeedsLiveRead) || next.Status.Departed != db.Status.Departed) {
		db, next, err = r.plan(ctx, r.Live, request.NamespacedName)
	}
	if err != nil || db == nil {
		return reconcile.Result{}, err
	}

	result := reconcile.Result{RequeueAfter: next.PollAfter}
	for _, action := range next.Actions {
		result.RequeueAfter = recheck
		if action.Verb == plan.ProvisionRemote || action.Verb == plan.CleanRemote {
			if remoteErr := r.visitRemote(ctx, db, action.Verb, &next.Status); remoteErr != nil {
				log.FromContext(ctx).Error(remoteErr, "The remote cluster did not answer")
				next.Status.WaitingFor = "the remote cluster, which does not answer"
				result.RequeueAfter = remoteRetry
			}
		} else if err = r.apply(ctx, action); err != nil {
			break
		} else if written, ok := action.Object.(*api.Database); ok {
			db = written
			next.Status = db.Status
		}
	}

	// Status is told even when an action failed, or it would go on saying Ready.
	if !equality.Semantic.DeepEqual(db.Status, next.Status) {
		db = db.DeepCopy()
		db.Status = next.Status
		if statusErr := r.Client.Status().Update(ctx, db); err == nil {
			err = statusErr
		}
	}
	if lostRace(err) {
		return reconcile.Result{RequeueAfter: recheck}, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

func (r *Databases) plan(
	ctx context.Context, reader client.Reader, name types.NamespacedName,
) (*api.Database, plan.Plan, error) {
	state, err := observe(ctx, reader, name)
	if err != nil || state == nil {
		return nil, plan.Plan{}, err
	}
	state.Release = r.Release
	r.askLeavingMembers(ctx, state)
	return state.DB, plan.For(state, r.Decide), nil
}

func (r *Databases) apply(ctx context.Context, action plan.Action) error {
	obj := action.Object
	log.FromContext(ctx).Info(action.Verb.String(), "kind", fmt.Sprintf("%T", obj), "object", obj.GetName())
	unchanged := client.Preconditions{UID: ptr.To(obj.GetUID()), ResourceVersion: ptr.To(obj.GetResourceVersion())}
	switch action.Verb {
	case plan.Create:
		return r.Client.Create(ctx, obj)
	case plan.Update:
		return r.Client.Update(ctx, obj)
	case plan.Orphan:
		return r.Client.Delete(ctx, obj, unchanged, client.PropagationPolicy(metav1.DeletePropagationOrphan))
	default:
		return client.IgnoreNotFound(r.Client.Delete(ctx, obj, unchanged))
	}
}

func lostRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

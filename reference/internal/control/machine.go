package control

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// Machines destroys deleted Machines, except the one that the operator runs on.
type Machines struct {
	Client client.Client
	Live   client.Reader
	// NodeName is the operator's own node; empty if it is not known.
	NodeName string
	Decide   *plan.Decisions
}

// Register adds the controller to a manager.
func (r *Machines) Register(mgr manager.Manager) error {
	if r.NodeName == "" {
		mgr.GetLogger().Info(
			"NODE_NAME is not set, so the operator is unprotected: it may destroy the machine that it runs on")
	}
	return builder.ControllerManagedBy(mgr).Named("machine").Watches(&api.Machine{}, enqueue(itself)).Complete(r)
}

// Reconcile releases a deleted Machine, or says why it does not.
func (r *Machines) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var machine api.Machine
	if err := r.Client.Get(ctx, request.NamespacedName, &machine); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if machine.DeletionTimestamp == nil || !controllerutil.ContainsFinalizer(&machine, api.Finalizer) {
		return reconcile.Result{}, nil
	}
	own := plan.OwnNode{Name: r.NodeName}
	if own.Name != "" && machine.Spec.Node != nil {
		own.Node = &corev1.Node{}
		own.Err = r.Live.Get(ctx, types.NamespacedName{Name: own.Name}, own.Node)
	}

	var err error
	switch why := r.Decide.Spares(&machine, own); why {
	case "":
		controllerutil.RemoveFinalizer(&machine, api.Finalizer)
		err, own.Err = r.Client.Update(ctx, &machine), nil
	case machine.Status.Spared:
	default:
		machine.Status.Spared = why
		err = r.Client.Status().Update(ctx, &machine)
	}
	if err != nil && !lostRace(err) {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, own.Err
}

package faults

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// SlowDependent gives the resource a dependent of another controller's, which a foreground delete must wait for.
// It is a Lease, which no pod reads.
func (in *Injector) SlowDependent(step scenarios.Step) error {
	l := in.loop
	f, owner := in.arm(step, step.SlowDependent.For), l.State.Resource.Object
	if owner == nil {
		return nil
	}
	reference := metav1.NewControllerRef(owner, kube.KindOf(owner))
	reference.Controller = nil
	dependent, err := l.API.Create(l.Ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), GenerateName: "seatrial-dependent-",
		OwnerReferences: []metav1.OwnerReference{*reference}, Finalizers: []string{model.DependentFinalizer},
	}})
	if err != nil {
		return err
	}
	f.undo = func() error {
		ref := kube.RefOf(dependent)
		if err := l.API.Delete(l.Ctx, ref, metav1.DeleteOptions{}); err != nil {
			return client.IgnoreNotFound(err)
		}
		_, err := l.API.Patch(l.Ctx, ref, "", []byte(`{"metadata":{"finalizers":null}}`))
		return client.IgnoreNotFound(err)
	}
	in.fire(f)
	return nil
}

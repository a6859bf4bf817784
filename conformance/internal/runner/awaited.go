package runner

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
)

// awaitedAPI goes on serving the operator during each write, because its webhook may need the API server in order
// to answer. It belongs to the goroutine that owns the engine.
type awaitedAPI struct {
	kube.API
	engine *engine.Engine
}

func (a awaitedAPI) Create(ctx context.Context, obj kube.Object) (result kube.Object, err error) {
	a.engine.Await(func() { result, err = a.API.Create(ctx, obj) })
	return result, err
}

func (a awaitedAPI) Update(ctx context.Context, obj kube.Object, subresource string) (result kube.Object, err error) {
	a.engine.Await(func() { result, err = a.API.Update(ctx, obj, subresource) })
	return result, err
}

func (a awaitedAPI) Patch(
	ctx context.Context, ref kube.Ref, subresource string, patch []byte,
) (result kube.Object, err error) {
	a.engine.Await(func() { result, err = a.API.Patch(ctx, ref, subresource, patch) })
	return result, err
}

func (a awaitedAPI) Delete(ctx context.Context, ref kube.Ref, options metav1.DeleteOptions) (err error) {
	a.engine.Await(func() { err = a.API.Delete(ctx, ref, options) })
	return err
}

func (a awaitedAPI) Bind(ctx context.Context, pod *corev1.Pod, node string) (err error) {
	a.engine.Await(func() { err = a.API.Bind(ctx, pod, node) })
	return err
}

func (a awaitedAPI) Evict(ctx context.Context, pod *corev1.Pod) (err error) {
	a.engine.Await(func() { err = a.API.Evict(ctx, pod) })
	return err
}

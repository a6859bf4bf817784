package apiserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/registry"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// direct is a kube.API that calls the registry. A call waits only for webhooks.
type direct struct{ server *Server }

type action func(*registry.Registry, *registry.Request) (*wire.Object, error)

func (d direct) Get(ctx context.Context, ref kube.Ref) (kube.Object, error) {
	return d.do(ctx, "get", ref, "", (*registry.Registry).Get)
}

func (d direct) List(
	ctx context.Context, gvk schema.GroupVersionKind, namespace string,
) (objects []kube.Object, err error) {
	_, err = d.do(ctx, "list", kube.Ref{Kind: gvk, Namespace: namespace}, "",
		func(r *registry.Registry, req *registry.Request) (*wire.Object, error) {
			list, err := r.List(req, registry.Selection{})
			objects = registry.Values(list.Items)
			return nil, err
		})
	return objects, err
}

func (d direct) Create(ctx context.Context, obj kube.Object) (kube.Object, error) {
	return d.do(ctx, "create", kube.RefOf(obj), "",
		func(r *registry.Registry, req *registry.Request) (*wire.Object, error) {
			own, err := req.Import(obj)
			if err != nil {
				return nil, wire.Unreadable(req.Kind, err)
			}
			return r.Create(req, own)
		})
}

func (d direct) Update(ctx context.Context, obj kube.Object, subresource string) (kube.Object, error) {
	return d.do(ctx, "update", kube.RefOf(obj), subresource,
		func(r *registry.Registry, req *registry.Request) (*wire.Object, error) {
			own, err := req.Import(obj)
			if err != nil {
				return nil, wire.Unreadable(req.Kind, err)
			}
			updated, _, err := r.Update(req, own)
			return updated, err
		})
}

func (d direct) Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	return d.do(ctx, "patch", ref, subresource, func(r *registry.Registry, req *registry.Request) (*wire.Object, error) {
		return r.Patch(req, types.MergePatchType, patch)
	})
}

func (d direct) Delete(ctx context.Context, ref kube.Ref, options metav1.DeleteOptions) error {
	_, err := d.do(ctx, "delete", ref, "", func(r *registry.Registry, req *registry.Request) (*wire.Object, error) {
		_, _, err := r.Delete(req, &options)
		return nil, err
	})
	return err
}

func (d direct) Bind(ctx context.Context, pod *corev1.Pod, node string) error {
	_, err := d.do(ctx, "bind", kube.RefOf(pod), "",
		func(r *registry.Registry, req *registry.Request) (*wire.Object, error) {
			req.Subresource = "binding"
			return nil, r.Bind(req, &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
				Target: corev1.ObjectReference{Name: node}})
		})
	return err
}

func (d direct) Evict(ctx context.Context, pod *corev1.Pod) error {
	_, err := d.do(ctx, "evict", kube.RefOf(pod), "",
		func(r *registry.Registry, req *registry.Request) (*wire.Object, error) {
			req.Subresource = "eviction"
			return nil, r.Evict(req, kube.Eviction(pod))
		})
	return err
}

func (d direct) do(
	ctx context.Context, verb string, ref kube.Ref, subresource string, act action,
) (kube.Object, error) {
	h := d.server.handler
	k := h.Registry.Kinds().ByKind(ref.Kind)
	if k == nil || !k.Has(subresource) {
		return nil, kind.Failure(http.StatusNotFound, metav1.StatusReasonNotFound,
			fmt.Sprintf("the server could not find the requested resource (%s %s)", ref.Kind, subresource))
	}
	req := &registry.Request{Context: ctx, Kind: k, Name: ref.Name, Subresource: subresource, Manager: "seatrial"}
	if k.Namespaced {
		req.Namespace = ref.Namespace
	}
	var result *wire.Object
	err := req.Refused(verb != "get" && verb != "list")
	if err == nil && subresource != "finalize" && slices.Contains(k.Subresources, subresource) {
		err = kind.Unsupported("a direct write to %s/%s", k.Plural, subresource)
	}
	if err == nil && k.Namespaced && req.Namespace == "" && verb != "list" {
		err = apierrors.NewBadRequest(fmt.Sprintf("%s needs a namespace", ref))
	}
	if err == nil {
		result, err = act(h.Registry, req)
	}
	if err != nil {
		d.server.report(err, func() string { return verb + " " + ref.String() })
	}
	if result == nil {
		return nil, err
	}
	return result.Value, nil
}

package live

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
)

// NewAPI returns the API of the server that config names. It sends nothing
// yet. A kind that is not served gives NotFound, and a server that does not
// answer ServiceUnavailable.
func NewAPI(config *rest.Config) (kube.API, error) {
	s, err := connect(config)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *server) Get(ctx context.Context, ref kube.Ref) (kube.Object, error) {
	r, err := s.resource(ctx, ref.Kind)
	if err != nil {
		return nil, err
	}
	return r.read(ctx, r.request("GET", ref.Namespace).Name(ref.Name))
}

func (s *server) List(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]kube.Object, error) {
	r, err := s.resource(ctx, kind)
	if err != nil {
		return nil, err
	}
	objects, _, err := r.list(ctx, namespace)
	return objects, err
}

func (s *server) Create(ctx context.Context, obj kube.Object) (kube.Object, error) {
	r, err := s.resource(ctx, kube.KindOf(obj))
	if err != nil {
		return nil, err
	}
	return r.write(ctx, r.request("POST", obj.GetNamespace()), obj)
}

func (s *server) Update(ctx context.Context, obj kube.Object, subresource string) (kube.Object, error) {
	r, err := s.resource(ctx, kube.KindOf(obj))
	if err != nil {
		return nil, err
	}
	return r.write(ctx, below(r.request("PUT", obj.GetNamespace()).Name(obj.GetName()), subresource), obj)
}

func (s *server) Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	r, err := s.resource(ctx, ref.Kind)
	if err != nil {
		return nil, err
	}
	request := below(r.request("PATCH", ref.Namespace).Name(ref.Name), subresource)
	return r.read(ctx, request.SetHeader("Content-Type", string(types.MergePatchType)).Body(patch))
}

func (s *server) Delete(ctx context.Context, ref kube.Ref, options metav1.DeleteOptions) error {
	r, err := s.resource(ctx, ref.Kind)
	if err != nil {
		return err
	}
	options.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}
	request, err := withJSON(r.request("DELETE", ref.Namespace).Name(ref.Name), &options)
	if err != nil {
		return err
	}
	return asStatus(send(ctx, request).Error())
}

func (s *server) Bind(ctx context.Context, pod *corev1.Pod, node string) error {
	r, err := s.resource(ctx, kube.PodKind)
	if err != nil {
		return err
	}
	binding := &corev1.Binding{
		// The UID keeps a successor of the same name from being bound instead.
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: kube.NodeKind.Kind, Name: node},
	}
	return asStatus(send(ctx, r.request("POST", pod.Namespace).Name(pod.Name).SubResource("binding").Body(binding)).Error())
}

func below(request *rest.Request, subresource string) *rest.Request {
	if subresource == "" {
		return request
	}
	return request.SubResource(subresource)
}

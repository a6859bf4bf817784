package live

import (
	"context"
	"encoding/json"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	return s.call(ctx, http.MethodGet, ref, "", nil)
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
	return s.call(ctx, http.MethodPost, kube.RefOf(obj), "", withKind(obj))
}

func (s *server) Update(ctx context.Context, obj kube.Object, subresource string) (kube.Object, error) {
	return s.call(ctx, http.MethodPut, kube.RefOf(obj), subresource, withKind(obj))
}

func (s *server) Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	return s.call(ctx, http.MethodPatch, ref, subresource, patch)
}

func (s *server) Delete(ctx context.Context, ref kube.Ref, options metav1.DeleteOptions) error {
	options.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}
	_, err := s.call(ctx, http.MethodDelete, ref, "", &options)
	return err
}

func (s *server) Bind(ctx context.Context, pod *corev1.Pod, node string) error {
	_, err := s.call(ctx, http.MethodPost, kube.RefOf(pod), "binding", withKind(&corev1.Binding{
		// The UID keeps a successor of the same name from being bound instead.
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: kube.NodeKind.Kind, Name: node},
	}))
	return err
}

func (s *server) Evict(ctx context.Context, pod *corev1.Pod) error {
	_, err := s.call(ctx, http.MethodPost, kube.RefOf(pod), "eviction", withKind(kube.Eviction(pod)))
	return err
}

// call sends one request about an object. The body is nil, a merge patch, or a value to send as JSON.
func (s *server) call(ctx context.Context, verb string, ref kube.Ref, sub string, body any) (kube.Object, error) {
	r, err := s.resource(ctx, ref.Kind)
	if err != nil {
		return nil, err
	}
	request := r.request(verb, ref.Namespace)
	if sub != "" {
		request.Name(ref.Name).SubResource(sub)
	} else if verb != http.MethodPost {
		request.Name(ref.Name)
	}
	if sub == "eviction" {
		request.MaxRetries(0) // a refusal asks for ten seconds' sleep
	}
	if patch, ok := body.([]byte); ok {
		request.SetHeader("Content-Type", string(types.MergePatchType)).Body(patch)
	} else if body != nil {
		data, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		request.SetHeader("Content-Type", runtime.ContentTypeJSON).Body(data)
	}
	result, obj := send(ctx, request), kube.New(r.kind)
	if verb == http.MethodDelete || sub == "binding" || sub == "eviction" {
		return nil, asStatus(result.Error()) // the answer may be a Status
	}
	if err := result.Into(obj); err != nil {
		return nil, asStatus(err)
	}
	return r.tidy(obj)
}

// withKind returns a copy that names its kind, because obj may be shared.
func withKind(obj kube.Object) kube.Object {
	obj = kube.Copy(obj)
	obj.GetObjectKind().SetGroupVersionKind(kube.KindOf(obj))
	return obj
}

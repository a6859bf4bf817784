package record

import (
	"context"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// API wraps an API so that the trace names actor as the author of its writes.
func (r *Recorder) API(cluster, actor string, api kube.API) kube.API {
	return &recordedAPI{API: api, recorder: r, cluster: cluster, actor: actor}
}

type recordedAPI struct {
	kube.API
	recorder       *Recorder
	cluster, actor string
}

func (a *recordedAPI) Create(ctx context.Context, obj kube.Object) (kube.Object, error) {
	return a.write("create", func() (kube.Object, error) { return a.API.Create(ctx, obj) })
}

func (a *recordedAPI) Update(ctx context.Context, obj kube.Object, subresource string) (kube.Object, error) {
	return a.write("update", func() (kube.Object, error) { return a.API.Update(ctx, obj, subresource) })
}

func (a *recordedAPI) Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	return a.write("patch", func() (kube.Object, error) { return a.API.Patch(ctx, ref, subresource, patch) })
}

func (a *recordedAPI) Delete(ctx context.Context, ref kube.Ref, options metav1.DeleteOptions) error {
	request := trace.Request{Verb: "delete", Resource: plural(ref.Kind), Name: ref.Name, Sent: a.recorder.Now()}
	if p := options.Preconditions; p != nil && p.UID != nil {
		request.UID = *p.UID
	}
	err := a.API.Delete(ctx, ref, options)
	if err == nil {
		a.note(request)
	}
	return err
}

func (a *recordedAPI) Evict(ctx context.Context, pod *corev1.Pod) error {
	request := trace.Request{
		Verb: "create", Resource: "pods", Subresource: "eviction", Name: pod.Name, UID: pod.UID, Sent: a.recorder.Now(),
	}
	err := a.API.Evict(ctx, pod)
	if err == nil {
		a.note(request)
	}
	return err
}

func (a *recordedAPI) write(verb string, send func() (kube.Object, error)) (kube.Object, error) {
	sent := a.recorder.Now()
	obj, err := send()
	if err == nil {
		a.note(trace.Request{
			Verb: verb, Resource: plural(kube.KindOf(obj)), Name: obj.GetName(), Sent: sent,
			UID: obj.GetUID(), ResourceVersion: obj.GetResourceVersion(),
		})
	}
	return obj, err
}

func (a *recordedAPI) note(request trace.Request) {
	r := a.recorder
	request.Code = http.StatusOK
	e := trace.Event{At: r.Now(), Cluster: a.cluster, Actor: a.actor, Request: &request}
	if a.actor == trace.ByScenario {
		r.addAt(time.Now(), a.cluster, e)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writes = append(r.writes, e)
}

// plural is a guess, used only where a delete names no UID.
func plural(kind schema.GroupVersionKind) string {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return resource.Resource
}

package member_test

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

const namespace = metav1.NamespaceDefault

var kinds = sync.OnceValue(func() *apiserver.Kinds { return must(apiserver.Compile(nil)) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// spec gives each member a ConfigMap as its object.
func spec(quorum member.Quorum) member.Spec {
	reports := map[member.Phase]json.RawMessage{}
	for _, phase := range []member.Phase{member.Joining, member.Joined, member.Leaving, member.Left} {
		reports[phase] = json.RawMessage(`{"data":{"phase":"` + phase + `"}}`)
	}
	return member.Spec{
		Object: &member.Object{APIVersion: "v1", Kind: "ConfigMap", Name: "of-{pod}"}, Reports: reports, Quorum: quorum,
		JoinWhen: `!has(object.data.retired)`, LeaveWhen: `has(object.data.leave)`,
		JoinMarker: `"joining" in statefulSet.metadata.annotations`,
		HTTP:       []member.Route{{Port: 80, Method: "GET", Path: "/", Response: member.Response{Reply: "member.phase"}}},
	}
}

// rig is a fleet for the set "db". Members' objects are on a server; the rest is only in the cache.
type rig struct {
	kube.API
	t      *testing.T
	engine *engine.Engine
	cache  kube.Cache
	fleet  *member.Fleet
	set    *appsv1.StatefulSet
	serial int
	acts   []string
	ready  map[int]bool
	stop   map[int]func()
	// beforePatch, if set, comes before each of the members' writes, and may fail it.
	beforePatch func() error
}

func withRig(t *testing.T, seed int64, quorum member.Quorum, test func(*rig)) {
	t.Helper()
	withSpec(t, seed, spec(quorum), test)
}

func withSpec(t *testing.T, seed int64, spec member.Spec, test func(*rig)) {
	t.Helper()
	kinds()
	synctest.Test(t, func(t *testing.T) {
		server := apiserver.New(apiserver.Options{Kinds: kinds()})
		r := &rig{API: server.API(), t: t, engine: engine.Virtual(seed), ready: map[int]bool{}, stop: map[int]func(){}}
		server.Subscribe(namespace,
			kube.Subscriber{Changed: func(c kube.Change) { r.engine.Post("watch", 0, func() { r.cache.Apply(c) }) }})
		r.fleet = member.NewFleet(t.Context(), member.FleetOptions{
			Spec: spec, Place: r.place, Engine: r.engine, Cache: &r.cache, API: r, Fail: func(err error) { t.Error(err) },
			Journal: func(_ time.Time, e trace.Member) {
				r.acts = append(r.acts, strings.TrimSpace(e.Pod+" "+string(e.Act)+" "+string(e.Found)))
			},
		})
		owner := &corev1.Secret{}
		r.show(owner, "resource")
		r.set = &appsv1.StatefulSet{}
		r.set.OwnerReferences = []metav1.OwnerReference{{UID: owner.UID, Controller: new(true)}}
		r.set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}}
		test(r)
	})
}

// place makes members of the pods that are named as a StatefulSet's, but for a Job's.
func (r *rig) place(pod string) (member.Place, bool) {
	set, ordinal, ok := kube.SplitOrdinal(pod)
	resource := kube.Ref{Kind: kube.KindOf(&corev1.Secret{}), Namespace: namespace, Name: "resource"}
	return member.Place{Cluster: set, Resource: resource, Set: set, Index: ordinal, Claims: []string{"data-" + pod}}, ok &&
		set != "job"
}

func (r *rig) Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	if r.beforePatch != nil {
		if err := r.beforePatch(); err != nil {
			return nil, err
		}
	}
	return r.API.Patch(ctx, ref, subresource, patch)
}

// show puts a new object into the cache, in place of any of that name.
func (r *rig) show(obj kube.Object, name string) {
	r.serial++
	obj.SetNamespace(namespace)
	obj.SetName(name)
	obj.SetUID(types.UID(strconv.Itoa(r.serial) + name))
	obj.SetResourceVersion(strconv.Itoa(r.serial))
	r.cache.Apply(kube.Change{Type: watch.Added, Object: kube.Copy(obj)})
}

func (r *rig) scale(replicas int, marker string) {
	r.set.Spec.Replicas, r.set.Annotations = new(int32(replicas)), map[string]string{marker: ""}
	r.show(r.set, "db")
}

func object(ordinal int) kube.Ref {
	return spec("").Object.Of(namespace, kube.PodName("db", ordinal))
}

func (r *rig) makeObject(ordinal int) {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: object(ordinal).Name}
	must(r.Create(r.t.Context(), &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"phase": "none"}}))
}

func (r *rig) mark(ordinal int, key string) {
	must(r.API.Patch(r.t.Context(), object(ordinal), "", []byte(`{"data":{"`+key+`":""}}`)))
}

func (r *rig) newVolume(ordinal int) {
	r.show(&corev1.PersistentVolumeClaim{}, "data-"+kube.PodName("db", ordinal))
}

func (r *rig) start(ordinal int) {
	name := kube.PodName("db", ordinal)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, Labels: map[string]string{appsv1.StatefulSetPodNameLabel: name},
		},
	}
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data-" + name},
	}}}
	r.ready[ordinal] = false
	r.stop[ordinal] = r.fleet.Start(pod, func(ready bool) { r.ready[ordinal] = ready })
}

// call goes to the first member.
func (r *rig) call(method, path string) (member.Reply, error) {
	return r.fleet.Call("db-0", member.Request{Port: 80, Method: method, Path: path})
}

func (r *rig) data(ordinal int, key string) string {
	return must(r.Get(r.t.Context(), object(ordinal))).(*corev1.ConfigMap).Data[key]
}

func (r *rig) add(ordinal int) {
	r.makeObject(ordinal)
	r.newVolume(ordinal)
	r.start(ordinal)
}

func (r *rig) until(done func() bool) {
	must(r.engine.Run(r.t.Context(), time.Now().Add(time.Minute), done))
}

// settle returns what members did since it was last called.
func (r *rig) settle() string {
	r.until(func() bool { return false })
	acts := strings.Join(r.acts, ", ")
	r.acts = nil
	return acts
}

func (r *rig) found(size int) {
	r.scale(size, "")
	for ordinal := range size {
		r.add(ordinal)
		r.settle()
	}
}

func (r *rig) expectActs(want string) {
	r.t.Helper()
	if got := r.settle(); got != want {
		r.t.Errorf("members did %q, want %q", got, want)
	}
}

func (r *rig) expectState(ordinal int, phase string, ready bool) {
	r.t.Helper()
	got := r.data(ordinal, "phase")
	if got != phase || r.ready[ordinal] != ready {
		r.t.Errorf("db-%d reports %s with ready %v, want %s with %v", ordinal, got, r.ready[ordinal], phase, ready)
	}
}

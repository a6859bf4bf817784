package member

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

const (
	// How long joining and leaving take.
	virtualWork = 8 * time.Second
	realWork    = 60 * time.Millisecond
	// retryAfter is the pause after the API server failed to answer.
	retryAfter = 250 * time.Millisecond
)

// FleetOptions are the surroundings of a Fleet.
type FleetOptions struct {
	Spec    Spec
	Engine  *engine.Engine
	Cache   *kube.Cache
	API     kube.API
	Journal func(time.Time, trace.Member)
	Fail    func(error)
}

// Fleet runs a fake member in each simulated pod of a StatefulSet, as steps of an engine.
type Fleet struct {
	ctx     context.Context //nolint:containedctx // steps take no arguments
	options FleetOptions
	faults  map[int]fault.Member
	volumes map[types.UID]*volume
	// owners has, by the name of a set, the last owner that it was seen to have.
	owners  map[string]string
	running []*fake
}

type volume struct {
	// owner keeps apart the members of two resources in one namespace.
	owner string
	saved PersistentState
}

// NewFleet returns a fleet with no members yet.
func NewFleet(ctx context.Context, options FleetOptions) *Fleet {
	f := &Fleet{ctx: ctx, options: options, faults: map[int]fault.Member{}, volumes: map[types.UID]*volume{},
		owners: map[string]string{}}
	options.Cache.OnChange(f.observe)
	return f
}

// SetFaults sets the faults of the members with that ordinal.
func (f *Fleet) SetFaults(ordinal int, faults fault.Member) {
	f.faults[ordinal] = faults
	f.wakeAll()
}

// Start runs a pod's containers. A pod that is no member is simply ready.
func (f *Fleet) Start(pod *corev1.Pod, ready func(bool)) (stop func()) {
	setName, ordinal, ok := kube.SplitPodName(pod)
	if !ok || !f.options.Spec.Selects(pod.Labels) {
		ready(true)
		return func() {}
	}
	m := &fake{fleet: f, pod: pod, set: setName, ordinal: ordinal, ready: ready, started: !f.options.Spec.Can(Start),
		cancelTimer: func() {}}
	m.volume = f.volumeOf(m)
	m.volume.saved.Name, m.volume.saved.Address = pod.Name, pod.Status.PodIP
	work := realWork
	if f.options.Engine.IsVirtual() {
		work = virtualWork
	}
	var err error
	if m.process, err = Boot(f.options.Spec, m, m.volume.saved, work); err != nil {
		f.options.Fail(err)
		return func() {}
	}
	f.running = append(f.running, m)
	f.wakeAll()
	return m.stop
}

// volumeOf finds the member's first claim. A member with none keeps its identity for as long as its set exists.
func (f *Fleet) volumeOf(m *fake) *volume {
	// The pod knows its claims even while its set is gone, as during a resize.
	var claims []types.UID
	mounts := func(name string) {
		if claim := f.options.Cache.Get(kube.Ref{Kind: kube.ClaimKind, Namespace: m.pod.Namespace,
			Name: name}); claim != nil {
			claims = append(claims, claim.GetUID())
		}
	}
	key, index, set := types.UID(m.pod.Name), m.ordinal, m.statefulSet()
	if set != nil {
		first, _ := kube.Ordinals(set)
		key, index = set.UID+"/"+key, m.ordinal-first
		if owner := f.topOwner(set); owner.GetUID() != set.UID {
			f.owners[m.set] = owner.GetName()
		}
		if templates := set.Spec.VolumeClaimTemplates; len(templates) > 0 {
			mounts(templates[0].Name + "-" + m.pod.Name)
		}
	}
	for _, v := range m.pod.Spec.Volumes {
		if claim := v.PersistentVolumeClaim; claim != nil && claim.ClaimName == v.Name+"-"+m.pod.Name {
			mounts(claim.ClaimName)
		}
	}
	if len(claims) > 0 {
		key = claims[max(0, slices.IndexFunc(claims, func(uid types.UID) bool { return f.volumes[uid] != nil }))]
	}
	if f.volumes[key] == nil {
		f.volumes[key] = &volume{owner: cmp.Or(f.owners[m.set], m.set), saved: PersistentState{ID: string(key), Index: index}}
	}
	return f.volumes[key]
}

func (f *Fleet) topOwner(obj kube.Object) kube.Object {
	top, _ := kube.TopOwner(obj, f.options.Cache.ByUID)
	return top
}

func (f *Fleet) observe(before, after kube.Object) {
	obj := after
	if obj == nil {
		obj = before
		f.forget(obj)
	}
	pod, isMemberObject := f.options.Spec.Object.PodOf(obj)
	_, isSet := obj.(*appsv1.StatefulSet)
	changedPod, _ := after.(*corev1.Pod)
	for _, m := range f.running {
		// A pod's status may show its address only after its containers have started.
		if changedPod != nil && changedPod.UID == m.pod.UID {
			_ = m.process.MoveTo(changedPod.Status.PodIP) // a fake's Save has no error
		}
		if isMemberObject && m.pod.Name == pod || isSet && m.volume.saved.Phase == Joining {
			m.wake()
		}
	}
}

// forget drops the volumes that went with an object.
func (f *Fleet) forget(gone kube.Object) {
	for key := range f.volumes {
		if uid := gone.GetUID(); len(key) >= len(uid) && key[:len(uid)] == uid {
			delete(f.volumes, key)
			f.wakeAll()
		}
	}
}

func (f *Fleet) wakeAll() {
	for _, m := range f.running {
		m.wake()
	}
}

// Answer is Spec.Answer for the member in that pod; an error if none runs there.
func (f *Fleet) Answer(pod string, request Request) (Reply, error) {
	for _, m := range f.running {
		if m.pod.Name == pod {
			return m.answer(request)
		}
	}
	return Reply{}, fmt.Errorf("%s is not running", pod)
}

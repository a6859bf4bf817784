package member

import (
	"context"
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
	Spec Spec
	// Place says where the member in a pod belongs, or that the pod is none.
	Place   func(pod string) (Place, bool)
	Engine  *engine.Engine
	Cache   *kube.Cache
	API     kube.API
	Journal func(time.Time, trace.Member)
	Fail    func(error)
	// SetPodFaults tells the kubelet the faults of a pod. A member ends its own process with it.
	SetPodFaults func(pod string, faults fault.Member)
}

// Fleet runs a fake member in the simulated pod of each member, as steps of an engine.
type Fleet struct {
	ctx     context.Context //nolint:containedctx // steps take no arguments
	options FleetOptions
	faults  map[string]fault.Member
	volumes map[types.UID]*volume
	running []*fake
	roles   allRoles
}

// Place is where a member belongs.
type Place struct {
	// Cluster keeps apart the members of two databases in one namespace.
	Cluster  string
	Resource kube.Ref
	Group    string
	Index    int
	// Set is the name of its StatefulSet; empty for a bare Pod.
	Set string
	// Claims are the names of those that it has to itself.
	Claims []string
	// Founders is how many members a cluster that is founded now has room for; 0 is as many as Set asks for.
	Founders int
	// Stateless says that it has no role and no data, whatever the spec says.
	Stateless bool
	// ScaledAway says that nothing asks for its pod any more.
	ScaledAway bool
}

type volume struct {
	// owner is the Cluster of its member.
	owner string
	// lasts says that a member can come back on it, since it is a claim or in a StatefulSet.
	lasts bool
	// pod is the last that ran on it.
	pod   types.UID
	saved PersistentState
}

// NewFleet returns a fleet with no members yet.
func NewFleet(ctx context.Context, options FleetOptions) *Fleet {
	f := &Fleet{ctx: ctx, options: options, faults: map[string]fault.Member{}, volumes: map[types.UID]*volume{}}
	options.Cache.OnChange(f.observe)
	options.Cache.OnChange(f.observeSurroundings)
	return f
}

// SetFaults sets the faults of the members in pods of that name.
func (f *Fleet) SetFaults(pod string, faults fault.Member) {
	f.faults[pod] = faults
	f.wakeAll()
}

// Start runs a pod's containers. A pod that is no member is simply ready.
func (f *Fleet) Start(pod *corev1.Pod, ready func(bool)) (stop func()) {
	place, ok := f.options.Place(pod.Name)
	if !ok {
		ready(true)
		return func() {}
	}
	m := &fake{fleet: f, pod: pod, place: place, ready: ready, started: !f.options.Spec.Can(Start),
		cancelTimer: func() {}}
	m.reader = f.options.Spec.NewReader(kube.RefOf(pod), place.Resource, f.options.Cache.Get)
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
	m.replicate()
	f.announce(m)
	return m.stop
}

// volumeOf finds the member's first claim. A member with none keeps its identity for as long as its StatefulSet or
// its resource exists, unless it has left.
func (f *Fleet) volumeOf(m *fake) *volume {
	var claims []types.UID
	for _, name := range m.place.Claims {
		ref := kube.Ref{Kind: kube.ClaimKind, Namespace: m.pod.Namespace, Name: name}
		if claim := f.options.Cache.Get(ref); claim != nil {
			claims = append(claims, claim.GetUID())
		}
	}
	key := types.UID(m.pod.Name)
	if set := m.statefulSet(); set != nil {
		key = set.UID + "/" + key
	} else if resource := f.options.Cache.Get(m.place.Resource); resource != nil {
		key = resource.GetUID() + "/" + key
	}
	id := key
	if len(claims) > 0 {
		key = claims[max(0, slices.IndexFunc(claims, func(uid types.UID) bool { return f.volumes[uid] != nil }))]
		id = key
	} else if v := f.volumes[key]; v != nil && v.saved.Phase == Left && v.pod != m.pod.UID {
		id = m.pod.UID
		delete(f.volumes, key)
	}
	if f.volumes[key] == nil {
		f.volumes[key] = &volume{
			owner: m.place.Cluster, saved: PersistentState{ID: string(id), Group: m.place.Group, Index: m.place.Index},
		}
	}
	f.volumes[key].pod, f.volumes[key].lasts = m.pod.UID, len(claims) > 0 || m.place.Set != ""
	return f.volumes[key]
}

// isInUse reports whether a member runs on the volume, or is expected back on it.
func (f *Fleet) isInUse(v *volume) bool {
	if slices.ContainsFunc(f.running, func(m *fake) bool { return m.volume == v }) {
		return true
	}
	place, isMember := f.options.Place(v.saved.Name)
	return v.lasts && isMember && !place.ScaledAway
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
		needsSet := isSet && m.volume.saved.Phase == Joining && (!f.isLarge() || m.process.awaitsOthers())
		if m.reader.notice(obj) || isMemberObject && m.pod.Name == pod || needsSet {
			m.wake()
		}
	}
}

// forget drops the volumes that went with an object.
func (f *Fleet) forget(gone kube.Object) {
	for key := range f.volumes {
		if uid := gone.GetUID(); len(key) >= len(uid) && key[:len(uid)] == uid {
			delete(f.volumes, key)
			f.wakeConcerned(nil)
		}
	}
}

func (f *Fleet) wakeAll() {
	for _, m := range f.running {
		m.wake()
	}
}

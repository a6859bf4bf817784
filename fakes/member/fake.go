package member

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// fake is the Host of one Process.
type fake struct {
	fleet   *Fleet
	pod     *corev1.Pod
	place   Place
	volume  *volume
	process *Process
	reader  *Reader
	ready   func(bool)

	queued, stopped, wasReady bool
	started                   bool
	cancelTimer               func()
}

func (m *fake) wake() {
	if !m.queued {
		m.queued = true
		m.fleet.options.Engine.Post("member "+m.pod.Name, 0, m.step)
	}
}

func (m *fake) step() {
	m.queued = false
	if m.stopped {
		return
	}
	m.replicate()
	err := m.process.Step(m.fleet.ctx, m.view())
	if ready := m.process.Ready(); ready != m.wasReady {
		m.wasReady = ready
		m.ready(ready)
	}
	wait := m.process.Busy()
	switch {
	case err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err): // the watch brings what won
	case errors.Is(err, ErrRetry):
		wait = retryAfter
	default:
		m.fleet.options.Fail(fmt.Errorf("member %s: %w", m.pod.Name, err))
	}
	m.cancelTimer()
	if wait > 0 {
		m.cancelTimer = m.fleet.options.Engine.After(wait, m.wake)
	}
}

func (m *fake) view() View {
	f := m.fleet
	view := View{Set: m.statefulSet(), First: true, Faults: f.faults[m.pod.Name], Started: m.started,
		Reader: m.reader, Roles: m.roles()}
	view.Resource, view.Founders = f.options.Cache.Get(m.place.Resource), m.place.Founders
	if object := f.options.Spec.Object; object != nil {
		view.Object = f.options.Cache.Get(object.Of(m.pod.Namespace, m.pod.Name))
	}
	view.Peers = make([]PersistentState, 0, len(f.running))
	for _, peer := range f.running {
		if m.reaches(peer) {
			view.Peers = append(view.Peers, peer.volume.saved)
		}
	}
	for _, v := range f.volumes {
		// Nobody could ever join a cluster that is only on the retained volume of a member that was scaled away.
		if v.owner == m.volume.owner && v.saved.serves() && f.isInUse(v) {
			view.First = false
			break
		}
	}
	return view
}

func (m *fake) reaches(peer *fake) bool {
	faults := m.fleet.faults
	return peer != m && m.started && peer.started && peer.volume.owner == m.volume.owner &&
		!faults[m.pod.Name].Partitioned && !faults[peer.pod.Name].Partitioned
}

func (m *fake) stop() {
	f := m.fleet
	m.stopped = true
	m.cancelTimer()
	m.stopReplicating()
	f.running = slices.DeleteFunc(f.running, func(other *fake) bool { return other == m })
	// A peer whose step is still queued must not miss that this member left, and count its entry for ever.
	for _, peer := range f.running {
		if m.reaches(peer) {
			_ = peer.process.mergePeers(m.volume.saved) // a fake's Save has no error
		}
	}
	f.announce(m)
}

func (m *fake) statefulSet() *appsv1.StatefulSet {
	return kube.Get[*appsv1.StatefulSet](m.fleet.options.Cache, kube.StatefulSetKind, m.pod.Namespace, m.place.Set)
}

func (m *fake) Save(saved PersistentState) error {
	m.volume.saved = saved
	m.fleet.announce(m)
	return nil
}

func (m *fake) Journal(event trace.Member) error {
	event.Pod, event.PodUID = m.pod.Name, m.pod.UID
	m.fleet.options.Journal(time.Now(), event)
	return nil
}

func (m *fake) Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error) {
	patched, err := m.fleet.options.API.Patch(ctx, ref, subresource, patch)
	if err == nil {
		m.fleet.options.Cache.Apply(kube.Change{Type: watch.Modified, Object: patched})
	}
	return patched, err
}

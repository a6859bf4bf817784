package model

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// TakesDown returns the member whose pod a change that has not been applied yet deletes, and the
// operator's write that is behind it; nothing if the operator is not, or if the member is being removed.
func (w *World) TakesDown(e *trace.Event) (*Member, *trace.Event) {
	if e.Cluster != trace.Main || !w.Deletes(e) || w.Deletion() != nil {
		return nil, nil
	}
	pod, _ := e.Change.Object.(*corev1.Pod)
	if pod == nil {
		return nil, nil
	}
	m := w.MemberIn(pod.Name)
	if m == nil || !m.InRange() || m.Removal != nil || w.Released(pod) {
		return nil, nil
	}
	if write := w.behind(e, m, pod); write != nil && write.Actor == trace.ByOperator {
		return m, write
	}
	return nil, nil
}

// behind works from the state, since a real cluster does not say which of its controllers deleted a pod.
func (w *World) behind(e *trace.Event, m *Member, pod *corev1.Pod) *trace.Event {
	set := m.Set()
	switch {
	case e.Actor == trace.ByOperator || e.Actor == trace.ByScenario:
		return e
	case w.strikes(m, "kill-pod") || w.strikes(m, "lose-node"):
		return nil
	case set.Deletion != nil:
		if slices.Contains(set.Deletion.Change.Object.GetFinalizers(), metav1.FinalizerOrphanDependents) {
			return nil
		}
		return w.DeletedBy(set.Deletion)
	case !metav1.IsControlledBy(pod, set.Object):
		return w.DeletedBy(set.lastDeletion)
	case set.Object.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType && set.Rollout.At > w.bornAt(pod):
		return set.Rollout
	}
	return nil
}

// DeletedBy follows an accepted delete up the owner references, to the one that set the collector off. It is e itself if none did.
func (w *World) DeletedBy(e *trace.Event) *trace.Event {
	if e == nil || e.Actor == trace.ByOperator || e.Actor == trace.ByScenario {
		return e
	}
	var last *trace.Event
	for _, owner := range e.Change.Object.GetOwnerReferences() {
		// The collector waits for the last owner.
		if cause := w.deletedBy[owner.UID]; cause != nil && (last == nil || cause.At > last.At) {
			last = cause
		}
	}
	return cmp.Or(last, e)
}

func (w *World) bornAt(obj kube.Object) time.Duration {
	if birth := w.Birth(obj); birth != nil {
		return birth.At
	}
	return 0
}

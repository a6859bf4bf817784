package model

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// classify adds to a transition which group, and which member in a bare Pod, its object is for.
func (ms *Members) classify(t Transition) Transition {
	if t.group = ms.groupFor(t.Event); t.group == nil {
		return t
	}
	pod, ok := t.Change.Object.(*corev1.Pod)
	if !ok {
		return t
	}
	m := ms.formerlyOn(ms.ownClaims(pod))
	if m == nil || m.Name == pod.Name || m.Group() != t.group || ms.byPod[pod.Name] != nil {
		m = ms.get(pod.Name)
	} else {
		ms.rename(m, pod.Name, t.Event)
	}
	m.bare, m.set, m.Ordinal, m.group, m.podUID, m.containers = true, "", 0, t.group, pod.UID, containerNames(pod)
	t.newPod, ms.sorted = m, nil
	return t
}

// formerlyOn returns the member that had just those claims, and has no pod that runs; or nil.
func (ms *Members) formerlyOn(claims []string) *Member {
	if len(claims) == 0 {
		return nil
	}
	if m := ms.byClaim[claims[0]]; m != nil && m.isVacant() && slices.Equal(m.claims, claims) {
		return m
	}
	return nil
}

// rename moves a member to a pod of another name. The old pod must still go, so it stays known as a removed member's.
func (ms *Members) rename(m *Member, pod string, e *trace.Event) {
	old := m.Name
	delete(ms.byPod, old)
	ghost := ms.get(old)
	ghost.bare, ghost.set, ghost.group, ghost.podUID, ghost.Removal = true, "", m.group, m.podUID, e
	m.Name, ms.byPod[pod] = pod, m
}

// ownClaims are the claims that a pod mounts, but for those that members share, and the scenario's.
func (ms *Members) ownClaims(pod *corev1.Pod) (names []string) {
	s := ms.state
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim == nil {
			continue
		}
		name := v.PersistentVolumeClaim.ClaimName
		claim := s.Objects.Main.Get(kube.Ref{Kind: kube.ClaimKind, Namespace: s.Header.Namespace, Name: name})
		owner, known := ms.byClaim[name]
		if (!known || owner != nil) && (claim == nil || !s.Objects.byScenario.Has(claim.GetUID())) {
			names = append(names, name)
		}
	}
	return names
}

func (ms *Members) takeClaims(m *Member, pod *corev1.Pod) {
	m.claims = nil
	for _, name := range ms.ownClaims(pod) {
		other := ms.byClaim[name]
		if other != nil && other != m {
			other.claims = slices.DeleteFunc(other.claims, func(claim string) bool { return claim == name })
		}
		if other != nil && other != m && other.Pod() != nil && !other.isVacant() {
			ms.byClaim[name] = nil
		} else {
			ms.byClaim[name], m.claims = m, append(m.claims, name)
		}
	}
}

// applyPod is called while the cache still has the pod as it was.
func (ms *Members) applyPod(t Transition, pod *corev1.Pod) {
	m := ms.byPod[pod.Name]
	if _, _, numbered := kube.SplitOrdinal(pod.Name); m == nil && numbered {
		m = ms.get(pod.Name)
	}
	if m == nil || m.bare && m.podUID != pod.UID {
		return
	}
	if t.Change.Type == watch.Added || t.newPod != nil {
		ms.takeClaims(m, pod)
	}
	if t.newPod != nil && !m.InRange() {
		m.add(t.Event)
	}
	switch was, is := m.Available(), t.Change.Type != watch.Deleted && isAvailable(pod); {
	case is && !was:
		m.upAt, m.readyAt = t.At, cmp.Or(m.readyAt, &t.At)
	case was && !is:
		m.downAt = t.At
		_, m.downBy = t.TakesDown()
		ms.state.Period.MemberWentDown = ms.state.Period.MemberWentDown || m.InService()
	}
	if !m.bare || !t.Deletes() {
		return
	}
	if write := t.behind(m, pod); write != nil && write.Actor == trace.ByOperator {
		if m.InRange() && m.mayBeRemovedBy(write) {
			m.suspend(write)
		}
		// A member that has left, and whose pod the operator has deleted, is not coming back.
		if m.Is("left") {
			m.confirmRemoval()
		}
	}
}

// mayBeRemovedBy reports whether the operator's write, which deletes a bare Pod, may be meant as the end of its member.
func (m *Member) mayBeRemovedBy(write *trace.Event) bool {
	return m.Removal != nil || m.Group().mayShrink(write.Change.Sent)
}

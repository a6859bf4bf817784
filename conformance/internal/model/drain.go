package model

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// chooseEvictees notes the pods that stand on the nodes of a drain as it begins. Their successors are not its concern.
func (f *Fault) chooseEvictees(members *Members) {
	for _, m := range members.All() {
		named := f.Hits(m) || f.Member == nil && (f.Group == "" || f.Group == m.Group().Name)
		if pod := m.Pod(); named && pod != nil && pod.Spec.NodeName != "" {
			f.evictees = append(f.evictees, pod)
		}
	}
}

// Undrained returns the pods that a drain still waits for, as they are now.
// Nothing is owed once the resource is deleted.
func (s *State) Undrained(f *Fault) (pods []*corev1.Pod) {
	for _, pod := range f.evictees {
		if now, ok := s.Objects.Main.ByUID(pod.UID).(*corev1.Pod); ok && !f.Ended && s.Resource.Lives() {
			pods = append(pods, now)
		}
	}
	return pods
}

// Drain returns the first drain that has not ended; or nil.
func (fs *Faults) Drain() *Fault {
	if i := slices.IndexFunc(fs.All, func(f *Fault) bool { return f.Traits.Evicts && !f.Ended }); i >= 0 {
		return fs.All[i]
	}
	return nil
}

// IsDrained reports whether a drain has asked for the member's present pod to go.
func (m *Member) IsDrained() bool {
	pod := m.Pod()
	return pod != nil && slices.ContainsFunc(m.state.Faults.All, func(f *Fault) bool {
		return slices.ContainsFunc(f.evictees, func(evictee *corev1.Pod) bool { return evictee.UID == pod.UID })
	})
}

// Evicts returns the pod that the event evicts for a drain; or nil. An eviction is the one create that deletes.
func (t Transition) Evicts() *corev1.Pod {
	if t.Actor != trace.ByScenario || !t.Deletes() || t.Change.Verb != "create" {
		return nil
	}
	pod, _ := t.Before().(*corev1.Pod)
	return pod
}

// BudgetsOver returns the PodDisruptionBudgets that select a pod.
func (o *Objects) BudgetsOver(pod *corev1.Pod) []*policyv1.PodDisruptionBudget {
	return slices.DeleteFunc(kube.List[*policyv1.PodDisruptionBudget](&o.Main, kube.BudgetKind),
		func(budget *policyv1.PodDisruptionBudget) bool {
			return !selectorOf(budget).Matches(labels.Set(pod.Labels))
		})
}

// HealthyUnder counts the pods that a PodDisruptionBudget's status would count, if it were up to date.
func (o *Objects) HealthyUnder(budget *policyv1.PodDisruptionBudget) int {
	selector := selectorOf(budget)
	return o.Count(kube.PodKind, func(obj kube.Object) bool {
		pod, _ := obj.(*corev1.Pod)
		return isAvailable(pod) && selector.Matches(labels.Set(pod.Labels))
	})
}

func selectorOf(budget *policyv1.PodDisruptionBudget) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

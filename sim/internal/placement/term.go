package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// term picks pods, and names the label of a node that makes two of them neighbours.
type term struct {
	key      string
	selector labels.Selector
}

func (t term) matches(pod *corev1.Pod) bool { return t.selector.Matches(labels.Set(pod.Labels)) }

// newTerm takes a namespace selector to match the pod's own namespace, which is the only one with pods here.
func newTerm(pod *corev1.Pod, from *corev1.PodAffinityTerm) term {
	selector, err := metav1.LabelSelectorAsSelector(from.LabelSelector)
	elsewhere := from.NamespaceSelector == nil && len(from.Namespaces) > 0 &&
		!slices.Contains(from.Namespaces, pod.Namespace)
	if err != nil || elsewhere {
		return term{key: from.TopologyKey, selector: labels.Nothing()}
	}
	narrow := func(keys []string, operator selection.Operator) {
		for _, key := range keys {
			value, has := pod.Labels[key]
			if like, err := labels.NewRequirement(key, operator, []string{value}); has && err == nil {
				selector = selector.Add(*like)
			}
		}
	}
	narrow(from.MatchLabelKeys, selection.In)
	narrow(from.MismatchLabelKeys, selection.NotIn)
	return term{key: from.TopologyKey, selector: selector}
}

func newTerms(pod *corev1.Pod, from []corev1.PodAffinityTerm) (terms []term) {
	for i := range from {
		terms = append(terms, newTerm(pod, &from[i]))
	}
	return terms
}

func affinityOf(pod *corev1.Pod) []term {
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		return newTerms(pod, a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	return nil
}

func antiAffinityOf(pod *corev1.Pod) []term {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return newTerms(pod, a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	return nil
}

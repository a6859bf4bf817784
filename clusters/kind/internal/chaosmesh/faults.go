package chaosmesh

import (
	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// Fault is one Chaos Mesh object.
type Fault interface {
	v1alpha1.StatefulObject
}

// Owns reports whether objects of a kind are Chaos Mesh's own.
func Owns(kind schema.GroupVersionKind) bool { return kind.Group == v1alpha1.SchemeGroupVersion.Group }

// KillPod deletes a pod with its own grace period, where Chaos Mesh's default is none.
func KillPod(pod *corev1.Pod) Fault {
	fault := podFault(v1alpha1.PodKillAction, pod)
	fault.Spec.GracePeriod = ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	return fault
}

// KillContainers kills those containers of a pod, once.
func KillContainers(pod *corev1.Pod, names []string) Fault {
	fault := podFault(v1alpha1.ContainerKillAction, pod)
	fault.Spec.ContainerNames = names
	return fault
}

// FailPod replaces the pod's images with one that does nothing, until it is removed.
func FailPod(pod *corev1.Pod) Fault { return podFault(v1alpha1.PodFailureAction, pod) }

// Partition drops all packets between two groups of running pods, until it is removed.
func Partition(these, those []*corev1.Pod) Fault {
	return &v1alpha1.NetworkChaos{Spec: v1alpha1.NetworkChaosSpec{
		Action:      v1alpha1.PartitionAction,
		Direction:   v1alpha1.Both,
		PodSelector: selectPods(these...),
		Target:      ptr.To(selectPods(those...)),
	}}
}

func podFault(action v1alpha1.PodChaosAction, pod *corev1.Pod) *v1alpha1.PodChaos {
	return &v1alpha1.PodChaos{Spec: v1alpha1.PodChaosSpec{
		Action:            action,
		ContainerSelector: v1alpha1.ContainerSelector{PodSelector: selectPods(pod)},
	}}
}

func selectPods(pods ...*corev1.Pod) v1alpha1.PodSelector {
	names := map[string][]string{}
	for _, pod := range pods {
		names[pod.Namespace] = append(names[pod.Namespace], pod.Name)
	}
	return v1alpha1.PodSelector{Mode: v1alpha1.AllMode, Selector: v1alpha1.PodSelectorSpec{Pods: names}}
}

package builtin

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func validatePod(c check, pod, old *corev1.Pod, minor int) {
	if old != nil && kind.Same(&pod.Spec, &old.Spec) {
		return
	}
	validatePodSpec(c, &pod.Spec, minor)
	for i, container := range pod.Spec.Containers {
		if container.Image != strings.TrimSpace(container.Image) {
			c.in("containers").index(i).in("image").invalid(container.Image, "must not have leading or trailing whitespace")
		}
	}
	for i, volume := range pod.Spec.Volumes {
		for j, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source.ServiceAccountToken != nil && pod.Spec.ServiceAccountName == "" {
				c.in("volumes").index(i).in("projected.sources").index(
					j).in("serviceAccountToken").forbidden("must not be specified when serviceAccountName is not set")
			}
		}
	}
	switch {
	case old != nil:
		validatePodChange(c, &pod.Spec, &old.Spec)
	case pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0:
		c.in("nodeName").forbidden("cannot be set until all schedulingGates have been cleared")
	}
}

func validatePodChange(c check, spec, old *corev1.PodSpec) {
	const sameContainers = "pod updates may not add or remove containers"
	switch deadline, before := spec.ActiveDeadlineSeconds, old.ActiveDeadlineSeconds; {
	case len(spec.Containers) != len(old.Containers):
		c.in("containers").forbidden(sameContainers)
		return
	case len(spec.InitContainers) != len(old.InitContainers):
		c.in("initContainers").forbidden(sameContainers)
		return
	case deadline != nil && (*deadline < 0 || before != nil && *deadline > *before):
		c.in("activeDeadlineSeconds").invalid(*deadline, "must be less than or equal to previous value")
		return
	case deadline == nil && before != nil:
		c.in("activeDeadlineSeconds").invalid(nil, "must not update from a positive integer to nil value")
	}
	for _, had := range old.Tolerations {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&had) }) {
			c.in("tolerations").forbidden("existing toleration can not be modified except its tolerationSeconds")
		}
	}
	for i, gate := range spec.SchedulingGates {
		// Of two equal gates, the later is the one named.
		if !slices.Contains(old.SchedulingGates, gate) && !slices.Contains(spec.SchedulingGates[i+1:], gate) {
			c.in("schedulingGates").index(i).in("name").forbidden("only deletion is allowed, but found new scheduling gate '" +
				gate.Name + "'")
		}
	}
	rest := spec.DeepCopy()
	for i := range rest.Containers {
		rest.Containers[i].Image = old.Containers[i].Image
	}
	for i := range rest.InitContainers {
		rest.InitContainers[i].Image = old.InitContainers[i].Image
	}
	rest.ActiveDeadlineSeconds, rest.Tolerations, rest.SchedulingGates = old.ActiveDeadlineSeconds, old.Tolerations,
		old.SchedulingGates
	if len(old.SchedulingGates) > 0 {
		for key, value := range old.NodeSelector {
			if spec.NodeSelector[key] != value {
				c.in("nodeSelector").invalid(spec.NodeSelector,
					"only additions to spec.nodeSelector are allowed (no mutations or deletions)")
			}
		}
		rest.NodeSelector = old.NodeSelector
		keepNodeAffinity(rest, old)
	}
	if !equality.Semantic.DeepEqual(rest, old) {
		c.forbidden(
			"pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`," +
				"`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations)")
	}
}

// keepNodeAffinity undoes a change to the node affinity of spec, and to no other affinity.
func keepNodeAffinity(spec, old *corev1.PodSpec) {
	now, before := ptr.Deref(spec.Affinity, corev1.Affinity{}), ptr.Deref(old.Affinity, corev1.Affinity{})
	if now.NodeAffinity = before.NodeAffinity; equality.Semantic.DeepEqual(now, before) {
		spec.Affinity = old.Affinity
	}
}

func validatePodStatus(c check, pod, _ *corev1.Pod) {
	for i, address := range pod.Status.PodIPs {
		c.in("status.podIPs").index(i).ip(address.IP)
	}
	for i, condition := range pod.Status.Conditions {
		switch condition.Type {
		case corev1.PodScheduled, corev1.PodReady, corev1.PodInitialized, corev1.ContainersReady,
			corev1.PodReadyToStartContainers:
		default:
			c.in("status.conditions").index(i).in("Type").is(string(condition.Type), qualifiedName)
		}
	}
}

package builtin

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func pods(minor int) *kind.Kind {
	k := describe(corev1.SchemeGroupVersion, "Pod", "po")
	k.Categories, k.CountsGenerations, k.ReturnsDeleted = inAll, true, true
	k.StatusIgnores = []string{"deletionTimestamp", "ownerReferences"}
	k.Subresources = []string{"attach", "binding", "ephemeralcontainers", "eviction", "exec", "log",
		"portforward", "proxy", "resize"}
	return rules[*corev1.Pod]{
		defaults: defaultPod, mutate: mutatePod, prepare: preparePod,
		validateStatus: validatePodStatus,
		validate:       func(c check, pod, old *corev1.Pod) { validatePod(c.in("spec"), pod, old, minor) },
		prepareStatus: func(pod, old *corev1.Pod) {
			pod.DeletionTimestamp, pod.OwnerReferences = nil, old.OwnerReferences
			orElse(&pod.Status.QOSClass, old.Status.QOSClass)
			orElse(&pod.Status.ObservedGeneration, old.Status.ObservedGeneration)
			for i, condition := range pod.Status.Conditions {
				if had := kube.PodCondition(&old.Status, condition.Type); had != nil {
					orElse(&pod.Status.Conditions[i].ObservedGeneration, had.ObservedGeneration)
				}
			}
		},
		fields: map[string]func(*corev1.Pod) string{
			"spec.nodeName":            func(p *corev1.Pod) string { return p.Spec.NodeName },
			"spec.restartPolicy":       func(p *corev1.Pod) string { return string(p.Spec.RestartPolicy) },
			"spec.schedulerName":       func(p *corev1.Pod) string { return p.Spec.SchedulerName },
			"spec.serviceAccountName":  func(p *corev1.Pod) string { return p.Spec.ServiceAccountName },
			"spec.hostNetwork":         func(p *corev1.Pod) string { return strconv.FormatBool(p.Spec.HostNetwork) },
			"status.phase":             func(p *corev1.Pod) string { return string(p.Status.Phase) },
			"status.podIP":             func(p *corev1.Pod) string { return p.Status.PodIP },
			"status.nominatedNodeName": func(p *corev1.Pod) string { return p.Status.NominatedNodeName },
		},
	}.into(k)
}

func defaultPod(pod *corev1.Pod) {
	defaultPodSpec(&pod.Spec)
	orPoint(&pod.Spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	if *pod.Spec.TerminationGracePeriodSeconds < 0 {
		pod.Spec.TerminationGracePeriodSeconds = new(int64(1))
	}
	eachContainer(&pod.Spec, func(c *corev1.Container) {
		for name, limit := range c.Resources.Limits {
			if c.Resources.Requests == nil {
				c.Resources.Requests = corev1.ResourceList{}
			}
			if _, ok := c.Resources.Requests[name]; !ok {
				c.Resources.Requests[name] = limit.DeepCopy()
			}
		}
		if pod.Spec.HostNetwork {
			for i := range c.Ports {
				orElse(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
			}
		}
	})
	switch status := &pod.Status; {
	case status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP):
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	case len(status.PodIPs) > 0:
		status.PodIP = status.PodIPs[0].IP
	}
}

func mutatePod(c kind.Cluster, pod, old *corev1.Pod) error {
	tolerateLostNodes(&pod.Spec)
	if old != nil {
		orElse(&pod.Spec.Priority, old.Spec.Priority)
		orElse(&pod.Spec.PreemptionPolicy, old.Spec.PreemptionPolicy)
		return nil
	}
	return admitPriority(c, pod)
}

func preparePod(c kind.Cluster, pod, old *corev1.Pod) error {
	if old != nil {
		return nil
	}
	if namespace := c.Find(corev1.Resource("namespaces"), pod.Namespace); namespace != nil {
		if level := namespace.GetLabels()["pod-security.kubernetes.io/enforce"]; level != "" && level != "privileged" {
			return kind.Unsupported("Pod Security admission, which namespace %s asks for", pod.Namespace)
		}
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qosClass(&pod.Spec)}
	if len(pod.Spec.SchedulingGates) > 0 {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: kind.Now(),
			Reason: corev1.PodReasonSchedulingGated, Message: "Scheduling is blocked due to non-empty scheduling gates",
		}}
	}
	return nil
}

func tolerateLostNodes(spec *corev1.PodSpec) {
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
			return (t.Key == taint || t.Key == "") && (t.Effect == corev1.TaintEffectNoExecute || t.Effect == "")
		}) {
			spec.Tolerations = append(spec.Tolerations, corev1.Toleration{
				Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute,
				TolerationSeconds: new(int64(300)),
			})
		}
	}
}

var systemPriorities = map[string]int32{"system-cluster-critical": 2000000000, "system-node-critical": 2000001000}

func admitPriority(c kind.Cluster, pod *corev1.Pod) error {
	name := pod.Spec.PriorityClassName
	priority, found := systemPriorities[name]
	policy := corev1.PreemptLowerPriority
	for _, obj := range c.All(schedulingv1.Resource("priorityclasses")) {
		if class, ok := obj.(*schedulingv1.PriorityClass); ok && (class.Name == name || name == "" && class.GlobalDefault) {
			pod.Spec.PriorityClassName, priority, policy, found = class.Name, class.Value, *class.PreemptionPolicy, true
		}
	}
	switch {
	case name != "" && !found:
		return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name,
			fmt.Errorf("no PriorityClass with name %s was found", name))
	case pod.Spec.Priority != nil && *pod.Spec.Priority != priority:
		return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name,
			fmt.Errorf("the integer value of priority (%d) must not be provided in pod spec", *pod.Spec.Priority))
	}
	pod.Spec.Priority, pod.Spec.PreemptionPolicy = &priority, &policy
	return nil
}

func qosClass(spec *corev1.PodSpec) corev1.PodQOSClass {
	some, exact := false, true
	eachContainer(spec, func(c *corev1.Container) {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := c.Resources.Requests[name], c.Resources.Limits[name]
			some = some || !request.IsZero() || !limit.IsZero()
			exact = exact && !limit.IsZero() && request.Cmp(limit) == 0
		}
	})
	switch {
	case !some:
		return corev1.PodQOSBestEffort
	case exact:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}

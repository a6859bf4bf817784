package builtin

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// validateSelected checks a workload's selector against its template, and reports whether the selector can be read.
func validateSelected(spec check, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) bool {
	spec.in("selector").selector(selector)
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		spec.in("template.metadata.labels").invalid(template.Labels, "`selector` does not match template `labels`")
	}
	return err == nil
}

func validateTemplate(c check, template *corev1.PodTemplateSpec, minor int) {
	c.in("labels").labels(template.Labels)
	c.add(apivalidation.ValidateAnnotations(template.Annotations, c.in("annotations").path)...)
	validatePodSpec(c.in("spec"), &template.Spec, minor)
}

// validateLongLived checks the template of pods that are meant to run for ever.
func validateLongLived(c check, spec *corev1.PodSpec) {
	oneOf(c.in("restartPolicy"), spec.RestartPolicy, corev1.RestartPolicyAlways)
	if spec.ActiveDeadlineSeconds != nil {
		c.in("activeDeadlineSeconds").forbidden("activeDeadlineSeconds is not supported in this kind's pods")
	}
}

func validatePodSpec(c check, spec *corev1.PodSpec, minor int) {
	volumes := validateVolumes(c.in("volumes"), spec.Volumes)
	var names []string
	c.in("containers").needs(len(spec.Containers) > 0)
	for i := range spec.Containers {
		at, container := c.in("containers").index(i), &spec.Containers[i]
		unique(at.in("name"), &names, container.Name)
		validateContainer(at, container, volumes)
		validateHooks(at, container)
	}
	for i := range spec.InitContainers {
		at, container := c.in("initContainers").index(i), &spec.InitContainers[i]
		if unique(at.in("name"), &names, container.Name); container.Name == "" {
			names = names[:len(names)-1]
		}
		validateContainer(at, container, volumes)
		validateInitHooks(at, container, minor)
	}
	oneOf(c.in("restartPolicy"), spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure,
		corev1.RestartPolicyNever)
	oneOf(c.in("dnsPolicy"), spec.DNSPolicy, corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst,
		corev1.DNSDefault, corev1.DNSNone)
	c.in("hostname").optional(spec.Hostname, dnsLabel)
	c.in("subdomain").optional(spec.Subdomain, dnsLabel)
	c.in("nodeName").optional(spec.NodeName, dnsSubdomain)
	c.in("serviceAccountName").optional(spec.ServiceAccountName, dnsSubdomain)
	c.in("priorityClassName").optional(spec.PriorityClassName, dnsSubdomain)
	within(c.in("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1, math.MaxInt32)
	for i, gate := range spec.ReadinessGates {
		c.in("readinessGates").index(i).in("conditionType").is(string(gate.ConditionType), qualifiedName)
	}
	if security := spec.SecurityContext; security != nil {
		within(c.in("securityContext.fsGroup"), security.FSGroup, 0, math.MaxInt32)
		validateIdentity(c.in("securityContext"), security.RunAsUser, security.RunAsGroup, security.SeccompProfile)
	}
	validateScheduling(c, spec)
}

func validateIdentity(c check, user, group *int64, seccomp *corev1.SeccompProfile) {
	within(c.in("runAsUser"), user, 0, math.MaxInt32)
	within(c.in("runAsGroup"), group, 0, math.MaxInt32)
	if at := c.in("seccompProfile.type"); seccomp != nil && at.needs(seccomp.Type != "") {
		oneOf(at, seccomp.Type, corev1.SeccompProfileTypeLocalhost, corev1.SeccompProfileTypeRuntimeDefault,
			corev1.SeccompProfileTypeUnconfined)
	}
}

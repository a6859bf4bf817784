package builtin

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func validateContainer(c check, container *corev1.Container, volumes []string) {
	c.in("name").given(container.Name, dnsLabel)
	c.in("image").needs(container.Image != "")
	oneOf(c.in("imagePullPolicy"), container.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	oneOf(c.in("terminationMessagePolicy"), container.TerminationMessagePolicy, corev1.TerminationMessageReadFile,
		corev1.TerminationMessageFallbackToLogsOnError)
	var ports, paths []string
	for i, port := range container.Ports {
		at := c.in("ports").index(i)
		if at.in("name").optional(port.Name, validation.IsValidPortName); port.Name != "" &&
			len(validation.IsValidPortName(port.Name)) == 0 {
			unique(at.in("name"), &ports, port.Name)
		}
		if at.in("containerPort").needs(port.ContainerPort != 0) {
			at.in("containerPort").port(port.ContainerPort)
		}
		at.in("protocol").protocol(port.Protocol)
	}
	for i, mount := range container.VolumeMounts {
		at := c.in("volumeMounts").index(i)
		if at.in("name").needs(mount.Name != ""); !slices.Contains(volumes, mount.Name) {
			at.add(field.NotFound(at.in("name").path, mount.Name))
		}
		if at.in("mountPath").needs(mount.MountPath != ""); slices.Contains(paths, mount.MountPath) {
			at.in("mountPath").invalid(mount.MountPath, "must be unique")
		}
		paths = append(paths, mount.MountPath)
	}
	validateEnvironment(c, container)
	validateResources(c.in("resources"), &container.Resources)
	if security := container.SecurityContext; security != nil {
		validateIdentity(c.in("securityContext"), security.RunAsUser, security.RunAsGroup, security.SeccompProfile)
	}
}

func validateResources(c check, resources *corev1.ResourceRequirements) {
	for name, limit := range resources.Limits {
		validateResource(c.in("limits").key(string(name)), name, limit.Sign())
	}
	for name, request := range resources.Requests {
		validateResource(c.in("requests").key(string(name)), name, request.Sign())
		if limit, ok := resources.Limits[name]; ok && request.Cmp(limit) > 0 {
			c.in("requests").invalid(request.String(),
				fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String()))
		}
	}
}

func validateResource(c check, name corev1.ResourceName, sign int) {
	standard := name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
	if !standard && !strings.Contains(string(name), "/") &&
		!strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
		c.invalid(name, "must be a standard resource for containers")
	}
	if sign < 0 {
		c.invalid(name, apivalidation.IsNegativeErrorMsg)
	}
}

func validateEnvironment(c check, container *corev1.Container) {
	for i, variable := range container.Env {
		at := c.in("env").index(i)
		at.in("name").given(variable.Name, validation.IsRelaxedEnvVarName)
		if variable.ValueFrom != nil {
			validateValueFrom(at.in("valueFrom"), variable.ValueFrom, variable.Value)
		}
	}
	for i, source := range container.EnvFrom {
		at := c.in("envFrom").index(i)
		at.in("prefix").optional(source.Prefix, validation.IsRelaxedEnvVarName)
		if source.ConfigMapRef != nil {
			at.in("configMapRef.name").given(source.ConfigMapRef.Name, dnsSubdomain)
		}
		if source.SecretRef != nil {
			at.in("secretRef.name").given(source.SecretRef.Name, dnsSubdomain)
		}
		if count(source.ConfigMapRef != nil, source.SecretRef != nil) != 1 {
			c.in("envFrom").invalid("", "must specify exactly one of: `configMapRef` or `secretRef`")
		}
	}
}

func validateValueFrom(c check, from *corev1.EnvVarSource, value string) {
	validateFieldRef(c.in("fieldRef"), from.FieldRef, "metadata.name", "metadata.namespace",
		"metadata.uid", "spec.nodeName",
		"spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	if ref := from.ResourceFieldRef; ref != nil && c.in("resourceFieldRef.resource").needs(ref.Resource != "") &&
		!strings.Contains(ref.Resource, ".hugepages-") {
		oneOf(c.in("resourceFieldRef.resource"), ref.Resource,
			"limits.cpu", "limits.ephemeral-storage", "limits.memory", "requests.cpu", "requests.ephemeral-storage",
			"requests.memory")
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		c.in("configMapKeyRef.name").is(ref.Name, dnsSubdomain)
		c.in("configMapKeyRef.key").given(ref.Key, configKey)
	}
	if ref := from.SecretKeyRef; ref != nil {
		c.in("secretKeyRef.name").is(ref.Name, dnsSubdomain)
		c.in("secretKeyRef.key").given(ref.Key, configKey)
	}
	if count(from.FieldRef != nil, from.ResourceFieldRef != nil, from.ConfigMapKeyRef != nil, from.SecretKeyRef != nil,
		from.FileKeyRef != nil) != 1 || value != "" {
		c.invalid("", "must have exactly one source, and may not be specified when `value` is not empty")
	}
}

// exposedFields are those that a pod may read of itself somewhere.
var exposedFields = []string{
	"metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName",
	"spec.restartPolicy",
	"spec.serviceAccountName", "spec.schedulerName", "status.phase", "status.hostIP", "status.hostIPs",
	"status.podIP", "status.podIPs",
}

func validateFieldRef(c check, ref *corev1.ObjectFieldSelector, allowed ...string) {
	switch at := c.in("fieldPath"); {
	case ref == nil || !at.needs(ref.FieldPath != ""):
	case ref.FieldPath == "spec.host", strings.HasPrefix(ref.FieldPath, "metadata.labels['"),
		strings.HasPrefix(ref.FieldPath, "metadata.annotations['"):
	case !slices.Contains(exposedFields, ref.FieldPath):
		at.invalid(ref.FieldPath, "error converting fieldPath: field label not supported: "+ref.FieldPath)
	default:
		oneOf(at, ref.FieldPath, allowed...)
	}
}

// validateHooks checks probes and lifecycle handlers.
func validateHooks(c check, container *corev1.Container) {
	validateProbe(c.in("livenessProbe"), container.LivenessProbe, true)
	validateProbe(c.in("readinessProbe"), container.ReadinessProbe, false)
	validateProbe(c.in("startupProbe"), container.StartupProbe, true)
	if lifecycle := container.Lifecycle; lifecycle != nil {
		for name, h := range map[string]*corev1.LifecycleHandler{"lifecycle.postStart": lifecycle.PostStart,
			"lifecycle.preStop": lifecycle.PreStop} {
			if h != nil && h.Sleep == nil {
				validateHandler(c.in(name), corev1.ProbeHandler{Exec: h.Exec, HTTPGet: h.HTTPGet, TCPSocket: h.TCPSocket})
			}
		}
	}
}

// validateInitHooks allows hooks only in a sidecar.
func validateInitHooks(c check, container *corev1.Container, minor int) {
	switch policy := container.RestartPolicy; {
	case policy == nil:
	case *policy == corev1.ContainerRestartPolicyAlways:
		validateHooks(c, container)
		return
	case minor < 35:
		oneOf(c.in("restartPolicy"), *policy, corev1.ContainerRestartPolicyAlways)
	default:
		oneOf(c.in("restartPolicy"), *policy, corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyNever,
			corev1.ContainerRestartPolicyOnFailure)
	}
	c.forbiddenIfSet("may not be set for init containers without restartPolicy=Always", map[string]bool{
		"lifecycle": container.Lifecycle != nil, "livenessProbe": container.LivenessProbe != nil,
		"readinessProbe": container.ReadinessProbe != nil, "startupProbe": container.StartupProbe != nil,
	})
}

func validateProbe(c check, probe *corev1.Probe, oneSuccess bool) {
	if probe == nil {
		return
	}
	validateHandler(c, probe.ProbeHandler)
	atLeast(c.in("initialDelaySeconds"), &probe.InitialDelaySeconds, 0)
	atLeast(c.in("timeoutSeconds"), &probe.TimeoutSeconds, 0)
	atLeast(c.in("periodSeconds"), &probe.PeriodSeconds, 0)
	atLeast(c.in("successThreshold"), &probe.SuccessThreshold, 0)
	atLeast(c.in("failureThreshold"), &probe.FailureThreshold, 0)
	if oneSuccess && probe.SuccessThreshold != 1 {
		c.in("successThreshold").invalid(probe.SuccessThreshold, "must be 1")
	}
}

func validateHandler(c check, h corev1.ProbeHandler) {
	choice := alternatives{check: c, what: "handler type"}
	if at, ok := choice.takes("exec", h.Exec != nil); ok {
		at.in("command").needs(len(h.Exec.Command) > 0)
	}
	if at, ok := choice.takes("httpGet", h.HTTPGet != nil); ok {
		at.in("port").portOrName(h.HTTPGet.Port)
		oneOf(at.in("scheme"), h.HTTPGet.Scheme, corev1.URISchemeHTTP, corev1.URISchemeHTTPS)
	}
	if at, ok := choice.takes("tcpSocket", h.TCPSocket != nil); ok {
		at.in("port").portOrName(h.TCPSocket.Port)
	}
	if at, ok := choice.takes("grpc", h.GRPC != nil); ok {
		at.in("port").port(h.GRPC.Port)
	}
	c.needs(choice.taken)
}

package builtin

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var templatePath = specPath.Child("template")

// validateSelected checks a workload's selector against its template.
func validateSelected(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) field.ErrorList {
	path := specPath.Child("selector")
	errs := metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path)
	if selector == nil {
		errs = append(errs, field.Required(path, ""))
	} else if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		errs = append(errs, field.Invalid(path, selector, "empty selector is invalid"))
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		errs = append(errs, field.Invalid(templatePath.Child("metadata", "labels"), template.Labels, "`selector` does not match template `labels`"))
	}
	return errs
}

// validateTemplate is given the names of the volumes that the controller adds.
func validateTemplate(template *corev1.PodTemplateSpec, path *field.Path, volumes []string, restart ...corev1.RestartPolicy) field.ErrorList {
	return slices.Concat(
		metavalidation.ValidateLabels(template.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(template.Annotations, path.Child("annotations")),
		validatePodSpec(&template.Spec, path.Child("spec"), volumes),
		oneOf(path.Child("spec", "restartPolicy"), template.Spec.RestartPolicy, restart...),
	)
}

func validatePodSpec(spec *corev1.PodSpec, path *field.Path, added []string) (errs field.ErrorList) {
	var volumes, containers []string
	for i, volume := range spec.Volumes {
		errs = append(errs, uniqueLabel(&volumes, volume.Name, path.Child("volumes").Index(i).Child("name"))...)
	}
	volumes = append(volumes, added...)
	if len(spec.Containers) == 0 {
		errs = append(errs, field.Required(path.Child("containers"), ""))
	}
	check := func(list []corev1.Container, path *field.Path) {
		for i := range list {
			errs = append(errs, uniqueLabel(&containers, list[i].Name, path.Index(i).Child("name"))...)
			errs = append(errs, validateContainer(&list[i], path.Index(i), volumes)...)
		}
	}
	check(spec.Containers, path.Child("containers"))
	check(spec.InitContainers, path.Child("initContainers"))
	if spec.Hostname != "" {
		errs = append(errs, each(path.Child("hostname"), spec.Hostname, validation.IsDNS1123Label(spec.Hostname))...)
	}
	if spec.Subdomain != "" {
		errs = append(errs, each(path.Child("subdomain"), spec.Subdomain, validation.IsDNS1123Label(spec.Subdomain))...)
	}
	return errs
}

// uniqueLabel checks a name and adds it to seen.
func uniqueLabel(seen *[]string, name string, path *field.Path) field.ErrorList {
	switch {
	case name == "":
		return field.ErrorList{field.Required(path, "")}
	case slices.Contains(*seen, name):
		return field.ErrorList{field.Duplicate(path, name)}
	}
	*seen = append(*seen, name)
	return each(path, name, validation.IsDNS1123Label(name))
}

func validateContainer(c *corev1.Container, path *field.Path, volumes []string) (errs field.ErrorList) {
	if c.Image == "" {
		errs = append(errs, field.Required(path.Child("image"), ""))
	}
	for i, port := range c.Ports {
		path := path.Child("ports").Index(i)
		if port.Name != "" {
			errs = append(errs, each(path.Child("name"), port.Name, validation.IsValidPortName(port.Name))...)
		}
		if port.ContainerPort == 0 {
			errs = append(errs, field.Required(path.Child("containerPort"), ""))
		} else {
			errs = append(errs, each(path.Child("containerPort"), port.ContainerPort, validation.IsValidPortNum(int(port.ContainerPort)))...)
		}
	}
	for i, mount := range c.VolumeMounts {
		if !slices.Contains(volumes, mount.Name) {
			errs = append(errs, field.NotFound(path.Child("volumeMounts").Index(i).Child("name"), mount.Name))
		}
		if mount.MountPath == "" {
			errs = append(errs, field.Required(path.Child("volumeMounts").Index(i).Child("mountPath"), ""))
		}
	}
	for name, request := range c.Resources.Requests {
		if limit, ok := c.Resources.Limits[name]; ok && request.Cmp(limit) > 0 {
			errs = append(errs, field.Invalid(path.Child("resources", "requests"), request.String(),
				fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String())))
		}
	}
	return errs
}

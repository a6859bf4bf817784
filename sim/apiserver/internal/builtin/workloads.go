package builtin

import (
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func workloads() []*kind.Kind {
	return []*kind.Kind{
		deployments(), replicaSets(), daemonSets(),
		rules[*appsv1.ControllerRevision]{validate: func(revision, old *appsv1.ControllerRevision) field.ErrorList {
			if old == nil {
				return nil
			}
			return immutable(string(revision.Data.Raw), string(old.Data.Raw), field.NewPath("data"))
		}}.into(describe(appsv1.SchemeGroupVersion, "ControllerRevision")),
	}
}

func workload(name, shortName string) *kind.Kind {
	k := describe(appsv1.SchemeGroupVersion, name, shortName)
	k.Categories, k.CountsGenerations = inAll, true
	return k
}

// scaleOf is given a workload's defaulted replicas, those in its status, and its selector.
func scaleOf[T kube.Object](parts func(T) (*int32, int32, *metav1.LabelSelector)) *kind.Scale {
	return &kind.Scale{
		Path: []string{"spec", "replicas"},
		Read: func(obj kube.Object) (*int32, int32, string) {
			typed, _ := obj.(T)
			spec, status, selector := parts(typed)
			return spec, status, metav1.FormatLabelSelector(selector)
		},
		Write: func(obj kube.Object, replicas int32) error {
			typed, _ := obj.(T)
			spec, _, _ := parts(typed)
			*spec = replicas
			return nil
		},
	}
}

// validateWorkload is given the selector twice for a create.
func validateWorkload(selector, oldSelector *metav1.LabelSelector, template *corev1.PodTemplateSpec) field.ErrorList {
	return slices.Concat(
		validateSelected(selector, template),
		validateTemplate(template, templatePath, nil, corev1.RestartPolicyAlways),
		immutable(selector, oldSelector, specPath.Child("selector")),
	)
}

func deployments() *kind.Kind {
	k := workload("Deployment", "deploy")
	k.Scale = scaleOf(func(d *appsv1.Deployment) (*int32, int32, *metav1.LabelSelector) {
		return d.Spec.Replicas, d.Status.Replicas, d.Spec.Selector
	})
	return rules[*appsv1.Deployment]{
		defaults: func(d *appsv1.Deployment) {
			orPoint(&d.Spec.Replicas, 1)
			orPoint(&d.Spec.RevisionHistoryLimit, 10)
			orPoint(&d.Spec.ProgressDeadlineSeconds, 600)
			strategy := &d.Spec.Strategy
			if orElse(&strategy.Type, appsv1.RollingUpdateDeploymentStrategyType); strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
				orPoint(&strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
				orPoint(&strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
				orPoint(&strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
			}
			defaultPodSpec(&d.Spec.Template.Spec)
		},
		prepare: func(_ kind.Cluster, d, old *appsv1.Deployment) error {
			// Annotations count, because the controller copies them to ReplicaSets.
			if old != nil && !maps.Equal(d.Annotations, old.Annotations) {
				d.Generation = old.Generation + 1
			}
			return nil
		},
		validate: func(d, old *appsv1.Deployment) field.ErrorList {
			orElse(&old, d)
			return append(validateWorkload(d.Spec.Selector, old.Spec.Selector, &d.Spec.Template), nonNegative(*d.Spec.Replicas, specPath.Child("replicas"))...)
		},
		prepareStatus: func(d, old *appsv1.Deployment) { d.Labels = old.Labels },
	}.into(k)
}

func replicaSets() *kind.Kind {
	k := workload("ReplicaSet", "rs")
	k.Scale = scaleOf(func(s *appsv1.ReplicaSet) (*int32, int32, *metav1.LabelSelector) {
		return s.Spec.Replicas, s.Status.Replicas, s.Spec.Selector
	})
	return rules[*appsv1.ReplicaSet]{
		defaults: func(set *appsv1.ReplicaSet) {
			orPoint(&set.Spec.Replicas, 1)
			defaultPodSpec(&set.Spec.Template.Spec)
		},
		validate: func(set, old *appsv1.ReplicaSet) field.ErrorList {
			orElse(&old, set)
			return append(validateWorkload(set.Spec.Selector, old.Spec.Selector, &set.Spec.Template), nonNegative(*set.Spec.Replicas, specPath.Child("replicas"))...)
		},
	}.into(k)
}

func daemonSets() *kind.Kind {
	return rules[*appsv1.DaemonSet]{
		defaults: func(set *appsv1.DaemonSet) {
			orPoint(&set.Spec.RevisionHistoryLimit, 10)
			strategy := &set.Spec.UpdateStrategy
			if orElse(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType); strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
				orPoint(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
				orPoint(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
				orPoint(&strategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
			}
			defaultPodSpec(&set.Spec.Template.Spec)
		},
		prepare: func(_ kind.Cluster, set, old *appsv1.DaemonSet) error {
			generation := 1
			if old != nil {
				if generation, _ = strconv.Atoi(old.Annotations[appsv1.DeprecatedTemplateGeneration]); !kind.Same(&set.Spec.Template, &old.Spec.Template) {
					generation++
				}
			}
			metav1.SetMetaDataAnnotation(&set.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(generation))
			return nil
		},
		validate: func(set, old *appsv1.DaemonSet) field.ErrorList {
			orElse(&old, set)
			return validateWorkload(set.Spec.Selector, old.Spec.Selector, &set.Spec.Template)
		},
	}.into(workload("DaemonSet", "ds"))
}

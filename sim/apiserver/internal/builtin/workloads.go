package builtin

import (
	"cmp"
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func workloads(minor int) []*kind.Kind {
	return []*kind.Kind{
		deployments(minor), replicaSets(minor), daemonSets(minor),
		rules[*appsv1.ControllerRevision]{validate: func(c check, revision, old *appsv1.ControllerRevision) {
			atLeast(c.in("revision"), &revision.Revision, 0)
			if old == nil {
				c.in("data").needs(len(revision.Data.Raw) > 0 && revision.Data.Raw[0] == '{')
			} else {
				c.in("data").immutable(string(revision.Data.Raw), string(old.Data.Raw))
			}
		}}.into(describe(appsv1.SchemeGroupVersion, "ControllerRevision")),
	}
}

func workload(name, shortName string) *kind.Kind {
	k := describe(appsv1.SchemeGroupVersion, name, shortName)
	k.Categories, k.CountsGenerations, k.Zero = inAll, true, zeroWorkload
	return k
}

func zeroWorkload(obj kube.Object) {
	switch w := obj.(type) {
	case *appsv1.StatefulSet:
		w.Spec.Replicas = new(int32)
	case *appsv1.Deployment:
		w.Spec.Replicas = new(int32)
	case *appsv1.ReplicaSet:
		w.Spec.Replicas = new(int32)
	case *appsv1.DaemonSet:
		w.Annotations = map[string]string{appsv1.DeprecatedTemplateGeneration: "0"}
	}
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

func deployments(minor int) *kind.Kind {
	k := workload("Deployment", "deploy")
	k.StatusIgnores = []string{"labels"}
	k.Scale = scaleOf(func(d *appsv1.Deployment) (*int32, int32, *metav1.LabelSelector) {
		return d.Spec.Replicas, d.Status.Replicas, d.Spec.Selector
	})
	return rules[*appsv1.Deployment]{
		defaults: func(d *appsv1.Deployment) {
			orPoint(&d.Spec.Replicas, 1)
			orPoint(&d.Spec.RevisionHistoryLimit, 10)
			orPoint(&d.Spec.ProgressDeadlineSeconds, 600)
			strategy := &d.Spec.Strategy
			if orElse(&strategy.Type,
				appsv1.RollingUpdateDeploymentStrategyType); strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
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
		validate: func(c check, d, old *appsv1.Deployment) {
			validateDeployment(c.in("spec"), &d.Spec, &cmp.Or(old, d).Spec, minor)
		},
		validateStatus: func(c check, d, old *appsv1.Deployment) {
			validateCounts(c.in("status"), d.Status.Replicas, d.Status.ReadyReplicas, d.Status.AvailableReplicas)
			validateShare(c.in("status.updatedReplicas"), d.Status.UpdatedReplicas, d.Status.Replicas)
			validateCollisions(c.in("status"), d.Status.CollisionCount, old.Status.CollisionCount)
		},
		prepareStatus: func(d, old *appsv1.Deployment) { d.Labels = old.Labels },
	}.into(k)
}

func replicaSets(minor int) *kind.Kind {
	k := workload("ReplicaSet", "rs")
	k.Scale = scaleOf(func(s *appsv1.ReplicaSet) (*int32, int32, *metav1.LabelSelector) {
		return s.Spec.Replicas, s.Status.Replicas, s.Spec.Selector
	})
	return rules[*appsv1.ReplicaSet]{
		defaults: func(set *appsv1.ReplicaSet) {
			orPoint(&set.Spec.Replicas, 1)
			defaultPodSpec(&set.Spec.Template.Spec)
		},
		validate: func(c check, set, old *appsv1.ReplicaSet) {
			validateReplicated(c.in("spec"), set.Spec.Selector, cmp.Or(old, set).Spec.Selector, &set.Spec.Template, minor)
			atLeast(c.in("spec.replicas"), set.Spec.Replicas, 0)
			atLeast(c.in("spec.minReadySeconds"), &set.Spec.MinReadySeconds, 0)
		},
		validateStatus: func(c check, set, _ *appsv1.ReplicaSet) {
			validateCounts(c.in("status"), set.Status.Replicas, set.Status.ReadyReplicas, set.Status.AvailableReplicas)
		},
	}.into(k)
}

func daemonSets(minor int) *kind.Kind {
	k := workload("DaemonSet", "ds")
	k.Derived = appsv1.DeprecatedTemplateGeneration
	return rules[*appsv1.DaemonSet]{
		defaults: func(set *appsv1.DaemonSet) {
			orPoint(&set.Spec.RevisionHistoryLimit, 10)
			// The annotation is there before admission sets its value, so the writer owns it.
			setDefaultKey(&set.Annotations, appsv1.DeprecatedTemplateGeneration, "0")
			strategy := &set.Spec.UpdateStrategy
			if orElse(&strategy.Type,
				appsv1.RollingUpdateDaemonSetStrategyType); strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
				orPoint(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
				orPoint(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
				orPoint(&strategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
			}
			defaultPodSpec(&set.Spec.Template.Spec)
		},
		prepare: func(_ kind.Cluster, set, old *appsv1.DaemonSet) error {
			generation, _ := strconv.Atoi(set.Annotations[appsv1.DeprecatedTemplateGeneration])
			generation = max(1, generation)
			if old != nil {
				if generation, _ = strconv.Atoi(
					old.Annotations[appsv1.DeprecatedTemplateGeneration]); !kind.Same(&set.Spec.Template, &old.Spec.Template) {
					generation++
				}
			}
			metav1.SetMetaDataAnnotation(&set.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(generation))
			return nil
		},
		validate: func(c check, set, old *appsv1.DaemonSet) {
			validateDaemonSet(c.in("spec"), &set.Spec, &cmp.Or(old, set).Spec, minor)
		},
	}.into(k)
}

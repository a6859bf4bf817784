package builtin

import (
	"cmp"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

const none = "<none>"

// column is a column of text, or of numbers if that is what cell returns.
func column[T kube.Object, V any](name string, cell func(T) V) kind.Column {
	definition := metav1.TableColumnDefinition{Name: name, Type: "string"}
	switch any(*new(V)).(type) {
	case int, int32, int64:
		definition.Type = "integer"
	case bool:
		definition.Type = "boolean"
	}
	return kind.Column{TableColumnDefinition: definition, Cell: func(obj kube.Object) any {
		typed, _ := obj.(T)
		return cell(typed)
	}}
}

// wide is a column that only "-o wide" shows.
func wide[T kube.Object, V any](name string, cell func(T) V) kind.Column {
	c := column(name, cell)
	c.Priority = 1
	return c
}

func joined[T any](items []T, word func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return strings.Join(words, ",")
}

// ending adds the columns that workloads end with.
func ending[T kube.Object](template func(T) *corev1.PodTemplateSpec, first ...kind.Column) []kind.Column {
	return append(first, kind.Age,
		wide("Containers", func(w T) string {
			return joined(template(w).Spec.Containers, func(c corev1.Container) string { return c.Name })
		}),
		wide("Images", func(w T) string {
			return joined(template(w).Spec.Containers, func(c corev1.Container) string { return c.Image })
		}))
}

func outOf(have int32, want *int32) string { return fmt.Sprintf("%d/%d", have, ptr.Deref(want, 1)) }

func amount(value *intstr.IntOrString) string {
	if value == nil {
		return "N/A"
	}
	return value.String()
}

// columns returns those of each kind that has more than an age.
func columns() map[string][]kind.Column {
	return map[string][]kind.Column{
		"Pod": podColumns(), "Node": nodeColumns(), "Service": serviceColumns(), "PersistentVolumeClaim": claimColumns(),
		"StatefulSet": ending(func(s *appsv1.StatefulSet) *corev1.PodTemplateSpec { return &s.Spec.Template },
			column("Ready", func(s *appsv1.StatefulSet) string { return outOf(s.Status.ReadyReplicas, s.Spec.Replicas) })),
		"Deployment": ending(func(d *appsv1.Deployment) *corev1.PodTemplateSpec { return &d.Spec.Template },
			column("Ready", func(d *appsv1.Deployment) string { return outOf(d.Status.ReadyReplicas, d.Spec.Replicas) }),
			column("Up-to-date", func(d *appsv1.Deployment) int32 { return d.Status.UpdatedReplicas }),
			column("Available", func(d *appsv1.Deployment) int32 { return d.Status.AvailableReplicas })),
		"ReplicaSet": ending(func(s *appsv1.ReplicaSet) *corev1.PodTemplateSpec { return &s.Spec.Template },
			column("Desired", func(s *appsv1.ReplicaSet) int32 { return ptr.Deref(s.Spec.Replicas, 1) }),
			column("Current", func(s *appsv1.ReplicaSet) int32 { return s.Status.Replicas }),
			column("Ready", func(s *appsv1.ReplicaSet) int32 { return s.Status.ReadyReplicas })),
		"DaemonSet": ending(func(s *appsv1.DaemonSet) *corev1.PodTemplateSpec { return &s.Spec.Template },
			column("Desired", func(s *appsv1.DaemonSet) int32 { return s.Status.DesiredNumberScheduled }),
			column("Current", func(s *appsv1.DaemonSet) int32 { return s.Status.CurrentNumberScheduled }),
			column("Ready", func(s *appsv1.DaemonSet) int32 { return s.Status.NumberReady })),
		"Job": ending(func(j *batchv1.Job) *corev1.PodTemplateSpec { return &j.Spec.Template },
			column("Status", jobStatus),
			column("Completions", func(j *batchv1.Job) string { return outOf(j.Status.Succeeded, j.Spec.Completions) })),
		"CronJob": ending(func(c *batchv1.CronJob) *corev1.PodTemplateSpec { return &c.Spec.JobTemplate.Spec.Template },
			column("Schedule", func(c *batchv1.CronJob) string { return c.Spec.Schedule }),
			column("Active", func(c *batchv1.CronJob) int { return len(c.Status.Active) })),
		"ControllerRevision": {
			column("Controller", func(r *appsv1.ControllerRevision) string {
				if owner := metav1.GetControllerOfNoCopy(r); owner != nil {
					return strings.ToLower(owner.Kind) + "/" + owner.Name
				}
				return none
			}),
			column("Revision", func(r *appsv1.ControllerRevision) int64 { return r.Revision }), kind.Age,
		},
		"Namespace": {column("Status", func(n *corev1.Namespace) corev1.NamespacePhase { return n.Status.Phase }), kind.Age},
		"ConfigMap": {column("Data", func(c *corev1.ConfigMap) int { return len(c.Data) + len(c.BinaryData) }), kind.Age},
		"Secret": {
			column("Type", func(s *corev1.Secret) corev1.SecretType { return s.Type }),
			column("Data", func(s *corev1.Secret) int { return len(s.Data) }), kind.Age,
		},
		"PersistentVolume": {
			column("Capacity", func(v *corev1.PersistentVolume) string { return v.Spec.Capacity.Storage().String() }),
			column("Status", func(v *corev1.PersistentVolume) corev1.PersistentVolumePhase { return v.Status.Phase }),
			column("StorageClass", func(v *corev1.PersistentVolume) string { return v.Spec.StorageClassName }), kind.Age,
		},
		"StorageClass": {
			column("Provisioner", func(c *storagev1.StorageClass) string { return c.Provisioner }),
			column("AllowVolumeExpansion", func(c *storagev1.StorageClass) bool {
				return ptr.Deref(c.AllowVolumeExpansion, false)
			}), kind.Age,
		},
		"PodDisruptionBudget": {
			column("Min Available", func(b *policyv1.PodDisruptionBudget) string { return amount(b.Spec.MinAvailable) }),
			column("Max Unavailable", func(b *policyv1.PodDisruptionBudget) string { return amount(b.Spec.MaxUnavailable) }),
			column("Allowed Disruptions", func(b *policyv1.PodDisruptionBudget) int32 { return b.Status.DisruptionsAllowed }),
			kind.Age,
		},
		"EndpointSlice": {
			column("AddressType", func(s *discoveryv1.EndpointSlice) discoveryv1.AddressType { return s.AddressType }),
			column("Endpoints", func(s *discoveryv1.EndpointSlice) string {
				return cmp.Or(joined(s.Endpoints, func(e discoveryv1.Endpoint) string { return strings.Join(e.Addresses, ",") }),
					"<unset>")
			}), kind.Age,
		},
		"Lease": {column("Holder", func(l *coordinationv1.Lease) string {
			return ptr.Deref(l.Spec.HolderIdentity, "")
		}), kind.Age},
		"RoleBinding": {column("Role", func(b *rbacv1.RoleBinding) string {
			return b.RoleRef.Kind + "/" + b.RoleRef.Name
		}), kind.Age},
		"ClusterRoleBinding": {
			column("Role", func(b *rbacv1.ClusterRoleBinding) string { return b.RoleRef.Kind + "/" + b.RoleRef.Name }), kind.Age,
		},
		"Event": eventColumns(),
	}
}

func jobStatus(job *batchv1.Job) string {
	for _, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue &&
			(c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed || c.Type == batchv1.JobSuspended) {
			return string(c.Type)
		}
	}
	return "Running"
}

// eventColumns serve both groups.
func eventColumns() []kind.Column {
	of := func(name string, cell func(*corev1.Event) string) kind.Column {
		return column(name, func(obj kube.Object) string {
			event, ok := obj.(*corev1.Event)
			if !ok {
				event, _ = toCoreEvent(obj).(*corev1.Event)
			}
			return cell(event)
		})
	}
	return []kind.Column{
		of("Last Seen", func(e *corev1.Event) string {
			return kind.Since(cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time))
		}),
		of("Type", func(e *corev1.Event) string { return e.Type }),
		of("Reason", func(e *corev1.Event) string { return e.Reason }),
		of("Object", func(e *corev1.Event) string {
			return strings.ToLower(e.InvolvedObject.Kind) + "/" + e.InvolvedObject.Name
		}),
		of("Message", func(e *corev1.Event) string { return strings.TrimSpace(e.Message) }),
	}
}

func serviceColumns() []kind.Column {
	return []kind.Column{
		column("Type", func(s *corev1.Service) corev1.ServiceType { return s.Spec.Type }),
		column("Cluster-IP", func(s *corev1.Service) string { return cmp.Or(s.Spec.ClusterIP, none) }),
		column("External-IP", func(s *corev1.Service) string {
			balancers := joined(s.Status.LoadBalancer.Ingress, func(i corev1.LoadBalancerIngress) string {
				return cmp.Or(i.IP, i.Hostname)
			})
			if s.Spec.Type == corev1.ServiceTypeLoadBalancer {
				balancers = cmp.Or(balancers, "<pending>")
			}
			return cmp.Or(s.Spec.ExternalName, strings.Join(s.Spec.ExternalIPs, ","), balancers, none)
		}),
		column("Port(s)", func(s *corev1.Service) string {
			return cmp.Or(joined(s.Spec.Ports, func(p corev1.ServicePort) string {
				if p.NodePort != 0 {
					return fmt.Sprintf("%d:%d/%s", p.Port, p.NodePort, p.Protocol)
				}
				return fmt.Sprintf("%d/%s", p.Port, p.Protocol)
			}), none)
		}),
		kind.Age,
		wide("Selector", func(s *corev1.Service) string { return labels.FormatLabels(s.Spec.Selector) }),
	}
}

func claimColumns() []kind.Column {
	short := map[corev1.PersistentVolumeAccessMode]string{
		corev1.ReadWriteOnce: "RWO", corev1.ReadOnlyMany: "ROX", corev1.ReadWriteMany: "RWX", corev1.ReadWriteOncePod: "RWOP",
	}
	return []kind.Column{
		column("Status", func(c *corev1.PersistentVolumeClaim) string {
			if c.DeletionTimestamp != nil {
				return "Terminating"
			}
			return string(c.Status.Phase)
		}),
		column("Volume", func(c *corev1.PersistentVolumeClaim) string { return c.Spec.VolumeName }),
		column("Capacity", func(c *corev1.PersistentVolumeClaim) string {
			if c.Spec.VolumeName == "" {
				return ""
			}
			return c.Status.Capacity.Storage().String()
		}),
		column("Access Modes", func(c *corev1.PersistentVolumeClaim) string {
			return joined(c.Status.AccessModes, func(mode corev1.PersistentVolumeAccessMode) string { return short[mode] })
		}),
		column("StorageClass", func(c *corev1.PersistentVolumeClaim) string {
			return ptr.Deref(c.Spec.StorageClassName, "")
		}),
		kind.Age,
	}
}

package main

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var groupVersion = schema.GroupVersion{Group: "example.seatrial.dev", Version: "v1"}

// queue is the custom resource of config/crd.yaml.
type queue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Brokers int32  `json:"brokers"`
		Image   string `json:"image"`
	} `json:"spec"`
	Status struct {
		// Brokers is the size last given to the StatefulSet.
		Brokers    int32              `json:"brokers"`
		Conditions []metav1.Condition `json:"conditions,omitempty"`
	} `json:"status"`
}

func (q *queue) labels() map[string]string {
	return map[string]string{groupVersion.Group + "/queue": q.Name}
}

func (q *queue) shapeService(s *corev1.Service) {
	s.Spec.ClusterIP = corev1.ClusterIPNone
	s.Spec.Selector = q.labels()
	s.Spec.PublishNotReadyAddresses = true
}

// shapeConfig keeps the size out of the pod template, where a change would restart every broker.
func (q *queue) shapeConfig(c *corev1.ConfigMap) {
	c.Data = map[string]string{"brokers": fmt.Sprint(q.Spec.Brokers), "domain": q.Name + "." + q.Namespace}
}

// shapeSet touches only the size and the image of a set that exists, so the server's defaults stay.
func (q *queue) shapeSet(s *appsv1.StatefulSet) {
	if s.UID == "" {
		s.Spec = q.newSet()
	}
	s.Spec.Replicas = new(q.Spec.Brokers)
	s.Spec.Template.Spec.Containers[0].Image = q.Spec.Image
}

func (q *queue) newSet() appsv1.StatefulSetSpec {
	return appsv1.StatefulSetSpec{
		ServiceName:         q.Name,
		Selector:            &metav1.LabelSelector{MatchLabels: q.labels()},
		PodManagementPolicy: appsv1.OrderedReadyPodManagement,
		// With WhenDeleted: Delete, a set that is deleted by mistake would take the messages with it.
		PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenScaled:  appsv1.DeletePersistentVolumeClaimRetentionPolicyType,
			WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: q.labels()},
			Spec: corev1.PodSpec{
				Containers: []corev1.Container{{
					Name:         "broker",
					VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: "/data"}, {Name: "config", MountPath: "/etc/broker"}},
				}},
				Volumes: []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{
					ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: q.Name}},
				}}},
			},
		},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{
			ObjectMeta: metav1.ObjectMeta{Name: "data"},
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources: corev1.VolumeResourceRequirements{
					Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
				},
			},
		}},
	}
}

// readiness says whether all is well with a set, and why.
func readiness(s *appsv1.StatefulSet) (status metav1.ConditionStatus, reason string) {
	switch want := *s.Spec.Replicas; {
	case s.Status.ObservedGeneration != s.Generation, s.Status.Replicas != want, s.Status.UpdatedReplicas != want:
		return metav1.ConditionFalse, "Changing"
	case s.Status.ReadyReplicas != want:
		return metav1.ConditionFalse, "BrokersUnready"
	}
	return metav1.ConditionTrue, "BrokersReady"
}

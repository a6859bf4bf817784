package operator

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	port       = 6379
	cacheLabel = "example.seatrial.dev/cache"
	// primaryLabel is on the one pod that the Service sends clients to.
	primaryLabel = "example.seatrial.dev/primary"
)

func (c *Cache) podLabels() map[string]string { return map[string]string{cacheLabel: c.Name} }

func (c *Cache) childMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: c.Name, Namespace: c.Namespace,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(c, groupVersion.WithKind("Cache"))},
	}
}

func (c *Cache) service() *corev1.Service {
	return &corev1.Service{ObjectMeta: c.childMeta(), Spec: corev1.ServiceSpec{
		Selector: map[string]string{cacheLabel: c.Name, primaryLabel: "true"},
		Ports:    []corev1.ServicePort{{Name: "valkey", Port: port}},
	}}
}

func (c *Cache) statefulSet() *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: c.childMeta(), Spec: appsv1.StatefulSetSpec{
		Replicas:            new(c.Spec.Members),
		Selector:            &metav1.LabelSelector{MatchLabels: c.podLabels()},
		PodManagementPolicy: appsv1.ParallelPodManagement,
		// The StatefulSet controller does not know which pod is the primary, so the operator replaces them.
		UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: c.podLabels()},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{
				Name: "valkey", Image: c.Spec.Image,
				// A server that restarts has no data. As a primary it would pass that on to its replicas,
				// so it starts as the replica of a port at which nothing listens.
				Args: []string{"--replicaof", "127.0.0.1", "1"},
				ReadinessProbe: &corev1.Probe{
					ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt(port)}},
					PeriodSeconds: 2,
				},
			}}},
		},
	}}
}

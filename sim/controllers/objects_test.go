package controllers_test

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	background = metav1.DeletePropagationBackground
	foreground = metav1.DeletePropagationForeground
	orphan     = metav1.DeletePropagationOrphan
)

var (
	configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")
	eventKind     = corev1.SchemeGroupVersion.WithKind("Event")
)

// database is a StatefulSet named db, with one claim for each pod.
func database(replicas int32, changes ...func(*appsv1.StatefulSet)) *appsv1.StatefulSet {
	labels := map[string]string{"app": "db"}
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: "db"},
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, ServiceName: "db", Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: "db:1"}}},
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
		},
	}
	for _, change := range changes {
		change(set)
	}
	return set
}

func parallel(set *appsv1.StatefulSet) { set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement }

func deletingClaims(set *appsv1.StatefulSet) {
	set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenScaled: "Delete", WhenDeleted: "Delete"}
}

func ownedBy(owner kube.Object) func(*appsv1.StatefulSet) {
	return func(set *appsv1.StatefulSet) { set.OwnerReferences = controlledBy(owner) }
}

func controlledBy(owner kube.Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, kube.KindOf(owner))}
}

func configMap(name string, owners ...metav1.OwnerReference) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: owners}}
}

// view is what the server held at one moment.
type view []kube.Object

func find[T kube.Object](v view, name string) (found T) {
	for _, obj := range v {
		if typed, ok := obj.(T); ok && obj.GetName() == name {
			return typed
		}
	}
	return found
}

func (v view) status() appsv1.StatefulSetStatus { return find[*appsv1.StatefulSet](v, "db").Status }
func (v view) pod(name string) *corev1.Pod      { return find[*corev1.Pod](v, name) }

func (v view) claim(name string) *corev1.PersistentVolumeClaim {
	return find[*corev1.PersistentVolumeClaim](v, name)
}

func (v view) names(kind schema.GroupVersionKind) []string {
	var names []string
	for _, obj := range v {
		if kube.KindOf(obj) == kind {
			names = append(names, obj.GetName())
		}
	}
	return names
}

// ready returns the names of the ready pods.
func (v view) ready() []string {
	var names []string
	for _, name := range v.names(kube.PodKind) {
		if kube.PodReady(v.pod(name)) {
			names = append(names, name)
		}
	}
	return names
}

// departures returns the objects that went, in order.
func (w *world) departures() []string {
	var gone []string
	for _, change := range w.changes() {
		if change.Type == watch.Deleted {
			gone = append(gone, kube.RefOf(change.Object).String())
		}
	}
	return gone
}

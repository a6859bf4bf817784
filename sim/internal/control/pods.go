package control

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OfJob reports whether a Job made the pod. The label outlasts the Job, and only a manual selector does without it.
func OfJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return pod.Labels[batchv1.JobNameLabel] != "" || owner != nil && owner.Kind == "Job" && owner.APIVersion == "batch/v1"
}

// ClaimNames returns the names of the claims that a pod mounts.
func ClaimNames(pod *corev1.Pod) []string {
	var names []string
	for i := range pod.Spec.Volumes {
		if source := pod.Spec.Volumes[i].PersistentVolumeClaim; source != nil {
			names = append(names, source.ClaimName)
		}
	}
	return names
}

package statefulset

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// newPod returns nil if the pod's revision holds no template.
func (s *sync) newPod(ordinal int) *corev1.Pod {
	revision, template := s.revisionFor(ordinal), s.Set.Spec.Template.DeepCopy()
	if revision.Name != s.update.Name {
		if template = templateIn(revision); template == nil {
			return nil
		}
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: kube.PodName(s.Set.Name, ordinal), GenerateName: s.Set.Name + "-", Namespace: s.Set.Namespace,
			Labels:          labels.Merge(template.Labels, labels.Set{appsv1.ControllerRevisionHashLabelKey: revision.Name}),
			Annotations:     template.Annotations,
			Finalizers:      template.Finalizers,
			OwnerReferences: []metav1.OwnerReference{controlledBy(s.Set)},
		},
		Spec: template.Spec,
	}
	labelIdentity(pod)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, s.Set.Spec.ServiceName

	pod.Spec.Volumes = nil
	for i := range s.Set.Spec.VolumeClaimTemplates {
		claim := &s.Set.Spec.VolumeClaimTemplates[i]
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(claim, pod.Name)}
		pod.Spec.Volumes = append(pod.Spec.Volumes,
			corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
	}
	for _, volume := range template.Spec.Volumes {
		if !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }) {
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
	}
	return pod
}

func (s *sync) restoreIdentity(pod *corev1.Pod) {
	if pod.Labels[appsv1.StatefulSetPodNameLabel] != pod.Name {
		pod = pod.DeepCopy()
		labelIdentity(pod)
		s.do(control.Update(pod, ""))
	}
}

func labelIdentity(pod *corev1.Pod) {
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.StatefulSetPodNameLabel, pod.Name)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.PodIndexLabel, strconv.Itoa(ordinalOf(pod)))
}

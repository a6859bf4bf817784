package podconfig

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// sources collects what one container takes from ConfigMaps and Secrets.
type sources struct {
	namespace string
	mounted   bool
	reads     []Read
}

func sourcesOf(pod *corev1.Pod, name string) []Read {
	s := sources{namespace: pod.Namespace}
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			if list[i].Name == name {
				s.addEnvironment(&list[i])
				s.addVolumes(&list[i], pod.Spec.Volumes)
			}
		}
	}
	return s.reads
}

func (s *sources) add(kind, name string, keys ...string) {
	ref := kube.Ref{Kind: corev1.SchemeGroupVersion.WithKind(kind), Namespace: s.namespace, Name: name}
	s.reads = append(s.reads, Read{Ref: ref, Mounted: s.mounted, keys: keys})
}

func (s *sources) addEnvironment(c *corev1.Container) {
	for _, from := range c.EnvFrom {
		if from.ConfigMapRef != nil {
			s.add("ConfigMap", from.ConfigMapRef.Name)
		}
		if from.SecretRef != nil {
			s.add("Secret", from.SecretRef.Name)
		}
	}
	for _, variable := range c.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.ConfigMapKeyRef != nil:
			s.add("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key)
		case from.SecretKeyRef != nil:
			s.add("Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Key)
		}
	}
}

func (s *sources) addVolumes(c *corev1.Container, volumes []corev1.Volume) {
	s.mounted = true
	for _, mount := range c.VolumeMounts {
		i := slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if i < 0 {
			continue
		}
		switch v := &volumes[i]; {
		case v.ConfigMap != nil:
			s.addFiles("ConfigMap", v.ConfigMap.Name, v.ConfigMap.Items, mount)
		case v.Secret != nil:
			s.addFiles("Secret", v.Secret.SecretName, v.Secret.Items, mount)
		case v.Projected != nil:
			for _, part := range v.Projected.Sources {
				if part.ConfigMap != nil {
					s.addFiles("ConfigMap", part.ConfigMap.Name, part.ConfigMap.Items, mount)
				}
				if part.Secret != nil {
					s.addFiles("Secret", part.Secret.Name, part.Secret.Items, mount)
				}
			}
		}
	}
}

// addFiles adds the keys that a mount shows.
func (s *sources) addFiles(kind, name string, items []corev1.KeyToPath, mount corev1.VolumeMount) {
	switch {
	case mount.SubPathExpr != "":
		// Which file that is depends on the container's environment.
	case len(items) == 0 && mount.SubPath == "":
		s.add(kind, name)
	case len(items) == 0:
		s.add(kind, name, mount.SubPath)
	default:
		for _, item := range items {
			if mount.SubPath == "" || mount.SubPath == item.Path {
				s.add(kind, name, item.Key)
			}
		}
	}
}

package podtls

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

var (
	secretKind    = corev1.SchemeGroupVersion.WithKind("Secret")
	configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")
)

// source is a key of a Secret or a ConfigMap.
type source struct {
	object kube.Ref
	key    string
}

// sourcesOf returns where a pod's file may come from. A projected volume can have several candidates.
func sourcesOf(pod *corev1.Pod, file string) ([]source, error) {
	if name, key, _ := strings.Cut(file, "/"); name != "" {
		return []source{{kube.Ref{Kind: secretKind, Namespace: pod.Namespace, Name: name}, key}}, nil
	}
	var (
		sources []source
		mounted []string
		longest int
	)
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, mount := range container.VolumeMounts {
			parts := projections(pod, mount.Name)
			if len(parts) > 0 {
				mounted = append(mounted, mount.MountPath)
			}
			// A mount hides what the mounts above it have at its place.
			at := strings.TrimSuffix(path.Clean(mount.MountPath), "/")
			rest, under := strings.CutPrefix(path.Clean(file)+"/", at+"/")
			if under && len(parts) > 0 && len(at) >= longest {
				if len(at) > longest {
					sources, longest = nil, len(at)
				}
				sources = append(sources, within(parts, path.Join(mount.SubPath, rest))...)
			}
		}
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("the pod %s mounts no Secret or ConfigMap at %s; it mounts them at [%s]", pod.Name, file,
			strings.Join(slices.Compact(slices.Sorted(slices.Values(mounted))), ", "))
	}
	return sources, nil
}

// projection is an object in a volume. With no items, each of its keys is a file.
type projection struct {
	object kube.Ref
	items  []corev1.KeyToPath
}

func projections(pod *corev1.Pod, volume string) (parts []projection) {
	secret := func(name string, items []corev1.KeyToPath) {
		parts = append(parts, projection{kube.Ref{Kind: secretKind, Namespace: pod.Namespace, Name: name}, items})
	}
	configMap := func(name string, items []corev1.KeyToPath) {
		parts = append(parts, projection{kube.Ref{Kind: configMapKind, Namespace: pod.Namespace, Name: name}, items})
	}
	for _, v := range pod.Spec.Volumes {
		switch {
		case v.Name != volume:
		case v.Secret != nil:
			secret(v.Secret.SecretName, v.Secret.Items)
		case v.ConfigMap != nil:
			configMap(v.ConfigMap.Name, v.ConfigMap.Items)
		case v.Projected != nil:
			for _, from := range v.Projected.Sources {
				if from.Secret != nil {
					secret(from.Secret.Name, from.Secret.Items)
				} else if from.ConfigMap != nil {
					configMap(from.ConfigMap.Name, from.ConfigMap.Items)
				}
			}
		}
	}
	return parts
}

// within finds a file by its path in a volume.
func within(parts []projection, file string) (sources []source) {
	for _, part := range parts {
		if len(part.items) == 0 && !strings.Contains(file, "/") {
			sources = append(sources, source{part.object, file})
		}
		for _, item := range part.items {
			if path.Clean(item.Path) == file {
				sources = append(sources, source{part.object, item.Key})
			}
		}
	}
	return sources
}

// valueIn is nil if the object lacks the key.
func (s source) valueIn(obj kube.Object) []byte {
	switch obj := obj.(type) {
	case *corev1.Secret:
		return obj.Data[s.key]
	case *corev1.ConfigMap:
		if text, ok := obj.Data[s.key]; ok {
			return []byte(text)
		}
		return obj.BinaryData[s.key]
	}
	return nil
}

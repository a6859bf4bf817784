package builtin

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// validateVolumes returns the names of those that are valid, which alone can be mounted.
func validateVolumes(c check, volumes []corev1.Volume) (names []string) {
	for i := range volumes {
		at, volume, before := c.index(i), &volumes[i], len(*c.errs)
		at.in("name").given(volume.Name, dnsLabel)
		if slices.Contains(names, volume.Name) {
			at.add(field.Duplicate(at.in("name").path, volume.Name))
		}
		if validateVolumeSource(at, &volume.VolumeSource); len(*c.errs) == before {
			names = append(names, volume.Name)
		}
	}
	return names
}

// validateVolumeSource knows the sources that need no storage driver.
func validateVolumeSource(c check, v *corev1.VolumeSource) {
	choice := alternatives{check: c, what: "volume type"}
	if at, ok := choice.takes("emptyDir", v.EmptyDir != nil); ok && v.EmptyDir.SizeLimit != nil &&
		v.EmptyDir.SizeLimit.Sign() < 0 {
		at.in("sizeLimit").forbidden("SizeLimit field must be a valid resource quantity")
	}
	if at, ok := choice.takes("hostPath", v.HostPath != nil); ok {
		validateHostPath(at, v.HostPath)
	}
	if at, ok := choice.takes("secret", v.Secret != nil); ok {
		at.in("secretName").needs(v.Secret.SecretName != "")
		validateFiles(at, v.Secret.DefaultMode, v.Secret.Items)
	}
	if at, ok := choice.takes("persistentVolumeClaim", v.PersistentVolumeClaim != nil); ok {
		at.in("claimName").needs(v.PersistentVolumeClaim.ClaimName != "")
	}
	if at, ok := choice.takes("downwardAPI", v.DownwardAPI != nil); ok {
		validateFiles(at, v.DownwardAPI.DefaultMode, nil)
		validateDownward(at, v.DownwardAPI.Items)
	}
	if at, ok := choice.takes("configMap", v.ConfigMap != nil); ok {
		at.in("name").needs(v.ConfigMap.Name != "")
		validateFiles(at, v.ConfigMap.DefaultMode, v.ConfigMap.Items)
	}
	if at, ok := choice.takes("projected", v.Projected != nil); ok {
		validateFiles(at, v.Projected.DefaultMode, nil)
		for i := range v.Projected.Sources {
			validateProjection(at, i, &v.Projected.Sources[i])
		}
	}
}

func validateHostPath(c check, source *corev1.HostPathVolumeSource) {
	if c.in("path").needs(source.Path != "") && source.Type != nil {
		oneOf(c.in("type"), *source.Type, corev1.HostPathUnset, corev1.HostPathBlockDev, corev1.HostPathCharDev,
			corev1.HostPathDirectory,
			corev1.HostPathDirectoryOrCreate, corev1.HostPathFile, corev1.HostPathFileOrCreate, corev1.HostPathSocket)
	}
}

func validateProjection(volume check, i int, source *corev1.VolumeProjection) {
	c := volume.in("sources").index(i)
	if source.Secret != nil {
		c.in("secret.name").needs(source.Secret.Name != "")
		validateFiles(c.in("secret"), nil, source.Secret.Items)
	}
	if source.ConfigMap != nil {
		c.in("configMap.name").needs(source.ConfigMap.Name != "")
		validateFiles(c.in("configMap"), nil, source.ConfigMap.Items)
	}
	if source.DownwardAPI != nil {
		validateDownward(c.in("downwardAPI"), source.DownwardAPI.Items)
	}
	if token := source.ServiceAccountToken; token != nil {
		atLeast(c.in("serviceAccountToken.expirationSeconds"), token.ExpirationSeconds, 600)
		volume.in("path").needs(token.Path != "")
	}
}

func validateFiles(c check, mode *int32, items []corev1.KeyToPath) {
	within(c.in("defaultMode"), mode, 0, 0o777)
	for i, item := range items {
		at := c.in("items").index(i)
		at.in("key").needs(item.Key != "")
		at.in("path").given(item.Path, pathInside)
		within(at.in("mode"), item.Mode, 0, 0o777)
	}
}

func validateDownward(c check, files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		c.in("path").given(file.Path, pathInside)
		c.needs(file.FieldRef != nil || file.ResourceFieldRef != nil)
		validateFieldRef(c.in("fieldRef"), file.FieldRef, "metadata.annotations", "metadata.labels", "metadata.name",
			"metadata.namespace", "metadata.uid")
	}
}

func pathInside(path string) []string {
	if strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..") {
		return []string{"must be a relative path, and must not contain '..'"}
	}
	return nil
}

package scaffold

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// fixtures returns the ConfigMaps that the operator may read: those that its pod names, or its code selects.
func (c *checkout) fixtures(d deployment, mentions func(string) bool) (manifests []byte) {
	var taken []string
	for _, doc := range c.beside(d, "ConfigMap") {
		var object corev1.ConfigMap
		isNamed := func(v corev1.EnvVar) bool { return v.Value == doc.name }
		wanted := slices.ContainsFunc(d.container.Env, isNamed) || mentions(doc.name) ||
			slices.ContainsFunc(d.container.Args, func(arg string) bool { return strings.HasSuffix(arg, "="+doc.name) })
		for key, value := range doc.labels {
			wanted = wanted || !strings.HasPrefix(key, "app") && (mentions(key) || mentions(key+"="+value))
		}
		if wanted && !slices.Contains(taken, doc.name) && decode(doc.json, &object) {
			object.Namespace, taken = "", append(taken, doc.name)
			manifests = append(manifests, manifestOf(object)...)
		}
	}
	return manifests
}

// namedBy returns the ConfigMaps and Secrets that a sample names, from its own file or else from its folder.
func (c *checkout) namedBy(s sample) (manifests []byte) {
	spec, _ := json.Marshal(s.fields["spec"]) // it came from JSON
	var near []document
	for _, d := range c.documents {
		if (d.Kind == "ConfigMap" || d.Kind == "Secret") && s.file != "" && path.Dir(d.file) == path.Dir(s.file) &&
			strings.Contains(string(spec), ":"+strconv.Quote(d.name)) {
			near = append(near, d)
		}
	}
	slices.SortStableFunc(near, func(a, b document) int { return trueFirst(a.file == s.file, b.file == s.file) })
	taken := map[string]bool{}
	for _, d := range near {
		var (
			settings corev1.ConfigMap
			secret   corev1.Secret
		)
		switch id := d.Kind + "/" + d.name; {
		case taken[id]:
		case d.Kind == "ConfigMap" && decode(d.json, &settings):
			settings.Namespace, taken[id] = "", true
			manifests = append(manifests, manifestOf(settings)...)
		case d.Kind == "Secret" && decode(d.json, &secret):
			taken[id] = true
			manifests = append(manifests, manifestOf(withoutValues(secret))...)
		}
	}
	return manifests
}

// withoutValues keeps a Secret's keys only, since no secret of the user's may be copied to a file that init writes.
func withoutValues(secret corev1.Secret) corev1.Secret {
	const standIn = "not-the-real-value"
	values := map[string]string{}
	for key := range secret.Data {
		values[key] = standIn
	}
	for key := range secret.StringData {
		values[key] = standIn
	}
	if secret.Type == corev1.SecretTypeDockerConfigJson {
		values[corev1.DockerConfigJsonKey] = "{}"
	}
	return corev1.Secret{
		TypeMeta: secret.TypeMeta, ObjectMeta: metav1.ObjectMeta{Name: secret.Name, Labels: secret.Labels},
		Type: secret.Type, StringData: values,
	}
}

func manifestOf[T corev1.ConfigMap | corev1.Secret](object T) []byte {
	text, _ := yaml.Marshal(object) // it came from JSON
	return append([]byte("---\n"), text...)
}

const standInCRD = `---
# A stand-in for another project's CRD. It takes any object, and nothing acts on one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: %[2]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[1]s}
  versions:
    - name: %[4]s
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

func standIns(kinds []runtimeschema.GroupVersionKind) (manifests []byte) {
	for _, kind := range kinds {
		plural, _ := meta.UnsafeGuessKindToResource(kind)
		manifests = fmt.Appendf(manifests, standInCRD, plural.Resource, kind.Group, kind.Kind, kind.Version)
	}
	return manifests
}

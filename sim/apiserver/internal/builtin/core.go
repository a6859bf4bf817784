package builtin

import (
	"encoding/json"
	"reflect"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func namespaces() *kind.Kind {
	k := describe(corev1.SchemeGroupVersion, "Namespace", "ns")
	k.Namespaced, k.ReturnsDeleted, k.ValidName = false, true, apivalidation.ValidateNamespaceName
	k.Verbs, k.Subresources = []string{"create", "delete", "get", "list", "patch", "update", "watch"}, []string{"finalize"}
	label := func(n *corev1.Namespace) {
		delete(n.Labels, corev1.LabelMetadataName)
		setDefaultKey(&n.Labels, corev1.LabelMetadataName, n.Name)
	}
	return rules[*corev1.Namespace]{
		defaults: func(n *corev1.Namespace) {
			orElse(&n.Status.Phase, corev1.NamespaceActive)
			label(n)
		},
		prepare: func(_ kind.Cluster, n, old *corev1.Namespace) error {
			if old != nil {
				n.Spec = old.Spec
				return nil
			}
			label(n) // the name may have been generated since
			n.Status.Phase, n.Spec.Finalizers = corev1.NamespaceActive, with(n.Spec.Finalizers, corev1.FinalizerKubernetes)
			return nil
		},
		fields: map[string]func(*corev1.Namespace) string{"status.phase": func(n *corev1.Namespace) string {
			return string(n.Status.Phase)
		}},
	}.into(k)
}

func nodes() *kind.Kind {
	k := describe(corev1.SchemeGroupVersion, "Node", "no")
	k.Namespaced, k.CreateWithStatus, k.Subresources = false, true, []string{"proxy"}
	return rules[*corev1.Node]{
		defaults: func(n *corev1.Node) {
			if n.Status.Allocatable == nil {
				n.Status.Allocatable = n.Status.Capacity.DeepCopy()
			}
		},
		mutate: func(_ kind.Cluster, n, old *corev1.Node) error {
			if old == nil {
				n.Spec.Taints = with(n.Spec.Taints,
					corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule})
			}
			return nil
		},
		fields: map[string]func(*corev1.Node) string{"spec.unschedulable": func(n *corev1.Node) string {
			return strconv.FormatBool(n.Spec.Unschedulable)
		}},
	}.into(k)
}

func secrets() *kind.Kind {
	return rules[*corev1.Secret]{
		defaults: func(s *corev1.Secret) {
			orElse(&s.Type, corev1.SecretTypeOpaque)
			for key, value := range s.StringData {
				if s.Data == nil {
					s.Data = map[string][]byte{}
				}
				s.Data[key] = []byte(value)
			}
			s.StringData = nil
		},
		validate: validateSecret,
		fields:   map[string]func(*corev1.Secret) string{"type": func(s *corev1.Secret) string { return string(s.Type) }},
	}.into(describe(corev1.SchemeGroupVersion, "Secret"))
}

func validateSecret(c check, s, old *corev1.Secret) {
	size := validateKeys(c.in("data"), s.Data)
	if size > corev1.MaxSecretSize {
		c.add(field.TooLong(c.in("data").path, "", corev1.MaxSecretSize))
	}
	has := func(key string) bool { _, ok := s.Data[key]; return ok }
	needs := func(keys ...string) {
		for _, key := range keys {
			c.in("data").key(key).needs(has(key))
		}
	}
	switch s.Type {
	case corev1.SecretTypeTLS:
		needs(corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	case corev1.SecretTypeBasicAuth:
		if !has(corev1.BasicAuthUsernameKey) && !has(corev1.BasicAuthPasswordKey) {
			needs(corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey)
		}
	case corev1.SecretTypeSSHAuth:
		c.in("data").key(corev1.SSHAuthPrivateKey).needs(len(s.Data[corev1.SSHAuthPrivateKey]) > 0)
	case corev1.SecretTypeDockerConfigJson:
		var fields map[string]json.RawMessage
		if at := c.in("data").key(corev1.DockerConfigJsonKey); at.needs(has(corev1.DockerConfigJsonKey)) &&
			json.Unmarshal(s.Data[corev1.DockerConfigJsonKey], &fields) != nil {
			at.invalid("<secret contents redacted>", "must be a JSON object")
		}
	case corev1.SecretTypeServiceAccountToken:
		c.in("metadata.annotations").key(
			corev1.ServiceAccountNameKey).needs(s.Annotations[corev1.ServiceAccountNameKey] != "")
	default:
	}
	if old != nil {
		c.in("type").immutable(s.Type, old.Type)
		frozen(c.in("immutable"), old.Immutable, s.Immutable, old.Immutable)
		frozen(c.in("data"), old.Immutable, s.Data, old.Data)
	}
}

func configMaps() *kind.Kind {
	return rules[*corev1.ConfigMap]{validate: func(c check, m, old *corev1.ConfigMap) {
		if validateKeys(c.in("data"), m.Data)+validateKeys(c.in("binaryData"), m.BinaryData) > corev1.MaxSecretSize {
			c.add(field.TooLong(field.NewPath(""), "", corev1.MaxSecretSize))
		}
		for key := range m.BinaryData {
			if _, twice := m.Data[key]; twice {
				c.in("data").key(key).invalid(key, "duplicate of key present in binaryData")
			}
		}
		if old != nil {
			frozen(c.in("immutable"), old.Immutable, m.Immutable, old.Immutable)
			frozen(c.in("data"), old.Immutable, m.Data, old.Data)
			frozen(c.in("binaryData"), old.Immutable, m.BinaryData, old.BinaryData)
		}
	}}.into(describe(corev1.SchemeGroupVersion, "ConfigMap", "cm"))
}

// validateKeys returns the size of the values.
func validateKeys[T string | []byte](c check, data map[string]T) (size int) {
	for key, value := range data {
		c.key(key).is(key, configKey)
		size += len(value)
	}
	return size
}

func frozen(c check, marked *bool, value, old any) {
	if ptr.Deref(marked, false) && !reflect.DeepEqual(value, old) {
		c.forbidden("field is immutable when `immutable` is set")
	}
}

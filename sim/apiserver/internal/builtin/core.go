package builtin

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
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
		fields: map[string]func(*corev1.Namespace) string{"status.phase": func(n *corev1.Namespace) string { return string(n.Status.Phase) }},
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
		prepare: func(_ kind.Cluster, n, old *corev1.Node) error {
			if old == nil {
				n.Spec.Taints = with(n.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule})
			}
			return nil
		},
		fields: map[string]func(*corev1.Node) string{"spec.unschedulable": func(n *corev1.Node) string { return strconv.FormatBool(n.Spec.Unschedulable) }},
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
		validate: func(s, old *corev1.Secret) field.ErrorList {
			errs := validateKeys("data", s.Data)
			if s.Type == corev1.SecretTypeTLS {
				for _, key := range []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
					if _, ok := s.Data[key]; !ok {
						errs = append(errs, field.Required(field.NewPath("data").Key(key), ""))
					}
				}
			}
			if old == nil {
				return errs
			}
			return slices.Concat(errs, immutable(s.Type, old.Type, field.NewPath("type")),
				frozen(old.Immutable, "immutable", s.Immutable, old.Immutable), frozen(old.Immutable, "data", s.Data, old.Data))
		},
		fields: map[string]func(*corev1.Secret) string{"type": func(s *corev1.Secret) string { return string(s.Type) }},
	}.into(describe(corev1.SchemeGroupVersion, "Secret"))
}

func configMaps() *kind.Kind {
	return rules[*corev1.ConfigMap]{validate: func(c, old *corev1.ConfigMap) field.ErrorList {
		errs := append(validateKeys("data", c.Data), validateKeys("binaryData", c.BinaryData)...)
		if old == nil {
			return errs
		}
		return slices.Concat(errs, frozen(old.Immutable, "immutable", c.Immutable, old.Immutable),
			frozen(old.Immutable, "data", c.Data, old.Data), frozen(old.Immutable, "binaryData", c.BinaryData, old.BinaryData))
	}}.into(describe(corev1.SchemeGroupVersion, "ConfigMap", "cm"))
}

func validateKeys[T string | []byte](name string, data map[string]T) (errs field.ErrorList) {
	size := 0
	for key := range maps.Keys(data) {
		errs = append(errs, each(field.NewPath(name).Key(key), key, validation.IsConfigMapKey(key))...)
		size += len(data[key])
	}
	if size > corev1.MaxSecretSize {
		errs = append(errs, field.TooLong(field.NewPath(name), "", corev1.MaxSecretSize))
	}
	return errs
}

func frozen(marked *bool, name string, value, old any) field.ErrorList {
	if ptr.Deref(marked, false) && !equality.Semantic.DeepEqual(value, old) {
		return field.ErrorList{field.Forbidden(field.NewPath(name), "field is immutable when `immutable` is set")}
	}
	return nil
}

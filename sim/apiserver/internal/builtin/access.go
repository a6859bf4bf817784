package builtin

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// access returns the kinds of RBAC, which are stored but not enforced.
func access() []*kind.Kind {
	named := func(name string, namespaced bool) *kind.Kind {
		k := describe(rbacv1.SchemeGroupVersion, name)
		k.Namespaced, k.CreateOnUpdate, k.ValidName = namespaced, true, pathSegmentName
		return k
	}
	account := describe(corev1.SchemeGroupVersion, "ServiceAccount", "sa")
	account.ReturnsDeleted, account.Subresources = true, []string{"token"}
	return []*kind.Kind{
		rules[*corev1.ServiceAccount]{prepare: func(_ kind.Cluster, a, _ *corev1.ServiceAccount) error {
			for i, secret := range a.Secrets {
				a.Secrets[i] = corev1.ObjectReference{Name: secret.Name}
			}
			return nil
		}}.into(account),
		rules[*rbacv1.Role]{
			validate: func(c check, r, _ *rbacv1.Role) { validateRules(c, r.Rules, true) },
		}.into(named("Role", true)),
		rules[*rbacv1.ClusterRole]{validate: func(c check, r, _ *rbacv1.ClusterRole) {
			validateRules(c, r.Rules, false)
		}}.into(named("ClusterRole", false)),
		rules[*rbacv1.RoleBinding]{
			defaults: func(b *rbacv1.RoleBinding) { defaultBinding(&b.RoleRef, b.Subjects) },
			validate: func(c check, b, old *rbacv1.RoleBinding) {
				validateBinding(c, b.RoleRef, cmp.Or(old, b).RoleRef, b.Subjects, true)
			},
		}.into(named("RoleBinding", true)),
		rules[*rbacv1.ClusterRoleBinding]{
			defaults: func(b *rbacv1.ClusterRoleBinding) { defaultBinding(&b.RoleRef, b.Subjects) },
			validate: func(c check, b, old *rbacv1.ClusterRoleBinding) {
				validateBinding(c, b.RoleRef, cmp.Or(old, b).RoleRef, b.Subjects, false)
			},
		}.into(named("ClusterRoleBinding", false)),
	}
}

func defaultBinding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	orElse(&role.APIGroup, rbacv1.GroupName)
	for i := range subjects {
		if subjects[i].Kind == rbacv1.UserKind || subjects[i].Kind == rbacv1.GroupKind {
			orElse(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func validateRules(c check, rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		at := c.in("rules").index(i)
		at.in("verbs").needs(len(rule.Verbs) > 0)
		if len(rule.NonResourceURLs) == 0 {
			at.in("apiGroups").needs(len(rule.APIGroups) > 0)
			at.in("resources").needs(len(rule.Resources) > 0)
		} else if namespaced || len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0 {
			at.in("nonResourceURLs").invalid(rule.NonResourceURLs,
				"only a cluster-wide rule that names no resources can apply to non-resource URLs")
		}
	}
}

func validateBinding(c check, role, old rbacv1.RoleRef, subjects []rbacv1.Subject, namespaced bool) {
	oneOf(c.in("roleRef.apiGroup"), role.APIGroup, rbacv1.GroupName)
	if role.Kind != "Role" || !namespaced {
		oneOf(c.in("roleRef.kind"), role.Kind, "ClusterRole")
	}
	c.in("roleRef.name").given(role.Name, content.IsPathSegmentName)
	if role != old {
		c.in("roleRef").invalid(role, "cannot change roleRef")
	}
	for i, subject := range subjects {
		at := c.in("subjects").index(i)
		at.in("name").needs(subject.Name != "")
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			at.in("name").optional(subject.Name, dnsSubdomain)
			oneOf(at.in("apiGroup"), subject.APIGroup, "")
			at.in("namespace").needs(namespaced || subject.Namespace != "")
		case rbacv1.UserKind, rbacv1.GroupKind:
			oneOf(at.in("apiGroup"), subject.APIGroup, rbacv1.GroupName)
		default:
			oneOf(at.in("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		}
	}
}

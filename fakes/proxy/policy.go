package proxy

import (
	"errors"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
)

// Policy is what an operator's own roles allow. The proxy judges by it and then goes on with full rights,
// so it holds on every cluster, but cannot reveal that the operator grants a right which it lacks itself.
// A nil Policy allows everything.
type Policy struct{ grants []grant }

type grant struct {
	rules []rbacv1.PolicyRule
	// namespaced rules hold in the run's namespace, and in the one that their manifest names.
	namespaced bool
	namespace  string
}

// everyones is what a cluster lets every service account do.
var everyones = []rbacv1.PolicyRule{
	{Verbs: []string{"get"}, NonResourceURLs: []string{
		"/api", "/api/*", "/apis", "/apis/*", "/healthz", "/livez", "/readyz", "/openapi", "/openapi/*",
		"/version", "/version/",
		"/.well-known/openid-configuration", "/.well-known/openid-configuration/", "/openid/v1/jwks", "/openid/v1/jwks/",
	}},
	allow("authorization.k8s.io", []string{"selfsubjectaccessreviews", "selfsubjectrulesreviews"}, "create"),
	allow("authentication.k8s.io", []string{"selfsubjectreviews"}, "create"),
	allow("certificates.k8s.io", []string{"clustertrustbundles"}, "get", "list", "watch"),
}

// everything is what an operator with no roles may do.
var everything = []rbacv1.PolicyRule{
	allow("*", []string{"*"}, "*"), {Verbs: []string{"*"}, NonResourceURLs: []string{"*"}},
}

// builtIn holds the cluster's own roles to which operators are often bound.
var builtIn = map[string][]rbacv1.PolicyRule{
	"ClusterRole cluster-admin": everything,
	"ClusterRole system:auth-delegator": {
		allow("authentication.k8s.io", []string{"tokenreviews"}, "create"),
		allow("authorization.k8s.io", []string{"subjectaccessreviews"}, "create"),
	},
	"Role extension-apiserver-authentication-reader": {{
		Verbs: []string{"get", "list", "watch"}, APIGroups: []string{""}, Resources: []string{"configmaps"},
		ResourceNames: []string{"extension-apiserver-authentication"},
	}},
}

func allow(group string, resources []string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{group}, Resources: resources}
}

// NewPolicy grants the roles that the bindings among the objects name, whoever their subjects are.
// Where there is no binding it grants every role. Objects of other kinds are passed over.
func NewPolicy(objects []kube.Object) (*Policy, error) {
	var bindings, roles []*rbacv1.RoleBinding
	bind := func(to []*rbacv1.RoleBinding, by kube.Object, role rbacv1.RoleRef) []*rbacv1.RoleBinding {
		kind := metav1.TypeMeta{Kind: kube.KindOf(by).Kind}
		return append(to, &rbacv1.RoleBinding{
			TypeMeta: kind, ObjectMeta: metav1.ObjectMeta{Name: by.GetName(), Namespace: by.GetNamespace()}, RoleRef: role,
		})
	}
	for _, obj := range objects {
		switch obj := obj.(type) {
		case *rbacv1.Role, *rbacv1.ClusterRole:
			roles = bind(roles, obj, rbacv1.RoleRef{Kind: kube.KindOf(obj).Kind, Name: obj.GetName()})
		case *rbacv1.RoleBinding:
			bindings = bind(bindings, obj, obj.RoleRef)
		case *rbacv1.ClusterRoleBinding:
			bindings = bind(bindings, obj, obj.RoleRef)
		}
	}
	if len(bindings) == 0 {
		bindings = roles
	}
	if len(bindings) == 0 {
		return nil, errors.New("the files hold no Role or ClusterRole of rbac.authorization.k8s.io/v1")
	}
	policy := &Policy{grants: []grant{{rules: everyones}}}
	for _, b := range bindings {
		rules, err := rulesOf(b.RoleRef.Kind+" "+b.RoleRef.Name, objects, map[string]bool{})
		if errors.Is(err, errNoRole) {
			err = fmt.Errorf("%s %s names the %s %s, which is in none of the files", b.Kind, b.Name,
				b.RoleRef.Kind, b.RoleRef.Name)
		}
		if err != nil {
			return nil, err
		}
		policy.grants = append(policy.grants,
			grant{rules: rules, namespaced: b.Kind == "Role" || b.Kind == "RoleBinding", namespace: b.Namespace})
	}
	return policy, nil
}

var errNoRole = errors.New("no such role")

// rulesOf takes a role's kind and name. seen ends a cycle of aggregation.
func rulesOf(role string, objects []kube.Object, seen map[string]bool) ([]rbacv1.PolicyRule, error) {
	if seen[role] {
		return nil, nil
	}
	seen[role] = true
	rules, found := builtIn[role]
	rules = slices.Clone(rules)
	// Roles of one name may be in several namespaces.
	for _, obj := range objects {
		if kube.RefOf(obj).String() != role {
			continue
		}
		switch obj := obj.(type) {
		case *rbacv1.Role:
			rules, found = append(rules, obj.Rules...), true
		case *rbacv1.ClusterRole:
			if obj.AggregationRule != nil {
				return aggregate(obj, objects, seen)
			}
			rules, found = append(rules, obj.Rules...), true
		}
	}
	if !found {
		return nil, errNoRole
	}
	return rules, nil
}

// aggregate leaves out the role's own rules, which a cluster overwrites.
func aggregate(
	role *rbacv1.ClusterRole, objects []kube.Object, seen map[string]bool,
) (all []rbacv1.PolicyRule, _ error) {
	found := false
	for i := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&role.AggregationRule.ClusterRoleSelectors[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", kube.RefOf(role), err)
		}
		for _, obj := range objects {
			if part, ok := obj.(*rbacv1.ClusterRole); ok && part != role && selector.Matches(labels.Set(part.Labels)) {
				rules, err := rulesOf(kube.RefOf(part).String(), objects, seen)
				if err != nil {
					return nil, err
				}
				all, found = append(all, rules...), true
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("%s aggregates other ClusterRoles, and none in the files has the labels that it selects",
			kube.RefOf(role))
	}
	return all, nil
}

package proxy

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/version"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// connects has the subresources of a pod that a WebSocket opens with a GET.
var connects = []string{"attach", "exec", "portforward"}

// authorize answers a request that the policy forbids, or that asks what the policy allows.
// It returns nil for any other.
// The policy judges the request as the operator sent it.
func (x *exchange) authorize() (*http.Response, error) {
	o, asked := x.proxy.options, *x.info
	if !x.policy.allows(&asked, o.Namespace) {
		return x.deny(&asked), nil
	}
	if asked.Verb == "get" && asked.APIGroup == "" && asked.Resource == "pods" &&
		slices.Contains(connects, asked.Subresource) {
		return x.authorizeConnect()
	}
	return x.review(), nil
}

// authorizeConnect applies the rule of Kubernetes 1.35 and later, that connecting to a pod always needs "create".
func (x *exchange) authorizeConnect() (*http.Response, error) {
	o, asked := x.proxy.options, *x.info
	if asked.Verb = "create"; x.policy.allows(&asked, o.Namespace) {
		return nil, nil
	}
	if minor, err := x.serverMinor(); err != nil || minor < 35 {
		return nil, err
	}
	return x.deny(&asked), nil
}

// deny refuses the request, and records the verb that the roles lack.
func (x *exchange) deny(asked *apirequest.RequestInfo) *http.Response {
	x.record.Verb, x.record.Denied = asked.Verb, true
	return x.refusal(http.StatusForbidden, forbidden(asked))
}

// serverMinor asks the API server for its minor version.
func (x *exchange) serverMinor() (int, error) {
	var info version.Info
	if _, err := x.discover("/version", &info); err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSuffix(info.Minor, "+"))
}

// rules returns those that hold where a request goes, in a run with that namespace.
func (p *Policy) rules(r *apirequest.RequestInfo, own string) (rules []rbacv1.PolicyRule) {
	if p == nil {
		return everything
	}
	// A lease ends up in the run's namespace, wherever the operator thinks that it lives.
	isLease := r.Resource == "leases" && r.APIGroup == coordinationv1.GroupName
	for _, g := range p.grants {
		if !g.namespaced || r.Namespace != "" && (r.Namespace == own || r.Namespace == g.namespace || isLease) {
			rules = append(rules, g.rules...)
		}
	}
	return rules
}

func (p *Policy) allows(r *apirequest.RequestInfo, own string) bool {
	if p == nil {
		return true
	}
	wanted := rbacv1.PolicyRule{Verbs: []string{r.Verb}, NonResourceURLs: []string{r.Path}}
	if r.IsResourceRequest {
		wanted = allow(r.APIGroup, []string{path.Join(r.Resource, r.Subresource)}, r.Verb)
		wanted.ResourceNames = []string{r.Name}
	}
	covered, _ := validation.Covers(p.rules(r, own), []rbacv1.PolicyRule{wanted})
	return covered
}

func forbidden(r *apirequest.RequestInfo) string {
	const start = "forbidden: no rule in operator.rbac lets the operator "
	if !r.IsResourceRequest {
		return fmt.Sprintf(start+"%s the path %q", r.Verb, r.Path)
	}
	where := "at the cluster scope"
	if r.Namespace != "" {
		where = fmt.Sprintf("in the namespace %q", r.Namespace)
	}
	return fmt.Sprintf(start+"%s %q in API group %q %s", r.Verb, path.Join(r.Resource, r.Subresource), r.APIGroup, where)
}

package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/component-helpers/auth/rbac/validation"
)

// authorize answers a request that the policy forbids, or that asks what the policy allows. It returns nil for any other.
// It judges the request as the operator sent it.
func (x *exchange) authorize() *http.Response {
	o := x.proxy.options
	switch {
	case o.Policy == nil:
		return nil
	case !o.Policy.allows(x.info, o.Namespace):
		return x.refusal(http.StatusForbidden, forbidden(x.info))
	case x.info.APIGroup == authorizationv1.GroupName && x.info.Verb == "create":
		return x.review()
	}
	return nil
}

// review answers in place of the API server, which would speak of the proxy's own full rights.
func (x *exchange) review() *http.Response {
	o := x.proxy.options
	// A body that cannot be read goes on, for the server to refuse.
	obj, kind, _ := scheme.Codecs.UniversalDeserializer().Decode(x.body, nil, nil)
	switch review := obj.(type) {
	case *authorizationv1.SelfSubjectAccessReview:
		var asked apirequest.RequestInfo
		if a := review.Spec.ResourceAttributes; a != nil {
			asked = apirequest.RequestInfo{
				IsResourceRequest: true, Verb: a.Verb, APIGroup: a.Group, Resource: a.Resource, Subresource: a.Subresource, Namespace: a.Namespace, Name: a.Name,
			}
		} else if a := review.Spec.NonResourceAttributes; a != nil {
			asked = apirequest.RequestInfo{Verb: a.Verb, Path: a.Path}
		}
		review.Status.Allowed = o.Policy.allows(&asked, o.Namespace)
	case *authorizationv1.SelfSubjectRulesReview:
		for _, r := range o.Policy.rules(&apirequest.RequestInfo{Namespace: review.Spec.Namespace}, o.Namespace) {
			if status := &review.Status; len(r.Resources) > 0 {
				status.ResourceRules = append(status.ResourceRules, authorizationv1.ResourceRule{Verbs: r.Verbs, APIGroups: r.APIGroups, Resources: r.Resources, ResourceNames: r.ResourceNames})
			} else {
				status.NonResourceRules = append(status.NonResourceRules, authorizationv1.NonResourceRule{Verbs: r.Verbs, NonResourceURLs: r.NonResourceURLs})
			}
		}
	default:
		return nil
	}
	obj.GetObjectKind().SetGroupVersionKind(*kind)
	body, _ := json.Marshal(obj) // a review always encodes
	return Respond(x.request, http.StatusCreated, body)
}

// rules returns those that hold where a request goes, in a run with that namespace.
func (p *Policy) rules(r *apirequest.RequestInfo, own string) (rules []rbacv1.PolicyRule) {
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

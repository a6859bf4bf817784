package proxy

import (
	"encoding/json"
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes/scheme"
)

// review answers an operator that asks who it is or what it may do, and returns nil for any other request.
// The API server would speak of the proxy's own identity and full rights.
func (x *exchange) review() *http.Response {
	o, group := x.proxy.options, x.info.APIGroup
	if x.info.Verb != "create" || group != authorizationv1.GroupName && group != authenticationv1.GroupName {
		return nil
	}
	// A body that cannot be read goes on, for the server to refuse.
	obj, kind, _ := scheme.Codecs.UniversalDeserializer().Decode(x.body, nil, nil)
	switch review := obj.(type) {
	case *authenticationv1.SelfSubjectReview:
		review.Status.UserInfo = authenticationv1.UserInfo{
			Username: serviceaccount.MakeUsername(o.Namespace, "operator"),
			Groups:   append(serviceaccount.MakeGroupNames(o.Namespace), user.AllAuthenticated),
		}
	case *authorizationv1.SelfSubjectAccessReview:
		review.Status.Allowed = x.policy.allows(askedIn(review.Spec), o.Namespace)
	case *authorizationv1.SelfSubjectRulesReview:
		review.Status = listRules(x.policy.rules(&apirequest.RequestInfo{Namespace: review.Spec.Namespace}, o.Namespace))
	case *authorizationv1.SubjectAccessReview:
		if x.policy != nil {
			return nil // the roles say nothing of other subjects
		}
		review.Status.Allowed = true
	case *authorizationv1.LocalSubjectAccessReview:
		if x.policy != nil {
			return nil
		}
		review.Status.Allowed = true
	default:
		return nil
	}
	obj.GetObjectKind().SetGroupVersionKind(*kind)
	body, _ := json.Marshal(obj) // a review always encodes
	return Respond(x.request, http.StatusCreated, body)
}

// askedIn is the request that a review asks about.
func askedIn(spec authorizationv1.SelfSubjectAccessReviewSpec) *apirequest.RequestInfo {
	if a := spec.ResourceAttributes; a != nil {
		return &apirequest.RequestInfo{
			IsResourceRequest: true, Verb: a.Verb, APIGroup: a.Group, Resource: a.Resource, Subresource: a.Subresource,
			Namespace: a.Namespace, Name: a.Name,
		}
	}
	if a := spec.NonResourceAttributes; a != nil {
		return &apirequest.RequestInfo{Verb: a.Verb, Path: a.Path}
	}
	return &apirequest.RequestInfo{}
}

func listRules(rules []rbacv1.PolicyRule) (status authorizationv1.SubjectRulesReviewStatus) {
	for _, r := range rules {
		if len(r.Resources) > 0 {
			status.ResourceRules = append(status.ResourceRules, authorizationv1.ResourceRule{
				Verbs: r.Verbs, APIGroups: r.APIGroups, Resources: r.Resources, ResourceNames: r.ResourceNames,
			})
		} else {
			status.NonResourceRules = append(status.NonResourceRules, authorizationv1.NonResourceRule{
				Verbs: r.Verbs, NonResourceURLs: r.NonResourceURLs,
			})
		}
	}
	return status
}

package webhook

import (
	"context"
	"sync"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	admissioncel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/object"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// Spec is a webhook of either kind. A validating one has no ReinvocationPolicy.
type Spec = registrationv1.MutatingWebhook

// Specs returns the webhooks of a configuration, which share memory with it.
func Specs(configuration kube.Object) (specs []Spec) {
	switch c := configuration.(type) {
	case *registrationv1.MutatingWebhookConfiguration:
		return c.Webhooks
	case *registrationv1.ValidatingWebhookConfiguration:
		for _, w := range c.Webhooks {
			specs = append(specs, Spec{
				Name: w.Name, ClientConfig: w.ClientConfig, Rules: w.Rules, FailurePolicy: w.FailurePolicy,
				MatchPolicy: w.MatchPolicy, NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector,
				SideEffects: w.SideEffects, TimeoutSeconds: w.TimeoutSeconds,
				AdmissionReviewVersions: w.AdmissionReviewVersions, MatchConditions: w.MatchConditions,
			})
		}
	}
	return specs
}

var compiler = sync.OnceValue(func() admissioncel.ConditionCompiler {
	return admissioncel.NewConditionCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
})

// Compile prepares match conditions. The result holds their errors.
func Compile(conditions ...registrationv1.MatchCondition) admissioncel.ConditionEvaluator {
	expressions := make([]admissioncel.ExpressionAccessor, len(conditions))
	for i, condition := range conditions {
		expressions[i] = (*matchconditions.MatchCondition)(&condition)
	}
	variables := admissioncel.OptionalVariableDeclarations{HasAuthorizer: true}
	return compiler().CompileCondition(expressions, variables, environment.StoredExpressions)
}

// allowAll answers a condition's questions about the caller, who is always an administrator.
var allowAll = authorizer.AuthorizerFunc(
	func(context.Context, authorizer.Attributes) (authorizer.Decision, string, error) {
		return authorizer.DecisionAllow, "", nil
	})

// hook is one webhook, ready to be called.
type hook struct {
	Spec
	client   *Client
	mutating bool
	// conditions is nil if there are none.
	conditions matchconditions.Matcher
}

func newHook(client *Client, spec Spec, mutating bool) *hook {
	h := &hook{Spec: spec, client: client, mutating: mutating}
	if len(spec.MatchConditions) > 0 {
		h.conditions = matchconditions.NewMatcher(Compile(spec.MatchConditions...), spec.FailurePolicy, "", "", "")
	}
	return h
}

// GetParsedObjectSelector implements object.ObjectSelectorProvider.
func (h *hook) GetParsedObjectSelector() (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(h.ObjectSelector)
}

// match returns the write as the webhook wants to see it, or nil if it is not for this webhook.
func (h *hook) match(ctx context.Context, w *Write) (*view, error) {
	version := h.versionFor(w)
	if version == nil || !h.selects(w) {
		return nil, nil
	}
	v := newView(w, version)
	if h.conditions == nil {
		return v, nil
	}
	switch result := h.conditions.Match(ctx, v.attributes(), nil, allowAll); {
	case result.Error != nil:
		return nil, apierrors.NewForbidden(w.Kind.Resource(), w.Name, result.Error)
	case !result.Matches:
		return nil, nil
	}
	return v, nil
}

// versionFor returns the version of the resource that the rules ask for, or nil. The request's own comes first.
func (h *hook) versionFor(w *Write) *kind.Kind {
	if own := w.attributes(w.Kind); !rules.IsExemptAdmissionConfigurationResource(own) {
		for _, rule := range h.Rules {
			if (&rules.Matcher{Rule: rule, Attr: own}).Matches() {
				return w.Kind
			}
		}
	}
	if *h.MatchPolicy != registrationv1.Equivalent {
		return nil
	}
	for _, rule := range h.Rules {
		for _, other := range w.Kinds.All() {
			if other != w.Kind && other.Stored() == w.Kind.Stored() && other.Has(w.Subresource) &&
				(&rules.Matcher{Rule: rule, Attr: w.attributes(other)}).Matches() {
				return other
			}
		}
	}
	return nil
}

// selects applies the selectors, which were validated when the configuration was written.
func (h *hook) selects(w *Write) bool {
	if matches, _ := new(object.Matcher).MatchObjectSelector(h, w.attributes(w.Kind)); !matches {
		return false
	}
	namespace := w.InNamespace
	if w.Kind.GVK == kube.NamespaceKind {
		if namespace = w.Old; w.Object != nil && w.Subresource == "" {
			namespace = w.Object
		}
	}
	selector, _ := metav1.LabelSelectorAsSelector(h.NamespaceSelector)
	return namespace == nil || selector.Matches(labels.Set(namespace.GetLabels()))
}

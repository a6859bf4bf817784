package builtin

import (
	"net/url"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/webhook"
)

const defaultWebhookTimeout, maxWebhookTimeout = 10, 30

func webhookConfigurations() (kinds []*kind.Kind) {
	for _, name := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		k := describe(registrationv1.SchemeGroupVersion, name)
		k.Namespaced, k.CountsGenerations, k.NeedsVersion, k.ValidFinalizer = false, true, true, nil
		k.Categories = []string{"api-extensions"}
		kinds = append(kinds, rules[kube.Object]{defaults: defaultWebhooks, validate: validateWebhooks}.into(k))
	}
	return kinds
}

func defaultWebhooks(configuration kube.Object) {
	specs := webhook.Specs(configuration)
	for i := range specs {
		w := &specs[i]
		orPoint(&w.FailurePolicy, registrationv1.Fail)
		orPoint(&w.MatchPolicy, registrationv1.Equivalent)
		orPoint(&w.NamespaceSelector, metav1.LabelSelector{})
		orPoint(&w.ObjectSelector, metav1.LabelSelector{})
		orPoint(&w.TimeoutSeconds, defaultWebhookTimeout)
		orPoint(&w.ReinvocationPolicy, registrationv1.NeverReinvocationPolicy)
		if service := w.ClientConfig.Service; service != nil {
			orPoint(&service.Port, 443)
		}
		for j := range w.Rules {
			orPoint(&w.Rules[j].Scope, registrationv1.AllScopes)
		}
		// The specs of validating webhooks are shallow copies.
		if validating, ok := configuration.(*registrationv1.ValidatingWebhookConfiguration); ok {
			v := &validating.Webhooks[i]
			v.FailurePolicy, v.MatchPolicy, v.TimeoutSeconds = w.FailurePolicy, w.MatchPolicy, w.TimeoutSeconds
			v.NamespaceSelector, v.ObjectSelector = w.NamespaceSelector, w.ObjectSelector
		}
	}
}

func validateWebhooks(c check, configuration, _ kube.Object) {
	var names []string
	for i, w := range webhook.Specs(configuration) {
		at := c.in("webhooks").index(i)
		at.add(validation.IsFullyQualifiedName(at.in("name").path, w.Name)...)
		unique(at.in("name"), &names, w.Name)
		oneOf(at.in("failurePolicy"), *w.FailurePolicy, registrationv1.Fail, registrationv1.Ignore)
		oneOf(at.in("matchPolicy"), *w.MatchPolicy, registrationv1.Equivalent, registrationv1.Exact)
		if policy := w.ReinvocationPolicy; policy != nil {
			oneOf(at.in("reinvocationPolicy"), *policy,
				registrationv1.IfNeededReinvocationPolicy, registrationv1.NeverReinvocationPolicy)
		}
		if effects := at.in("sideEffects"); effects.needs(w.SideEffects != nil) {
			oneOf(effects, *w.SideEffects, registrationv1.SideEffectClassNone, registrationv1.SideEffectClassNoneOnDryRun)
		}
		within(at.in("timeoutSeconds"), w.TimeoutSeconds, 1, maxWebhookTimeout)
		at.in("namespaceSelector").selector(w.NamespaceSelector)
		at.in("objectSelector").selector(w.ObjectSelector)
		if versions := at.in("admissionReviewVersions"); versions.needs(len(w.AdmissionReviewVersions) > 0) &&
			!slices.ContainsFunc(w.AdmissionReviewVersions, webhook.IsReviewVersion) {
			versions.invalid(w.AdmissionReviewVersions, "must include at least one of v1, v1beta1")
		}
		validateWebhookClient(at.in("clientConfig"), w.ClientConfig)
		for j, rule := range w.Rules {
			validateWebhookRule(at.in("rules").index(j), rule)
		}
		validateMatchConditions(at.in("matchConditions"), w.MatchConditions)
	}
}

func validateWebhookClient(c check, client registrationv1.WebhookClientConfig) {
	if !c.needs((client.URL == nil) != (client.Service == nil)) {
		return
	}
	if s := client.Service; s != nil {
		c.in("service.name").needs(s.Name != "")
		c.in("service.namespace").needs(s.Namespace != "")
		c.in("service.port").port(*s.Port)
		if s.Path != nil && *s.Path != "" && !strings.HasPrefix(*s.Path, "/") {
			c.in("service.path").invalid(*s.Path, "must start with a '/'")
		}
		return
	}
	switch u, err := url.Parse(*client.URL); {
	case err != nil:
		c.in("url").required()
	case u.Scheme != "https" || u.Host == "" || u.User != nil || u.Fragment != "" || u.RawQuery != "":
		c.in("url").invalid(*client.URL, "desired format: https://host[/path]")
	}
}

func validateWebhookRule(c check, rule registrationv1.RuleWithOperations) {
	c.in("operations").needs(len(rule.Operations) > 0)
	for i, operation := range rule.Operations {
		oneOf(c.in("operations").index(i), operation, registrationv1.OperationAll, registrationv1.Connect,
			registrationv1.Create, registrationv1.Delete, registrationv1.Update)
	}
	c.in("apiGroups").needs(len(rule.APIGroups) > 0)
	c.in("apiVersions").needs(len(rule.APIVersions) > 0)
	c.in("resources").needs(len(rule.Resources) > 0)
	oneOf(c.in("scope"), *rule.Scope, registrationv1.AllScopes, registrationv1.ClusterScope,
		registrationv1.NamespacedScope)
}

func validateMatchConditions(c check, conditions []registrationv1.MatchCondition) {
	var names []string
	for i, condition := range conditions {
		at := c.index(i)
		at.in("name").given(condition.Name, qualifiedName)
		unique(at.in("name"), &names, condition.Name)
		if at.in("expression").needs(strings.TrimSpace(condition.Expression) != "") {
			for _, err := range webhook.Compile(condition).CompilationErrors() {
				at.in("expression").invalid(condition.Expression, err.Error())
			}
		}
	}
}

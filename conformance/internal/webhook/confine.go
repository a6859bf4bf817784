package webhook

import (
	"fmt"
	"net/url"
	"strconv"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
)

// A sentinel is one more webhook in each configuration, which stops only a write that has a label of its name.
const (
	sentinel         = "sentinel.seatrial.dev"
	sentinelResource = "limitranges"
)

// confine returns the next configuration to install: one that calls the Service, and for the run's namespace only.
func (s *Service) confine(original kube.Object) kube.Object {
	number := len(s.installed)
	versions, none := []string{"v1"}, new(admissionv1.SideEffectClassNone)
	labelled := &metav1.LabelSelector{MatchLabels: map[string]string{sentinel: strconv.Itoa(number)}}
	rules := []admissionv1.RuleWithOperations{{
		Operations: []admissionv1.OperationType{admissionv1.Create},
		Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: versions, Resources: []string{sentinelResource}},
	}}
	// Annotations are dropped: they ask others to put their own authority in.
	meta := metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d-%s", s.options.Namespace, number, original.GetName())}

	configuration := kube.Copy(original)
	switch c := configuration.(type) {
	case *admissionv1.MutatingWebhookConfiguration:
		c.ObjectMeta = meta
		c.Webhooks = append(c.Webhooks, admissionv1.MutatingWebhook{Name: sentinel, AdmissionReviewVersions: versions,
			SideEffects: none, ObjectSelector: labelled, Rules: rules})
		for i := range c.Webhooks {
			s.redirect(&c.Webhooks[i].ClientConfig, &c.Webhooks[i].NamespaceSelector, c.Webhooks[i].Rules)
		}
	case *admissionv1.ValidatingWebhookConfiguration:
		c.ObjectMeta = meta
		c.Webhooks = append(c.Webhooks, admissionv1.ValidatingWebhook{Name: sentinel, AdmissionReviewVersions: versions,
			SideEffects: none, ObjectSelector: labelled, Rules: rules})
		for i := range c.Webhooks {
			s.redirect(&c.Webhooks[i].ClientConfig, &c.Webhooks[i].NamespaceSelector, c.Webhooks[i].Rules)
		}
	}
	return configuration
}

func (s *Service) redirect(
	client *admissionv1.WebhookClientConfig, namespaces **metav1.LabelSelector, rules []admissionv1.RuleWithOperations,
) {
	address := url.URL{Scheme: "https", Host: s.address}
	if client.Service != nil {
		address.Path = ptr.Deref(client.Service.Path, "")
	} else if given, err := url.Parse(ptr.Deref(client.URL, "")); err == nil {
		address.Path = given.Path
	}
	*client = admissionv1.WebhookClientConfig{URL: new(address.String()), CABundle: s.Certificate.Authority}
	*namespaces = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.options.Namespace}}
	// No selector keeps a webhook from the objects that all runs share.
	for i := range rules {
		rules[i].Scope = new(admissionv1.NamespacedScope)
	}
}

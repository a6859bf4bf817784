package webhook

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	admissioncel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"k8s.io/utils/ptr"
)

// IsReviewVersion reports whether the server can send that version of AdmissionReview. Both have the same fields.
func IsReviewVersion(version string) bool { return version == "v1" || version == "v1beta1" }

// call sends a review, and returns a response that is well formed. Its errors are callErrors.
func (h *hook) call(ctx context.Context, v *view) (*admissionv1.AdmissionResponse, error) {
	client, err := h.restClient()
	if err != nil {
		return nil, callError{fmt.Errorf("could not get REST client: %w", err)}
	}
	sent := h.review(v)
	answer, err := h.post(ctx, client, sent)
	if err != nil {
		return nil, callError{fmt.Errorf("failed to call webhook: %w", err)}
	}
	if err := h.verify(sent, answer); err != nil {
		return nil, callError{fmt.Errorf("received invalid webhook response: %w", err)}
	}
	return answer.Response, nil
}

func (h *hook) review(v *view) *admissionv1.AdmissionReview {
	request := admissioncel.CreateAdmissionRequest(v.write.attributes(v.write.Kind),
		metav1.GroupVersionResource(v.version.GVK.GroupVersion().WithResource(v.version.Plural)),
		metav1.GroupVersionKind(v.body.GVK))
	request.UID, request.Object.Object, request.OldObject.Object = h.client.newUID(), v.object, v.old
	review := &admissionv1.AdmissionReview{Request: request}
	version := h.AdmissionReviewVersions[slices.IndexFunc(h.AdmissionReviewVersions, IsReviewVersion)]
	review.SetGroupVersionKind(
		schema.GroupVersionKind{Group: admissionv1.GroupName, Version: version, Kind: "AdmissionReview"})
	return review
}

func (h *hook) timeout() time.Duration { return time.Duration(*h.TimeoutSeconds) * time.Second }

func (h *hook) post(
	ctx context.Context, client *rest.RESTClient, review *admissionv1.AdmissionReview,
) (*admissionv1.AdmissionReview, error) {
	body, err := json.Marshal(review)
	if err != nil {
		return nil, err
	}
	result := client.Post().SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Timeout(h.timeout()).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ = result.Raw()
	answer := &admissionv1.AdmissionReview{}
	return answer, json.Unmarshal(body, answer)
}

// restClient keeps no connection open: a server that was started again is then found at once, and nothing is
// left running after a request.
func (h *hook) restClient() (_ *rest.RESTClient, err error) {
	security := &tls.Config{MinVersion: tls.VersionTLS12}
	if bundle := h.ClientConfig.CABundle; len(bundle) > 0 {
		if security.RootCAs, err = cert.NewPoolFromBytes(bundle); err != nil {
			return nil, fmt.Errorf("unable to load root certificates: %w", err)
		}
	}
	address, err := url.Parse(ptr.Deref(h.ClientConfig.URL, ""))
	if err != nil {
		return nil, err
	}
	if s := h.ClientConfig.Service; s != nil {
		host := net.JoinHostPort(s.Name+"."+s.Namespace+".svc", strconv.Itoa(int(*s.Port)))
		address = &url.URL{Scheme: "https", Host: host, Path: ptr.Deref(s.Path, "")}
	}
	return rest.UnversionedRESTClientForConfigAndClient(&rest.Config{
		Host: "https://" + address.Host, APIPath: address.Path, QPS: -1, WarningHandler: rest.NoWarnings{},
		ContentConfig: rest.ContentConfig{
			GroupVersion: &schema.GroupVersion{}, NegotiatedSerializer: scheme.Codecs.WithoutConversion(),
		},
	}, &http.Client{Transport: &http.Transport{
		DialContext: h.client.Dial, TLSClientConfig: security, TLSHandshakeTimeout: 2 * h.timeout(),
		DisableKeepAlives: true,
	}})
}

// verify is strict only with version v1, as Kubernetes is.
func (h *hook) verify(sent, answer *admissionv1.AdmissionReview) error {
	response := answer.Response
	if response == nil {
		return errors.New("webhook response was absent")
	}
	hasPatch, hasType := len(response.Patch) > 0, response.PatchType != nil
	switch {
	case sent.GroupVersionKind().Version != "v1":
	case response.UID != sent.Request.UID:
		return fmt.Errorf("expected response.uid=%q, got %q", sent.Request.UID, response.UID)
	case answer.TypeMeta != sent.TypeMeta:
		return fmt.Errorf("expected webhook response of %v, got %v", sent.GroupVersionKind(), answer.GroupVersionKind())
	case !h.mutating && hasPatch:
		return errors.New("validating webhook may not return response.patch")
	case !h.mutating && hasType:
		return errors.New("validating webhook may not return response.patchType")
	case hasPatch && !hasType:
		return errors.New("webhook returned response.patch but not response.patchType")
	case hasType && !hasPatch:
		return errors.New("webhook returned response.patchType but not response.patch")
	case hasType && *response.PatchType != admissionv1.PatchTypeJSONPatch:
		return fmt.Errorf("unsupported patch type %q", *response.PatchType)
	}
	return nil
}

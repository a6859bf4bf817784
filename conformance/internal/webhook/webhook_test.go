package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
)

// slowServer goes by a configuration only at the third write after it was made.
type slowServer struct {
	kube.API
	stored map[string]kube.Object
	tries  int
}

func (s *slowServer) Create(_ context.Context, obj kube.Object) (kube.Object, error) {
	s.stored[obj.GetName()] = obj
	return obj, nil
}

func (s *slowServer) Delete(_ context.Context, ref kube.Ref, _ metav1.DeleteOptions) error {
	delete(s.stored, ref.Name)
	return nil
}

func (s *slowServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.tries++; s.tries < 3 {
		return proxy.Respond(request, http.StatusCreated, nil), nil
	}
	return proxy.Respond(request, http.StatusInternalServerError, []byte(callFailed)), nil
}

func open(t *testing.T) (*Service, *slowServer) {
	t.Helper()
	server := &slowServer{stored: map[string]kube.Object{}}
	s, err := Open(Options{Namespace: "mine", API: server, Server: &url.URL{Scheme: "http", Host: "server.invalid"},
		Transport: server})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.stop)
	return s, server
}

func TestAConfigurationIsOneRunsAndGoesWithIt(t *testing.T) {
	s, server := open(t)
	original := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "hooks"},
		Webhooks: []admissionv1.ValidatingWebhook{{
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Path: new("/validate")}},
			Rules:        []admissionv1.RuleWithOperations{{}},
		}}}
	if err := s.Install(t.Context(), []kube.Object{original}); err != nil || server.tries != 3 {
		t.Fatalf("got %v after %d tries", err, server.tries)
	}
	hook := server.stored["mine-0-hooks"].(*admissionv1.ValidatingWebhookConfiguration).Webhooks[0]
	if *hook.ClientConfig.URL != "https://"+s.address+"/validate" || hook.ClientConfig.Service != nil ||
		*hook.Rules[0].Scope != admissionv1.NamespacedScope ||
		metav1.FormatLabelSelector(hook.NamespaceSelector) != "kubernetes.io/metadata.name=mine" ||
		original.Webhooks[0].NamespaceSelector != nil {
		t.Errorf("got %v", &hook)
	}
	if err := s.Close(t.Context()); err != nil || len(server.stored) > 0 {
		t.Errorf("got %v, and left %v", err, server.stored)
	}
}

func TestAWriteIsMadeOnlyIfTheServerCanBeAsked(t *testing.T) {
	s, _ := open(t)
	showing := func(c proxy.Certificate) func() (net.Conn, error) {
		return func() (net.Conn, error) {
			pair, err := tls.X509KeyPair(c.Certificate, c.Key)
			client, server := network.Pipe()
			go func() {
				defer server.Close()
				_ = tls.Server(server, &tls.Config{Certificates: []tls.Certificate{pair}}).Handshake()
			}()
			return client, err
		}
	}
	foreign, _ := proxy.Certify()
	denial := apierrors.NewForbidden(schema.GroupResource{}, "db", errors.New("no"))
	for name, c := range map[string]struct {
		dial              func() (net.Conn, error)
		answer            error
		tried, unanswered bool
	}{
		"it is down":                 {nil, nil, false, true},
		"it has another certificate": {showing(foreign), nil, false, true},
		"it went down just now": {showing(s.Certificate),
			apierrors.NewInternalError(errors.New(callFailed)), true, true},
		"it denies the write": {showing(s.Certificate), denial, true, false},
	} {
		s.LeadTo(c.dial)
		err := s.Probe(t.Context())
		tried := err == nil
		if tried {
			err = c.answer
		}
		if tried != c.tried || Unanswered(err) != c.unanswered || tried && !errors.Is(err, c.answer) {
			t.Errorf("%s: tried %v, and got %v", name, tried, err)
		}
	}
}

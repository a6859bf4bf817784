package api_test

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	gocmp "github.com/google/go-cmp/cmp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// A review is what a webhook was sent.
type review struct {
	Webhook string
	Body    map[string]any
}

// webhookServer does what the object's annotation with the webhook's name says, and keeps the reviews.
type webhookServer struct {
	// overtake writes to the object under review.
	overtake func(resource, name string)

	mu        sync.Mutex
	reviews   []review
	overtaken []string
}

func (s *webhookServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer GinkgoRecover()
	var sent admissionv1.AdmissionReview
	Expect(json.NewDecoder(r.Body).Decode(&sent)).To(Succeed())
	name, request := strings.Trim(r.URL.Path, "/"), sent.Request
	var obj metav1.PartialObjectMetadata
	if request.Operation == admissionv1.Delete {
		Expect(json.Unmarshal(request.OldObject.Raw, &obj)).To(Succeed())
	} else {
		Expect(json.Unmarshal(request.Object.Raw, &obj)).To(Succeed())
	}
	order := obj.Annotations[name]

	s.mu.Lock()
	s.reviews = append(s.reviews, review{name, parse(must(json.Marshal(sent)))})
	overtakes := order == "overtake" && !slices.Contains(s.overtaken, obj.Name)
	if overtakes {
		s.overtaken = append(s.overtaken, obj.Name)
	}
	s.mu.Unlock()

	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}
	switch {
	case overtakes:
		s.overtake(request.Resource.Resource, obj.Name)
	case strings.HasPrefix(order, "["):
		response.Patch, response.PatchType = []byte(order), new(admissionv1.PatchTypeJSONPatch)
	case order == "warn":
		response.Warnings = []string{"mind " + name, "mind the gap"}
	case order == "deny", order == "keep" && request.Operation == admissionv1.Delete:
		response.Allowed = false
	case order == "forbid":
		response.Allowed, response.Result = false, &metav1.Status{Code: http.StatusForbidden, Message: "not today"}
	case order == "mix-up":
		response.UID = "another"
	case order == "be-silent":
		response = nil
	case order == "crash":
		http.Error(w, "out of order", http.StatusInternalServerError)
		return
	case order == "hang":
		<-r.Context().Done()
		return
	}
	w.Header().Set("Content-Type", "application/json")
	Expect(json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: sent.TypeMeta, Response: response})).
		To(Succeed())
}

// take returns the reviews since the last call. A real server calls validating webhooks in no order.
func (s *webhookServer) take() []review {
	s.mu.Lock()
	defer s.mu.Unlock()
	reviews := s.reviews
	s.reviews = nil
	slices.SortStableFunc(reviews, func(a, b review) int { return cmp.Compare(a.Webhook, b.Webhook) })
	return reviews
}

// configure installs the webhooks for the player's namespace, and returns when the server calls them.
func configure(ctx context.Context, p *player, hooks *webhookServer, listener *httptest.Server) {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listener.Certificate().Raw})
	for text := range strings.SplitSeq(string(must(os.ReadFile("testdata/webhooks/configurations.yaml"))), "---\n") {
		// A validating webhook has some of the fields of a mutating one.
		var c registrationv1.MutatingWebhookConfiguration
		Expect(yaml.UnmarshalStrict([]byte(text), &c)).To(Succeed())
		for i := range c.Webhooks {
			w := &c.Webhooks[i]
			name, _, _ := strings.Cut(w.Name, ".")
			w.ClientConfig = registrationv1.WebhookClientConfig{URL: new(listener.URL + "/" + name), CABundle: authority}
			w.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"webhooks": p.namespace}}
			w.SideEffects, w.AdmissionReviewVersions = new(registrationv1.SideEffectClassNone),
				append(w.AdmissionReviewVersions, "v1")
			for j := range w.Rules {
				w.Rules[j].Scope = new(registrationv1.NamespacedScope)
			}
		}
		path := "/apis/admissionregistration.k8s.io/v1/" + strings.ToLower(c.Kind) + "s"
		created := p.play(ctx, step{verb: http.MethodPost, path: path, body: string(must(json.Marshal(c)))})
		Expect(created).To(HaveField("Code", http.StatusCreated))
		DeferCleanup(func(ctx context.Context) { p.play(ctx, step{verb: http.MethodDelete, path: path + "/" + c.Name}) })
	}
	Eventually(ctx, func() []review {
		p.play(ctx, step{verb: http.MethodPost, path: "v1/configmaps?dryRun=All", body: "metadata: {name: probe}"})
		return hooks.take()
	}).Should(HaveLen(2))
}

// An exchange is all that is compared of one request.
type exchange struct {
	Request, Message string
	Code             int
	Warnings         []string
	Answer           map[string]any
	Reviews          []review
}

var reviewUID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

func playWithWebhooks(
	ctx context.Context, on server, namespace string, steps []step, listener *httptest.Server,
) []exchange {
	p := newPlayer(on, namespace, false)
	hooks := listener.Config.Handler.(*webhookServer)
	hooks.overtaken, hooks.overtake = nil, func(resource, name string) {
		other := newPlayer(on, namespace, false)
		Expect(other.play(ctx, step{verb: verbMerge, path: "v1/" + resource + "/" + name, body: "data: {first: other}"})).
			To(HaveField("Code", http.StatusOK))
	}
	p.play(ctx, step{
		verb: http.MethodPost, path: "/api/v1/namespaces", body: "metadata: {name: $ns, labels: {webhooks: $ns}}",
	})
	configure(ctx, p, hooks, listener)
	outside := step{verb: http.MethodPost, path: "/api/v1/namespaces/default/configmaps?dryRun=All",
		body: "metadata: {name: a}"}

	var exchanges []exchange
	for _, s := range append(steps, outside) {
		a := p.play(ctx, s)
		Expect(a.Code).To(Equal(cmp.Or(s.code, a.Code)), "%s on %s: %v", s, on.host, a.Body["message"])
		x := exchange{Request: s.String(), Code: a.Code, Warnings: a.Warnings, Reviews: hooks.take()}
		if message, _ := a.Body["message"].(string); strings.Contains(message, "webhook") || a.Code == http.StatusForbidden {
			x.Message = reviewUID.ReplaceAllString(message, "<uid>")
		}
		x.Answer = p.masks.hide(a.Body)
		for _, r := range x.Reviews {
			request := r.Body["request"].(map[string]any)
			delete(request, "uid")
			// A real server names the caller's certificate.
			delete(request["userInfo"].(map[string]any), "extra")
			p.masks.hide(r.Body)
		}
		exchanges = append(exchanges, x)
	}
	return exchanges
}

var _ = Describe("Admission webhooks", Label("webhooks"), func() {
	for _, name := range []string{"writes", "failures"} {
		It("are sent the same reviews, with the same effect, for the script "+name, func(ctx context.Context) {
			listener := httptest.NewTLSServer(&webhookServer{})
			DeferCleanup(listener.Close)
			steps, namespace := readScript(filepath.Join("testdata/webhooks", name+".txt")), "webhooks-"+name
			want := playWithWebhooks(ctx, kubernetes, namespace, steps, listener)
			got := playWithWebhooks(ctx, newModel(kinds), namespace, steps, listener)
			var differences []string
			for i := range want {
				if diff := gocmp.Diff(want[i], got[i]); diff != "" {
					differences = append(differences, fmt.Sprintf("%s(- real, + simulated)\n%s", want[i].Request, diff))
				}
			}
			if len(differences) > 0 {
				Fail(strings.Join(differences, "\n"))
			}
		})
	}
})

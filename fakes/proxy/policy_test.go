package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/trace"
)

func policy(manifests ...string) (*proxy.Policy, error) {
	var objects []kube.Object
	for _, manifest := range manifests {
		objects = append(objects,
			must(kube.Decode(must(yaml.YAMLToJSON([]byte("{apiVersion: rbac.authorization.k8s.io/v1, "+manifest+"}"))))))
	}
	return proxy.NewPolicy(objects)
}

func under(manifests ...string) func(*proxy.Options) {
	return func(o *proxy.Options) { o.Policy = must(policy(manifests...)) }
}

const (
	mapsRole = `kind: Role, metadata: {name: maps, namespace: home}, rules: [
		{apiGroups: [""], resources: [configmaps], verbs: [list]}, {apiGroups: [coordination.k8s.io], resources: [leases], verbs: ["*"]}]`
	podsRole = `kind: ClusterRole, metadata: {name: pods, labels: {part: "yes"}}, rules: [
		{apiGroups: [""], resources: [pods], verbs: [get, list]}, {apiGroups: [apps], resources: ["*/scale"], verbs: [update]},
		{apiGroups: [""], resources: [secrets], resourceNames: [one], verbs: [get, list, create]}, {nonResourceURLs: ["/logs/*"], verbs: [get]}]`
	sumRole = `kind: ClusterRole, metadata: {name: sum}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "yes"}}]},
		rules: [{apiGroups: [""], resources: [nodes], verbs: [list]}]`
)

func binding(kind, role string) string {
	return "kind: " + kind + ", metadata: {name: b}, roleRef: {kind: ClusterRole, name: " + role + "}"
}

// judges takes requests as "METHOD PATH", and checks that exactly the refused ones get a 403, which is recorded.
func judges(t *testing.T, roles func(*proxy.Options), allowed, refused []string) {
	t.Helper()
	inBothEncodings(t, func(r *rig) {
		r.instead = roundTripper(func(request *http.Request) (*http.Response, error) {
			return proxy.Respond(request, http.StatusOK, []byte(`{"resources":[{"name":"configmaps","namespaced":true}]}`)), nil
		})
		for i, line := range append(allowed, refused...) {
			method, path, _ := strings.Cut(line, " ")
			response := must(r.connection.RoundTrip(must(http.NewRequest(method, "http://proxy.invalid"+path, nil)))) //nolint:bodyclose // closed through must
			response.Body.Close()
			if (response.StatusCode == http.StatusForbidden) != (i >= len(allowed)) {
				r.Errorf("%s: got %s", line, response.Status)
			}
		}
		recorded := 0
		must(r.client.AuthorizationV1().SelfSubjectRulesReviews().Create(r.ctx, &authorizationv1.SelfSubjectRulesReview{},
			metav1.CreateOptions{}))
		for _, record := range r.records {
			if record.Code == http.StatusForbidden && strings.Contains(record.Message, "operator.rbac") && !record.Injected {
				recorded++
			}
		}
		if recorded != len(refused) {
			r.Errorf("%d refusals were recorded: %+v", recorded, r.records)
		}
	}, roles)
}

func TestRolesAreMatchedAgainstTheRequestAsItWasSent(t *testing.T) {
	const own = "/namespaces/" + mine
	judges(t, under(mapsRole, podsRole), []string{
		"GET /api/v1" + own + "/configmaps", "GET /api/v1/namespaces/home/configmaps", "GET /api/v1/pods",
		"GET /api/v1" + own + "/pods/a",
		"PUT /apis/apps/v1" + own + "/statefulsets/a/scale", "GET /api/v1" + own + "/secrets/one",
		"GET /api/v1/secrets?fieldSelector=metadata.name%3Done",
		"GET /apis/coordination.k8s.io/v1/namespaces/elsewhere/leases/lock", "GET /logs/a",
		"GET /api", "GET /apis/apps/v1", "GET /version", "GET /openapi/v3/api/v1",
		"POST /apis/authentication.k8s.io/v1/selfsubjectreviews",
	}, []string{
		"GET /metrics", "GET /api/v1/configmaps", "GET /api/v1/namespaces/elsewhere/configmaps",
		"GET /api/v1" + own + "/configmaps/a", "GET /api/v1/pods?watch=true",
		"GET /api/v1" + own + "/pods/a/log", "PUT /apis/apps/v1" + own + "/statefulsets/a",
		"GET /apis/metrics.k8s.io/v1beta1/pods",
		"GET /api/v1" + own + "/secrets/two", "POST /api/v1" + own + "/secrets", "GET /apis/coordination.k8s.io/v1/leases",
	})
}

func TestBindingsChooseAmongRoles(t *testing.T) {
	pods, maps, nodes := "GET /api/v1/pods", "GET /api/v1/namespaces/"+mine+"/configmaps", "GET /api/v1/nodes"
	judges(t, under(mapsRole, podsRole, sumRole, binding("ClusterRoleBinding", "sum")), []string{pods},
		[]string{maps, nodes})
	judges(t, under(podsRole, binding("RoleBinding", "pods")),
		[]string{"GET /api/v1/namespaces/" + mine + "/pods"}, []string{pods})
	judges(t, under(binding("ClusterRoleBinding", "cluster-admin")), []string{pods, maps, nodes, "GET /metrics"}, nil)
}

func TestAnOperatorThatAsksIsToldOfItsOwnRights(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		for verb, want := range map[string]bool{"list": true, "delete": false} {
			spec := authorizationv1.SelfSubjectAccessReviewSpec{
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Resource: "configmaps", Namespace: mine},
			}
			review := must(r.client.AuthorizationV1().SelfSubjectAccessReviews().Create(r.ctx,
				&authorizationv1.SelfSubjectAccessReview{Spec: spec}, metav1.CreateOptions{}))
			if review.Status.Allowed != want {
				r.Errorf("%s: got %+v", verb, review.Status)
			}
		}
		for namespace, want := range map[string]bool{mine: true, "elsewhere": false} {
			asked := &authorizationv1.SelfSubjectRulesReview{
				Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace},
			}
			review := must(r.client.AuthorizationV1().SelfSubjectRulesReviews().Create(r.ctx, asked, metav1.CreateOptions{}))
			if strings.Contains(review.Status.String(), "configmaps") != want {
				r.Errorf("%s: got %+v", namespace, review.Status)
			}
		}
	}, under(mapsRole))
}

func TestRolesThatWouldGrantLessThanWasMeant(t *testing.T) {
	for want, manifests := range map[string][]string{
		"hold no Role":                          nil,
		"ClusterRole sum aggregates":            {sumRole},
		"names the ClusterRole view, which is ": {podsRole, binding("RoleBinding", "view")},
	} {
		if _, err := policy(manifests...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnOperatorWithNoRolesIsToldThatItMayDoAnything(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		api, create := r.client.AuthorizationV1(), metav1.CreateOptions{}
		nodes := &authorizationv1.ResourceAttributes{Verb: "delete", Resource: "nodes"}
		own := &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: nodes},
		}
		r.equal("its own access", must(api.SelfSubjectAccessReviews().Create(r.ctx, own, create)).Status.Allowed, true)

		spec := authorizationv1.SubjectAccessReviewSpec{User: "someone", ResourceAttributes: nodes}
		others := must(api.SubjectAccessReviews().Create(r.ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, create))
		r.equal("another's access", others.Status.Allowed, true)
		local := must(api.LocalSubjectAccessReviews(mine).Create(r.ctx,
			&authorizationv1.LocalSubjectAccessReview{Spec: spec}, create))
		r.equal("local access", local.Status.Allowed, true)

		rules := must(api.SelfSubjectRulesReviews().Create(r.ctx, &authorizationv1.SelfSubjectRulesReview{}, create))
		r.equal("its verbs", rules.Status.ResourceRules[0].Verbs[0], "*")
		self := must(r.client.AuthenticationV1().SelfSubjectReviews().Create(r.ctx,
			&authenticationv1.SelfSubjectReview{}, create))
		r.equal("its name", self.Status.UserInfo.Username, "system:serviceaccount:"+mine+":operator")
	})
}

// send returns the record of a request with no body.
func (r *rig) send(method, path string) trace.Request {
	request := must(http.NewRequest(method, "http://proxy.invalid"+path, nil))
	must(r.connection.RoundTrip(request)).Body.Close() //nolint:bodyclose // closed through must
	return r.last()
}

const execPath = "/api/v1/namespaces/" + mine + "/pods/a/exec"

func TestExecOverAWebSocketNeedsCreateFrom135(t *testing.T) {
	for _, c := range []struct {
		kubernetes, verbs, verb string
		code                    int
	}{
		{"1.34", "get", "get", http.StatusOK},
		{"1.35", "get", "create", http.StatusForbidden},
		{"1.35", "create", "get", http.StatusForbidden},
		{"1.35", "get, create", "get", http.StatusOK},
	} {
		served := must(apiserver.CompileFor(c.kubernetes, nil))
		inBothEncodings(t, func(r *rig) {
			server := apiserver.New(apiserver.Options{Kinds: served})
			r.instead = roundTripper(func(request *http.Request) (*http.Response, error) {
				if request.URL.Path == execPath {
					return proxy.Respond(request, http.StatusOK, nil), nil
				}
				return server.RoundTrip(request)
			})
			if got := r.send(http.MethodGet, execPath); got.Verb != c.verb || got.Code != c.code ||
				got.Denied != (c.code == http.StatusForbidden) {
				r.Errorf("%+v: got %+v", c, got)
			}
		}, under(`kind: Role, metadata: {name: r}, rules: [{apiGroups: [""], resources: [pods/exec], verbs: [`+c.verbs+`]}]`))
	}
}

func TestARefusalIsRecordedWithWhatTheRolesLack(t *testing.T) {
	inBothEncodings(t, func(r *rig) {
		for line, want := range map[string]trace.Request{
			"POST " + execPath:             {Verb: "create", Resource: "pods", Subresource: "exec", Name: "a"},
			"GET /api/v1/nodes?watch=true": {Verb: "watch", Resource: "nodes"},
			"GET /apis/storage.k8s.io/v1/storageclasses/a": {
				Verb: "get", Group: "storage.k8s.io", Resource: "storageclasses", Name: "a",
			},
		} {
			method, path, _ := strings.Cut(line, " ")
			got := r.send(method, path)
			want.Code, want.Denied, want.Message = http.StatusForbidden, true, got.Message
			r.equal(line, got, want)
		}
	}, under(mapsRole))
}

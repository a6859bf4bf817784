package proxy_test

import (
	"net/http"
	"net/url"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/engine"
)

func TestClientGoCanUseTheKubeconfig(t *testing.T) {
	for _, contentType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		r := newRig(t, engine.Real(), contentType)
		server := must(proxy.ServeAPI(r.connection))
		defer server.Close()
		loader := must(clientcmd.NewClientConfigFromBytes(must(server.Kubeconfig(mine))))
		namespace, _, _ := loader.Namespace()
		config := must(loader.ClientConfig())
		config.ContentType = contentType
		r.maps = must(kubernetes.NewForConfig(config)).CoreV1().ConfigMaps(namespace)

		w := must(r.maps.Watch(r.ctx, metav1.ListOptions{}))
		r.equal("create", r.create("a"), nil)
		r.equal("event", (<-w.ResultChan()).Object.(*corev1.ConfigMap).Name, "a")
		r.inject(proxy.Fault{Effect: proxy.Outage})
		_, open := <-w.ResultChan()
		r.equal("open in an outage", open, false)
		r.equal("requests", r.recorded(), "watch 200, create 201, watch 200 broke")
	}
}

// spy answers every request, and keeps it.
func spy() (http.RoundTripper, chan *http.Request) {
	seen := make(chan *http.Request, 8)
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		seen <- request
		return proxy.Respond(request, http.StatusOK, []byte("{}")), nil
	}), seen
}

func TestTheAPIWantsItsCredentialAndKeepsIt(t *testing.T) {
	transport, seen := spy()
	server := must(proxy.ServeAPI(transport))
	defer server.Close()
	for _, token := range []string{"", "wrong", server.Token} {
		config := must(clientcmd.RESTConfigFromKubeConfig(must(server.Kubeconfig(mine))))
		config.BearerToken = token
		_, err := must(kubernetes.NewForConfig(config)).Discovery().ServerVersion()
		if right := token == server.Token; right && err != nil ||
			!right && (!apierrors.IsUnauthorized(err) || len(seen) > 0) {
			t.Fatalf("token %q: got %v, and %d requests went on", token, err, len(seen))
		}
	}
	if header := (<-seen).Header; header.Get("Authorization") != "" {
		t.Errorf("the credential went on: %v", header)
	}
}

func TestTheHTTPProxyWantsItsCredentialAndKeepsIt(t *testing.T) {
	transport, seen := spy()
	server := must(proxy.ServeHTTPProxy(proxy.Listen, transport))
	defer server.Close()
	address := must(url.Parse(server.ProxyURL()))
	call := func(user *url.Userinfo) (code int, challenge string) {
		via := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: address.Host, User: user}),
			DisableKeepAlives: true}
		request := must(http.NewRequest(http.MethodGet, "http://db-0.invalid:7000/shards", nil))
		request.Header.Set("Authorization", "for the member")
		response, err := via.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode, response.Header.Get("Proxy-Authenticate")
	}
	for _, user := range []*url.Userinfo{nil, url.UserPassword(address.User.Username(), "wrong")} {
		if code, challenge := call(user); code != http.StatusProxyAuthRequired || challenge == "" || len(seen) > 0 {
			t.Fatalf("as %q: got %d and challenge %q, and %d requests went on", user, code, challenge, len(seen))
		}
	}
	if code, _ := call(address.User); code != http.StatusOK {
		t.Fatalf("got %d", code)
	}
	got := <-seen
	if got.URL.Host != "db-0.invalid:7000" || got.Header.Get("Proxy-Authorization") != "" ||
		got.Header.Get("Authorization") != "for the member" {
		t.Errorf("%s went on with %v", got.URL, got.Header)
	}
}

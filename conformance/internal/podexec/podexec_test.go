package podexec

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
)

type answering Result

func (a answering) RoundTrip(request *http.Request) (*http.Response, error) {
	return Respond(request, Result(a))
}

func TestClientGoGetsTheResult(t *testing.T) {
	for want, result := range map[string]Result{
		"up||<nil>": {Stdout: "up"},
		"|no|command terminated with exit code 3":  {Stderr: "no", ExitCode: 3},
		strings.Repeat("long", 50_000) + "||<nil>": {Stdout: strings.Repeat("long", 50_000)},
	} {
		server := httptest.NewServer(&httputil.ReverseProxy{Transport: answering(result), Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = "api" }})
		defer server.Close()
		config := &rest.Config{Host: server.URL}
		address, _ := url.Parse(server.URL + "/exec?stdout=true&stderr=true&stdin=true")
		spdy, _ := remotecommand.NewSPDYExecutor(config, http.MethodPost, address)
		webSocket, _ := remotecommand.NewWebSocketExecutor(config, http.MethodGet, address.String())
		for name, executor := range map[string]remotecommand.Executor{"SPDY": spdy, "WebSocket": webSocket} {
			var stdout, stderr strings.Builder
			err := executor.StreamWithContext(t.Context(), remotecommand.StreamOptions{Stdin: strings.NewReader("input"), Stdout: &stdout, Stderr: &stderr})
			if got := fmt.Sprintf("%s|%s|%v", &stdout, &stderr, err); got != want {
				t.Errorf("%s: got %.60q, want %.60q", name, got, want)
			}
		}
	}
}

package podexec

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
)

type answering Command

func (a answering) RoundTrip(request *http.Request) (*http.Response, error) {
	return Respond(request, Command(a))
}

func ending(result Result, err error) Command {
	return func(string) (Result, error) { return result, err }
}

func TestClientGoGetsTheResult(t *testing.T) {
	long := strings.Repeat("long", 50_000)
	for want, result := range map[string]Command{
		"up||<nil>": ending(Result{Stdout: "up"}, nil),
		"|no|command terminated with exit code 3": ending(Result{Stderr: "no", ExitCode: 3}, nil),
		long + "||<nil>":   ending(Result{Stdout: long}, nil),
		"||unexpected EOF": ending(Result{}, io.ErrUnexpectedEOF),
		"200005 bytes||<nil>": func(input string) (Result, error) {
			return Result{Stdout: fmt.Sprint(len(input), " bytes")}, nil
		},
	} {
		server := httptest.NewServer(&httputil.ReverseProxy{Transport: answering(result),
			Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = "api" }})
		defer server.Close()
		config := &rest.Config{Host: server.URL}
		address, _ := url.Parse(server.URL + "/exec?stdout=true&stderr=true&stdin=true")
		spdy, _ := remotecommand.NewSPDYExecutor(config, http.MethodPost, address)
		webSocket, _ := remotecommand.NewWebSocketExecutor(config, http.MethodGet, address.String())
		for name, executor := range map[string]remotecommand.Executor{"SPDY": spdy, "WebSocket": webSocket} {
			var stdout, stderr strings.Builder
			err := executor.StreamWithContext(t.Context(),
				remotecommand.StreamOptions{Stdin: strings.NewReader("input" + long), Stdout: &stdout, Stderr: &stderr})
			if got := fmt.Sprintf("%s|%s|%v", &stdout, &stderr, err); got != want {
				t.Errorf("%s: got %.60q, want %.60q", name, got, want)
			}
		}
	}
}

// A proxy hangs up at the first write that fails, and the client would lose the end of the result.
func TestInputAfterTheEndIsDropped(t *testing.T) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://api/exec?stdout=true", nil)
	request.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"},
		"Sec-Websocket-Key": {"c2l4dGVlbiBsZXR0ZXJzIQ=="}, "Sec-Websocket-Protocol": {"v5.channel.k8s.io"},
	}
	response, err := Respond(request, ending(Result{Stdout: "up"}, nil))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if sent, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(sent), "Success") {
		t.Fatalf("got %q, %v; want the status and then the end", sent, err)
	}
	if _, err := io.WriteString(response.Body.(io.Writer), "late"); err != nil {
		t.Errorf("late input: %v", err)
	}
}

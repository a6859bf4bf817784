package apiserver_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/seatrial/seatrial/sim/apiserver"
)

func TestAWatchBlocksDurablyUntilItIsEnded(t *testing.T) {
	type parts struct {
		server *apiserver.Server
		body   io.Closer
		cancel func()
	}
	for name, c := range map[string]struct {
		end  func(parts)
		want error
	}{
		"closing the body":   {func(p parts) { p.body.Close() }, http.ErrBodyReadAfterClose},
		"cancelling":         {func(p parts) { p.cancel() }, context.Canceled},
		"a restart":          {func(p parts) { p.server.Restart() }, io.EOF},
		"closing the server": {func(p parts) { p.server.Close() }, io.EOF},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := newServer(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			response, err := server.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, configMaps+"?watch=true&timeoutSeconds=1", nil)) //nolint:bodyclose // deferred below
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			ended := make(chan error, 1)
			go func() { _, err := response.Body.Read(make([]byte, 1)); ended <- err }()
			if time.Sleep(time.Hour); len(ended) > 0 {
				t.Fatalf("the watch ended by itself: %v", <-ended)
			}
			c.end(parts{server, response.Body, cancel})
			if err := <-ended; !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		})
	}
}

func TestServeHTTPEndsAWatchAtItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, recorder := time.Now(), httptest.NewRecorder()
		newServer(t).ServeHTTP(recorder,
			httptest.NewRequest(http.MethodGet, "/api/v1/namespaces?watch=true&timeoutSeconds=7", nil))
		if took, events := time.Since(start),
			strings.Count(recorder.Body.String(), "ADDED"); took != 7*time.Second || events != 2 {
			t.Errorf("got %d events in %s, want 2 in 7s", events, took)
		}
	})
}

func TestAWatchResumesOnlyWithinHistory(t *testing.T) {
	server := newServer(t)
	versionOf := func(answer string) string { return object(answer).GetResourceVersion() }
	firstEvent := func(version string) string {
		response := open(t, server, "GET", configMaps+"?watch=true&resourceVersion="+version, "")
		defer response.Body.Close()
		frame := make([]byte, 4096)
		return string(frame[:must(response.Body.Read(frame))])
	}
	expect := func(version, want string) {
		t.Helper()
		if got := firstEvent(version); !strings.Contains(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("from %s: got %s, want one event with %s", version, got, want)
		}
	}
	a := versionOf(call(t, server, 201, "POST", configMaps, `{"metadata":{"name":"a"}}`))
	b := versionOf(call(t, server, 201, "POST", configMaps, `{"metadata":{"name":"b"}}`))
	expect(a, `"name":"b"`)

	server.Restart()
	call(t, server, 201, "POST", configMaps, `{"metadata":{"name":"c"}}`)
	expect(a, `"code":410`)
	expect(b, `"name":"c"`)
	call(t, server, 410, "GET", configMaps+"?resourceVersionMatch=Exact&resourceVersion="+a, "")
	call(t, server, 504, "GET", configMaps+"?resourceVersion=999999", "")

	// A reader that does not read holds nobody up, and loses nothing when history moves on.
	idle := open(t, server, "GET", configMaps+"?watch=true&resourceVersion="+b, "")
	defer idle.Body.Close()
	const writes = 9000
	for i := range writes {
		must(server.API().Update(t.Context(), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "a"}, Data: map[string]string{"n": fmt.Sprint(i)},
		}, ""))
	}
	expect(b, `"code":410`)
	server.Close()
	if got := strings.Count(string(must(io.ReadAll(idle.Body))), "MODIFIED"); got != writes {
		t.Errorf("the idle reader got %d updates, want %d", got, writes)
	}
	call(t, server, 503, "GET", configMaps+"?watch=true", "")
}

func TestAnInformerSyncsByAStreamingListOverASocket(t *testing.T) {
	server := newServer(t)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("watch") == "" {
			t.Errorf("the informer fell back to %s", r.URL)
		}
		server.ServeHTTP(w, r)
	}))
	defer listener.Close()
	defer server.Close()
	call(t, server, 201, "POST", configMaps, `{"metadata":{"name":"before"}}`)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	client := kubernetes.NewForConfigOrDie(&rest.Config{
		Host: listener.URL, ContentConfig: rest.ContentConfig{ContentType: "application/vnd.kubernetes.protobuf"},
	})
	added := make(chan string, 2)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewFilteredListWatchFromClient(client.CoreV1().RESTClient(), "configmaps", "default",
			func(*metav1.ListOptions) {}),
		ObjectType: &corev1.ConfigMap{},
		Handler:    cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { added <- obj.(*corev1.ConfigMap).Name }},
	})
	go informer.RunWithContext(ctx)
	for _, want := range []string{"before", "after"} {
		select {
		case got := <-added:
			if got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		case <-ctx.Done():
			t.Fatalf("the informer never saw %s", want)
		}
		if want == "before" {
			call(t, server, 201, "POST", configMaps, `{"metadata":{"name":"after"}}`)
		}
	}
}

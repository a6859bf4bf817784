package proxy_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

const mine, theirs = "run-mine", "run-theirs"

var kinds = sync.OnceValue(func() *apiserver.Kinds { return must(apiserver.Compile(nil)) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a proxy before a server. The test plays the operator, and the engine has a goroutine of its own.
type rig struct {
	*testing.T
	ctx         context.Context
	contentType string
	engine      *engine.Engine
	server      *apiserver.Server
	proxy       *proxy.Proxy
	connection  *proxy.Connection
	client      *kubernetes.Clientset
	maps        corev1client.ConfigMapInterface
	records     []trace.Request
	fired       int
	// instead, if set, takes the server's place.
	instead http.RoundTripper
}

func newRig(t *testing.T, e *engine.Engine, contentType string, changes ...func(*proxy.Options)) *rig {
	t.Helper()
	r := &rig{
		T: t, ctx: t.Context(), contentType: contentType, engine: e, server: apiserver.New(apiserver.Options{Kinds: kinds()}),
	}
	for _, name := range []string{mine, theirs} {
		must(r.server.API().Create(r.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	upstream := roundTripper(func(request *http.Request) (*http.Response, error) {
		if r.instead != nil {
			return r.instead.RoundTrip(request)
		}
		return r.server.RoundTrip(request)
	})
	options := proxy.Options{
		Engine: e, Upstream: &url.URL{Scheme: "http", Host: "server.invalid"}, Transport: upstream,
		Namespace: mine, Others: "run-",
		Record: func(_ time.Time, request trace.Request) { r.records = append(r.records, request) },
		Fail:   func(err error) { t.Error(err) },
	}
	for _, change := range changes {
		change(&options)
	}
	r.proxy = proxy.New(options)
	r.connect(nil)
	var running sync.WaitGroup
	running.Go(func() {
		_, _ = e.Run(r.ctx, time.Now().Add(time.Hour), func() bool { return false })
		e.Close()
	})
	t.Cleanup(running.Wait)
	return r
}

// inBothEncodings runs a test in virtual time, where a goroutine that is left behind fails it.
func inBothEncodings(t *testing.T, test func(*rig), changes ...func(*proxy.Options)) {
	t.Helper()
	kinds()
	for name, contentType := range map[string]string{"json": runtime.ContentTypeJSON,
		"protobuf": runtime.ContentTypeProtobuf} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(newRig(t, engine.Virtual(1), contentType, changes...)) })
		})
	}
}

func (r *rig) connect(stale *proxy.StaleView) {
	r.connection = r.proxy.Connect(stale)
	r.client = must(kubernetes.NewForConfig(&rest.Config{
		Host: "http://proxy.invalid", Transport: r.connection, QPS: -1,
		ContentConfig: rest.ContentConfig{ContentType: r.contentType, AcceptContentTypes: r.contentType},
	}))
	r.maps = r.client.CoreV1().ConfigMaps(mine)
}

func (r *rig) step(run func()) {
	if err := r.engine.Call("test", run); err != nil {
		r.Error(err)
	}
}

func (r *rig) inject(f proxy.Fault) (end func()) {
	var undo func()
	f.Fired = func() { r.fired++ }
	r.step(func() { undo = r.proxy.Inject(f) })
	return func() { r.step(undo) }
}

func configMap(namespace, name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

func (r *rig) create(name string) error {
	_, err := r.maps.Create(r.ctx, configMap(mine, name), metav1.CreateOptions{})
	return err
}

// put writes behind the proxy's back.
func (r *rig) put(namespace, name string) kube.Object {
	return must(r.server.API().Create(r.ctx, configMap(namespace, name)))
}

func (r *rig) stored(name string) kube.Object {
	obj, _ := r.server.API().Get(r.ctx, kube.RefOf(configMap(mine, name)))
	return obj
}

// recorded sums up the requests since it was last called.
func (r *rig) recorded() string {
	var all []string
	r.step(func() {
		for _, request := range r.records {
			text := fmt.Sprint(request.Verb, " ", request.Code)
			if request.Injected {
				text += " injected"
			}
			if request.Broke {
				text += " broke"
			}
			all = append(all, text)
		}
		r.records = nil
	})
	return strings.Join(all, ", ")
}

func (r *rig) last() trace.Request { return r.records[len(r.records)-1] }

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func names(list *corev1.ConfigMapList) string {
	var all []string
	for _, item := range list.Items {
		all = append(all, item.Name)
	}
	return strings.Join(all, " ")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

package conformance_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// The scenario, the operator, the controllers and the kubelet all write what this webhook is asked about.
const everyWriter = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hooks}
webhooks:
  - name: all.example.com
    clientConfig: {service: {name: s, namespace: system}}
    sideEffects: None
    admissionReviewVersions: [v1]
    rules:
      - {apiGroups: ["*"], apiVersions: [v1], resources: [databases, statefulsets, pods, pods/status], operations: ["*"]}
`

// withWebhookServer gives an operator a webhook server with no socket, which comes up a second after it starts.
type withWebhookServer struct{ operator.Driver }

func (d withWebhookServer) Start(options operator.StartOptions) (func(), error) {
	certificate, err := tls.X509KeyPair(options.WebhookCertificate.Certificate, options.WebhookCertificate.Key)
	if err != nil {
		return nil, err
	}
	client := kubernetes.NewForConfigOrDie(&rest.Config{Host: "http://kubernetes.invalid",
		Transport: options.API, QPS: -1})
	server := &http.Server{Handler: admitAfterAWatch(client), ReadHeaderTimeout: time.Minute}
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	go server.Serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})) //nolint:errcheck // it ends when closed
	up, placed := time.Now().Add(time.Second), options.Placed
	options.WebhookCertificate, options.Placed = nil, func(operator.Site) {
		placed(operator.Site{Webhooks: func() (net.Conn, error) {
			if time.Now().Before(up) {
				return nil, errors.New("connection refused")
			}
			return listener.dial()
		}})
	}
	stop, err := d.Driver.Start(options)
	return func() { server.Close(); stop() }, err
}

// admitAfterAWatch answers only when it has had an event from the API server, as a webhook with a new cache does.
func admitAfterAWatch(client kubernetes.Interface) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			return
		}
		request := review.Request
		events, err := client.CoreV1().Namespaces().Watch(r.Context(),
			metav1.SingleObject(metav1.ObjectMeta{Name: request.Namespace}))
		if err != nil {
			return
		}
		defer events.Stop()
		<-events.ResultChan()
		review.Response = &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}
		switch {
		case request.Kind.Kind == "Database" && bytes.Contains(request.Object.Raw, []byte(`"replicas":4`)):
			review.Response.Allowed, review.Response.Result = false, &metav1.Status{Message: "four is unlucky"}
		case request.Kind.Kind == "Database" && bytes.Contains(request.Object.Raw, []byte(`"replicas":5`)) &&
			!bytes.Contains(request.OldObject.Raw, []byte(`"replicas":5`)) && !isReady(request.OldObject.Raw):
			review.Response.Allowed, review.Response.Result = false, &metav1.Status{Message: "not now"}
		case request.Kind.Kind == "Pod" && request.Operation == admissionv1.Create:
			review.Response.PatchType = new(admissionv1.PatchTypeJSONPatch)
			review.Response.Patch = []byte(`[{"op": "add", "path": "/metadata/labels/admitted", "value": "yes"}]`)
		}
		_ = json.NewEncoder(w).Encode(review) // the API server reports a lost answer
	}
}

func isReady(database []byte) bool {
	var db api.Database
	return json.Unmarshal(database, &db) == nil && db.Status.ObservedGeneration == db.Generation &&
		db.Status.Phase == api.Ready
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) dial() (net.Conn, error) {
	near, far := network.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, errors.Join(net.ErrClosed, near.Close(), far.Close())
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { close(l.closed); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func TestWebhooksInVirtualTime(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	subject, err := target.LoadFS(reference.Files, "target.yaml")
	check(err)
	data, err := yaml.YAMLToJSON([]byte(everyWriter))
	check(err)
	configuration, err := kube.Decode(data)
	check(err)
	subject.Operator.Manifests.Webhooks, subject.Operator.Manifests.RBAC = []kube.Object{configuration}, nil
	cluster, err := memory.New(subject.Manifests.ClusterWide)
	check(err)
	runner, err := conformance.NewRunner(conformance.Options{Target: subject, Cluster: cluster,
		Operator: func(ctx context.Context, env conformance.Env) error {
			return reference.Run(ctx, reference.Options{
				Config: env.Config, Getenv: env.Getenv, Logger: logr.Discard(), Transport: env.Transport,
			})
		}})
	check(err)
	play := func(steps string) (run reports.Run, events []byte, admitted int) {
		scenario, err := scenarios.Parse("hooked",
			[]byte("{apiVersion: seatrial.dev/v1, kind: Scenario, name: hooked, steps: ["+steps+"]}"))
		check(err)
		run = runner.Simulate(t, conformance.Job{Scenario: scenario, Seed: 1, Observe: func(recorded *trace.Trace) {
			events, err = json.Marshal(recorded.Events)
			for _, e := range recorded.Events {
				if e.Change != nil && e.Change.Type == "ADDED" {
					if pod, ok := e.Change.Object.(*corev1.Pod); ok && pod.Labels["admitted"] == "yes" {
						admitted++
					}
				}
			}
		}})
		check(err)
		return run, events, admitted
	}

	if run, _, _ := play("create: 1"); run.Verdict != reports.Error || !strings.Contains(run.Reason, "on a socket") {
		t.Errorf("a function cannot serve webhooks in virtual time, but got:\n%v", run)
	}
	runner.WrapDriver(func(d operator.Driver) operator.Driver { return withWebhookServer{d} })

	const steps = "create: 2, settle, crash-operator: {afterWrites: 1}, scale: 3, settle, scale: 2"
	run, first, admitted := play(steps)
	if run.Verdict != reports.Pass || admitted < 3 {
		t.Fatalf("%d pods were admitted in:\n%v", admitted, run)
	}
	for range 3 {
		if _, again, _ := play(steps); !bytes.Equal(first, again) {
			t.Fatal("the same seed gave another trace")
		}
	}
	const denial = `admission webhook "all.example.com" denied the request: four is unlucky`
	for _, steps := range []string{"create: 4", "create: 2, settle, scale: 4", "create: 2, settle, scale: 3, scale: 4"} {
		if run, _, _ := play(steps); run.Verdict != reports.Error || !strings.Contains(run.Reason, denial) {
			t.Errorf("%s gave:\n%v", steps, run)
		}
	}
	// An operator may take one change at a time.
	run, _, admitted = play("create: 2, settle, hold: {member: 2, at: pending}, scale: 3, " +
		"await: {member: 2, is: pending}, scale: 5")
	if run.Verdict != reports.Pass || admitted != 5 || len(run.Warnings) != 1 || run.Warnings[0].Kind != "refused-change" {
		t.Errorf("%d pods were admitted in:\n%v", admitted, run)
	}
}

package api_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientset "k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// The operator here deletes its members, which is a finding unless the simulator has refused it a request.
func TestARefusalMakesTheRunAnErrorAndNoFinding(t *testing.T) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	subject := must(target.LoadFS(reference.Files, "target.yaml"))
	cluster := must(memory.New(subject.Manifests.ClusterWide))
	scenario := must(scenarios.Parse("idle",
		[]byte("{apiVersion: seatrial.dev/v1, kind: Scenario, name: idle, steps: [create: 3, settle, wait: 2h]}")))
	for _, c := range []struct{ method, path, body, reason string }{
		{"GET", "/api/v1/namespaces/$ns/configmaps", "", ""},
		{"POST", "/api/v1/namespaces/$ns/resourcequotas", "{}", "does not support writing resourcequotas"},
		{
			"POST", "/api/v1/namespaces/$ns/serviceaccounts/a/token", "{}",
			"does not support the subresource serviceaccounts/token",
		},
		{"POST", "/api/v1/namespaces/$ns/services", `{"metadata":{"name":"a"},"spec":{"ipFamilies":["IPv6"]}}`,
			"does not support IPv6"},
		{"GET", "/apis/certificates.k8s.io/v1/certificatesigningrequests?watch=true", "", "the kind is not modelled"},
		{"GET", "/metrics", "", "does not support the path /metrics"},
	} {
		operator := func(ctx context.Context, env conformance.Env) error {
			client := clientset.NewForConfigOrDie(env.Config)
			go func() {
				time.Sleep(time.Hour)
				if err := client.CoreV1().Pods(env.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{},
					metav1.ListOptions{}); err != nil {
					t.Error(err)
				}
				time.Sleep(time.Minute)
				client.RESTClient().Verb(c.method).RequestURI(strings.ReplaceAll(c.path, "$ns",
					env.Namespace)).Body([]byte(c.body)).Do(ctx)
			}()
			return reference.Run(ctx,
				reference.Options{Config: env.Config, Getenv: env.Getenv, Logger: env.Logger, Transport: env.Transport})
		}
		runner := must(conformance.NewRunner(conformance.Options{Target: subject, Cluster: cluster, Operator: operator}))
		run := runner.Simulate(t, conformance.Job{Scenario: scenario, Seed: 1})
		switch {
		case c.reason == "" && run.Verdict != reports.Fail:
			t.Errorf("with nothing refused the run must fail, and got:\n%v", run)
		case c.reason != "" && (run.Verdict != reports.Error || len(run.Violations) > 0 ||
			!strings.Contains(run.Reason, c.reason)):
			t.Errorf("%s %s: want an error with %q, and got:\n%v", c.method, c.path, c.reason, run)
		}
	}
}

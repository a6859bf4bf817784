package apiserver_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
)

const widgetJSON = `{"apiVersion":"test.seatrial.dev/v1","kind":"Widget","metadata":{"name":"a","labels":{"app":"db"}},
	"spec":{"class":"small","most":9,"ports":[{"name":"web"},{"name":"admin"}]}}`

var benchSet = object(`
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
  namespace: default
  labels: {app: db, tier: data}
  ownerReferences: [{apiVersion: test.seatrial.dev/v1, kind: Widget, name: a, uid: owner, controller: true}]
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db, tier: data}}
    spec:
      containers:
        - name: db
          image: db:1
          ports: [{name: sql, containerPort: 5432}]
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: PEERS, value: db-0.db}]
          resources: {limits: {cpu: "1", memory: 1Gi}}
          readinessProbe: {httpGet: {port: 80}}
          volumeMounts: [{name: config, mountPath: /etc/db}]
      volumes: [{name: config, configMap: {name: db}}]
`).(*appsv1.StatefulSet)

func benchPod(ordinal int) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: benchSet.ObjectMeta, Spec: benchSet.Spec.Template.Spec}
	pod.Name = kube.PodName("db", ordinal)
	return pod
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		apiserver.New(apiserver.Options{Kinds: shared})
	}
}

func BenchmarkDirectPodStatus(b *testing.B) {
	api := newServer(b).API()
	pod := kube.Copy(must(api.Create(b.Context(), benchPod(0))).(*corev1.Pod))
	pod.ResourceVersion = ""
	for b.Loop() {
		pod.Status.ObservedGeneration++
		must(api.Update(b.Context(), pod, "status"))
	}
}

func BenchmarkCustomStatusPatch(b *testing.B) {
	server := newServer(b)
	call(b, server, 201, "POST", widgets, widgetJSON)
	for i := 0; b.Loop(); i++ {
		call(b, server, 200, "MERGE", widgets+"/a/status", fmt.Sprintf(`{"status":{"replicas":%d}}`, i))
	}
}

// BenchmarkScenario is a run's load: 300 direct writes, 150 requests of which 50 write, and 8 watches with 375 events.
func BenchmarkScenario(b *testing.B) {
	const sets = "/apis/apps/v1/namespaces/default/statefulsets"
	ctx := b.Context()
	get := func(server *apiserver.Server, path string) io.ReadCloser {
		request := must(http.NewRequestWithContext(ctx, http.MethodGet, host+path, nil))
		request.Header.Set("Accept", "application/vnd.kubernetes.protobuf, */*")
		return must(server.RoundTrip(request)).Body //nolint:bodyclose // by drain
	}
	drain := func(body io.ReadCloser) { must(io.Copy(io.Discard, body)); body.Close() }
	for b.Loop() {
		server := newServer(b)
		api := server.API()
		watches := []io.ReadCloser{get(server, widgets+"?watch=true"), get(server, sets+"?watch=true")}
		for _, resource := range []string{"pods", "services", "configmaps", "secrets", "persistentvolumeclaims",
			"serviceaccounts"} {
			watches = append(watches, get(server, "/api/v1/"+resource+"?watch=true"))
		}
		call(b, server, 201, "POST", widgets, widgetJSON)
		set := kube.Copy(must(api.Create(ctx, benchSet)).(*appsv1.StatefulSet))
		set.ResourceVersion = ""
		for i := range 25 {
			pod := kube.Copy(must(api.Create(ctx, benchPod(i))).(*corev1.Pod))
			must(0, api.Bind(ctx, pod, "node"))
			pod.ResourceVersion = ""
			for range 4 {
				pod.Status.ObservedGeneration++
				set.Status.ObservedGeneration++
				must(api.Update(ctx, pod, "status"))
				must(api.Update(ctx, set, "status"))
			}
			call(b, server, 200, "MERGE", widgets+"/a/status", fmt.Sprintf(`{"status":{"replicas":%d}}`, i))
			call(b, server, 200, "MERGE", sets+"/db", fmt.Sprintf(`{"spec":{"replicas":%d}}`, i+2))
			for _, path := range []string{widgets + "/a", sets + "/db", pods, pods + "/" + pod.Name} {
				drain(get(server, path))
			}
			must(0, api.Delete(ctx, kube.RefOf(pod), metav1.DeleteOptions{}))
			must(0, api.Delete(ctx, kube.RefOf(pod), *metav1.NewDeleteOptions(0)))
		}
		server.Close()
		for _, watch := range watches {
			drain(watch)
		}
	}
}

// BenchmarkRepeatedApply is what an operator sends in each reconcile at rest.
func BenchmarkRepeatedApply(b *testing.B) {
	server := newServer(b)
	call(b, server, 201, "APPLY", widgets+"/a?fieldManager=me", widgetJSON)
	for b.Loop() {
		call(b, server, 200, "APPLY", widgets+"/a?fieldManager=me", widgetJSON)
	}
}

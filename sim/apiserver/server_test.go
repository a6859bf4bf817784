package apiserver_test

import (
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
)

const podJSON = `{"metadata":{"name":"a","labels":{"app":"db"}},"spec":{"nodeName":"node","containers":[{"name":"db","image":"db"}]}}`

func TestCompileNamesWhatIsWrong(t *testing.T) {
	edit := func(from, to string) kube.Object { return object(strings.Replace(string(widgetsYAML), from, to, 1)) }
	for want, crds := range map[string][]kube.Object{
		"not a CustomResourceDefinition": {object("{apiVersion: v1, kind: Pod}")},
		"defined twice":                  {edit("", ""), edit("", "")},
		"must be widgets.test":           {edit("name: widgets.", "name: gadgets.")},
		"spec.scope":                     {edit("Namespaced", "Everywhere")},
		"exactly one version":            {edit("storage: false", "storage: true")},
		"properties[most].type":          {edit("most: {type: integer}", "most: {}")},
	} {
		if _, err := apiserver.Compile(crds); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestRefusalsAreReported(t *testing.T) {
	kinds := must(apiserver.Compile([]kube.Object{object(string(widgetsYAML) + "  conversion: {strategy: Webhook}\n")}))
	var reported []error
	server := apiserver.New(apiserver.Options{Kinds: kinds, Unsupported: func(err error) {
		reported = append(reported, err)
	}})
	call(t, server, 201, "POST", pods, podJSON)
	call(t, server, 201, "POST", "/api/v1/namespaces",
		`{"metadata":{"name":"strict","labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`)
	call(t, server, 200, "GET", widgets, "")
	call(t, server, 404, "GET", "/apis/unknown.example.com/v1/things", "")
	if len(reported) > 0 {
		t.Fatal(reported)
	}
	for _, c := range []struct{ method, path, body, want string }{
		{"POST", pods + "/a/exec", "", "pods/exec"},
		{"GET", pods + "/a/log", "", "pods/log"},
		{"GET", pods + "/a/proxy/metrics", "", "pods/proxy"},
		{"POST", "/api/v1/namespaces/strict/pods", podJSON, "Pod Security"},
		{"POST", "/api/v1/namespaces/default/resourcequotas", "{}", "writing resourcequotas"},
		{"POST", "/api/v1/namespaces/default/services", `{"metadata":{"name":"a"},"spec":{"ipFamilies":["IPv6"]}}`, "IPv6"},
		{"POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "{}", "not modelled"},
		{"GET", strings.Replace(widgets, "v1", "v1beta1", 1), "", "conversion webhook"},
		{"APPLY", widgets + "/a/scale?fieldManager=me", "{}", "server-side apply"},
		{"GET", "/metrics", "", "/metrics"},
		{"GET", "/api/v1/watch/pods", "", "/watch/"},
	} {
		reported = nil
		answer := call(t, server, http.StatusNotImplemented, c.method, c.path, c.body)
		if !strings.Contains(answer, c.want) || len(reported) != 1 || !strings.Contains(reported[0].Error(), c.want) {
			t.Errorf("%s %s: answered %s and reported %v, want %q in both", c.method, c.path, answer, reported, c.want)
		}
	}
	reported = nil
	if _, err := server.API().Create(t.Context(), &corev1.LimitRange{}); err == nil || len(reported) != 1 {
		t.Errorf("a direct write gave %v and reported %v", err, reported)
	}
}

// A kind that is neither served nor refused would get a 404 that no real server gives.
func TestEveryStableKindIsKnown(t *testing.T) {
	server := apiserver.New(apiserver.Options{Kinds: shared})
	for gvk := range scheme.Scheme.AllKnownTypes() {
		stable := !strings.Contains(gvk.Version, "alpha") && !strings.Contains(gvk.Version, "beta")
		if _, isObject := must(scheme.Scheme.New(gvk)).(kube.Object); stable && isObject &&
			scheme.Scheme.Recognizes(gvk.GroupVersion().WithKind(gvk.Kind+"List")) {
			if _, err := server.API().List(t.Context(), gvk, ""); apierrors.IsNotFound(err) {
				t.Error(err)
			}
			if resource, _ := meta.UnsafeGuessKindToResource(gvk); shared.KindFor(resource) != gvk {
				t.Errorf("%s is not served at %s", gvk, resource)
			}
		}
	}
}

func TestOneSeedGivesTheSameBytes(t *testing.T) {
	run := func(seed int64) (log string) {
		synctest.Test(t, func(t *testing.T) {
			server := apiserver.New(apiserver.Options{Kinds: shared, Seed: seed})
			watch := open(t, server, "GET", configMaps+"?watch=true", "")
			defer watch.Body.Close()
			for i := range 10 {
				log += call(t, server, 201, "POST", configMaps,
					`{"metadata":{"generateName":"a-"},"data":{"x":"1","y":"2","z":"3"}}`)
				log += call(t, server, 200+max(0, 1-i), "APPLY", fmt.Sprintf("%s/b?fieldManager=m%d", configMaps, i),
					fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","data":{"k":"v","k%d":""}}`, i))
				time.Sleep(700 * time.Millisecond)
			}
			log += call(t, server, 409, "APPLY", configMaps+"/b?fieldManager=late",
				`{"apiVersion":"v1","kind":"ConfigMap","data":{"k":"w"}}`)
			log += call(t, server, 201, "POST", "/api/v1/namespaces/default/services",
				`{"metadata":{"name":"a"},"spec":{"type":"NodePort","ports":[{"port":1}]}}`)
			log += call(t, server, 422, "POST", widgets,
				`{"apiVersion":"test.seatrial.dev/v1","kind":"Widget","metadata":{"name":"a"},"spec":{"most":"x","weight":"x","colour":"x"}}`)
			log += call(t, server, 200, "DELETE", configMaps, "") + call(t, server, 200, "GET", "/apis", "")
			server.Close()
			log += string(must(io.ReadAll(watch.Body)))
		})
		return log
	}
	first := run(1)
	for range 10 {
		if again := run(1); again != first {
			t.Fatalf("two runs differ:\n%s\n%s", first, again)
		}
	}
	if run(2) == first {
		t.Error("the seed makes no difference")
	}
}

func TestDirectWritesLeaveTheirArgumentsAndEarlierResultsAlone(t *testing.T) {
	api, ctx := newServer(t).API(), t.Context()
	for _, text := range []string{
		`{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: default, finalizers: [a.b/c]}, spec: {containers: [{name: db, image: db}]}}`,
		`{apiVersion: test.seatrial.dev/v1, kind: Widget, metadata: {name: a, namespace: default, finalizers: [a.b/c]}, spec: {unknown: 1}}`,
	} {
		var held, copies []kube.Object
		hold := func(obj kube.Object) kube.Object {
			held, copies = append(held, obj), append(copies, kube.Copy(obj))
			return obj
		}
		ref := kube.RefOf(hold(must(api.Create(ctx, hold(object(text))))))
		hold(must(api.Patch(ctx, ref, "status", []byte(`{"status":{"phase":"Running"}}`))))
		labelled := kube.Copy(must(api.Get(ctx, ref)))
		labelled.SetLabels(map[string]string{"k": "v"})
		hold(must(api.Update(ctx, hold(labelled), "")))
		if err := api.Delete(ctx, ref, metav1.DeleteOptions{}); err != nil {
			t.Fatal(err)
		}
		hold(must(api.List(ctx, ref.Kind, "default"))[0])
		must(api.Patch(ctx, ref, "", []byte(`{"metadata":{"finalizers":null}}`)))
		if !reflect.DeepEqual(held, copies) {
			t.Errorf("%s: objects changed after they were handed over", ref)
		}
		if _, err := api.Get(ctx, ref); !apierrors.IsNotFound(err) {
			t.Errorf("%s is still there: %v", ref, err)
		}
	}
}

func TestDirectWritesLookAsIfSentOverTheWire(t *testing.T) {
	api, ctx := newServer(t).API(), t.Context()
	loose := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{"name": "a", "namespace": "default"},
		"spec": map[string]any{"containers": []map[string]string{{"name": "db", "image": "db"}}},
	}}
	pod := kube.Copy(must(api.Create(ctx, loose)).(*corev1.Pod))
	if err := api.Bind(ctx, pod, "node"); err != nil {
		t.Fatal(err)
	}
	pod.TypeMeta, pod.ResourceVersion, pod.Status.StartTime = metav1.TypeMeta{}, "",
		&metav1.Time{Time: time.Unix(100, 999)}
	pod = must(api.Update(ctx, pod, "status")).(*corev1.Pod)
	if pod.Kind != "Pod" || pod.Spec.NodeName != "node" || !pod.Status.StartTime.Time.Equal(time.Unix(100, 0)) {
		t.Errorf("got %+v", pod)
	}

	widget := object(`{apiVersion: test.seatrial.dev/v1, kind: Widget, metadata: {name: a, namespace: default}}`).(*unstructured.Unstructured)
	widget.Object["spec"] = map[string]any{"replicas": 3, "most": 4.0}
	spec := must(api.Create(ctx, widget)).(*unstructured.Unstructured).Object["spec"]
	if want := map[string]any{"replicas": int64(3), "most": int64(4)}; !reflect.DeepEqual(spec, want) {
		t.Errorf("got %#v, want %#v", spec, want)
	}
}

func TestSubscribersSeeTheirNamespaceInOrder(t *testing.T) {
	server := newServer(t)
	var changes []kube.Change
	cancel := server.Subscribe("run", kube.Subscriber{Changed: func(c kube.Change) { changes = append(changes, c) }})
	call(t, server, 201, "POST", "/api/v1/namespaces", `{"metadata":{"name":"run"}}`)
	server.Restart()
	var writers sync.WaitGroup
	for _, namespace := range []string{"run", "run", "default"} {
		writers.Go(func() {
			for range 50 {
				must(server.API().Create(t.Context(),
					&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "a"}}))
			}
		})
	}
	writers.Wait()
	cancel()
	call(t, server, 200, "DELETE", "/api/v1/namespaces/run", "")
	if len(changes) != 101 || kube.KindOf(changes[0].Object) != kube.NamespaceKind {
		t.Fatalf("got %d changes, want the namespace and 100 secrets", len(changes))
	}
	for i, c := range changes[1:] {
		if kube.Revision(c.Object) <= kube.Revision(changes[i].Object) {
			t.Fatalf("change %d is out of order", i+1)
		}
	}
}

func TestOwnershipSurvivesALongHistory(t *testing.T) {
	server := newServer(t)
	call(t, server, 201, "POST", configMaps, `{"metadata":{"name":"a"},"data":{"first":"v"}}`)
	for i := range 100 {
		call(t, server, 200, "MERGE", configMaps+"/a?fieldManager=busy", fmt.Sprintf(`{"data":{"k%d":"v"}}`, i))
	}
	for _, key := range []string{"k0", "k70", "k99"} {
		answer := call(t, server, 409, "APPLY", configMaps+"/a?fieldManager=late",
			`{"apiVersion":"v1","kind":"ConfigMap","data":{"`+key+`":"w"}}`)
		if !strings.Contains(answer, "busy") {
			t.Errorf("the conflict over %s does not name its owner: %s", key, answer)
		}
	}
}

func TestApplyingAgainLaterChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		const path, config = "/apis/apps/v1/namespaces/default/statefulsets/db?fieldManager=me", `{"apiVersion":"apps/v1","kind":"StatefulSet","spec":{
			"selector":{"matchLabels":{"a":"b"}},"template":{"metadata":{"labels":{"a":"b"}},"spec":{"containers":[{"name":"db","image":"db"}]}},
			"volumeClaimTemplates":[{"metadata":{"name":"data"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}}]}}`
		first := call(t, server, 201, "APPLY", path, config)
		time.Sleep(time.Minute)
		if again := call(t, server, 200, "APPLY", path, config); again != first {
			t.Errorf("got\n%s\nwant\n%s", again, first)
		}
	})
}

func TestAWriteThatChangedNothingTakesEffectOnceItsObjectHasChanged(t *testing.T) {
	server := newServer(t)
	const one, two = `{"data":{"k":"1"}}`, `{"data":{"k":"2"}}`
	first := call(t, server, 201, "POST", configMaps, `{"metadata":{"name":"a"},"data":{"k":"1"}}`)
	for range 2 {
		if again := call(t, server, 200, "MERGE", configMaps+"/a", one); again != first {
			t.Errorf("got\n%s\nwant\n%s", again, first)
		}
	}
	for _, patch := range []string{two, one} {
		call(t, server, 200, "MERGE", configMaps+"/a", patch)
		if got := call(t, server, 200, "GET", configMaps+"/a", ""); !strings.Contains(got, patch[1:len(patch)-1]) {
			t.Errorf("after %s it is %s", patch, got)
		}
	}
	call(t, server, 200, "MERGE", configMaps+"/a", one)
	call(t, server, 200, "DELETE", configMaps+"/a", "")
	call(t, server, 404, "MERGE", configMaps+"/a", one)
}

func TestVersionAndHealth(t *testing.T) {
	for path, want := range map[string]string{"/version": `"gitVersion":"v` + apiserver.Version + `"`, "/readyz": "ok",
		"/healthz": "ok"} {
		if got := call(t, newServer(t), 200, "GET", path, ""); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s in it", path, got, want)
		}
	}
}

func TestCompileFor(t *testing.T) {
	for release, want := range map[string]string{"1.34": "1.34.3", "1.35": "1.35.0", "v1.35.4": "1.35.4",
		"1.36.11": "1.36.11", "1.37": apiserver.Version} {
		kinds := must(apiserver.CompileFor(release, nil))
		got := call(t, apiserver.New(apiserver.Options{Kinds: kinds}), 200, "GET", "/version", "")
		if kinds.Version() != want || !strings.Contains(got, `"gitVersion":"v`+want+`"`) {
			t.Errorf("%s: got %s and %s, want %s", release, kinds.Version(), got, want)
		}
	}
	for _, release := range []string{"", "1", "1.33", "1.38.0", "2.34", "1.34.x", "1.34.3.1", "1.34.03"} {
		if _, err := apiserver.CompileFor(release, nil); err == nil || !strings.Contains(err.Error(), "1.34 to 1.37") {
			t.Errorf("%q: got %v", release, err)
		}
	}
}

func TestMaxUnavailableFollowsItsGate(t *testing.T) {
	for release, want := range map[string]bool{"1.34": false, "1.35.3": true, "1.35.4": false,
		"1.36": false, "1.37": true} {
		server := apiserver.New(apiserver.Options{Kinds: must(apiserver.CompileFor(release, nil))})
		set := must(server.API().Create(t.Context(), benchSet)).(*appsv1.StatefulSet)
		if got := set.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable; (got != nil) != want {
			t.Errorf("%s: maxUnavailable is %v", release, got)
		}
	}
}

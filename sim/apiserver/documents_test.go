package apiserver_test

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/openapi3"
	"k8s.io/client-go/rest"
	"k8s.io/kube-openapi/pkg/util/proto"
	"k8s.io/kube-openapi/pkg/util/proto/validation"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
)

func table(t *testing.T, server *apiserver.Server, path string) (table metav1.Table) {
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, host+path, nil))
	request.Header.Set("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io,application/json")
	response, err := server.RoundTrip(request)
	must(0, err)
	defer response.Body.Close()
	var into any = &table
	if strings.Contains(path, "watch") {
		into = &struct{ Object *metav1.Table }{&table}
	}
	must(0, json.NewDecoder(response.Body).Decode(into))
	return table
}

func TestTablesShowWhatKubectlPrints(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		call(t, server, 201, "POST", pods, podJSON)
		call(t, server, 200, "MERGE", pods+"/a/status",
			`{"status":{"containerStatuses":[{"name":"db","restartCount":3,"state":{"waiting":{"reason":"CrashLoopBackOff"}}}]}}`)
		call(t, server, 201, "POST", widgets, widgetJSON)
		must(server.API().Create(t.Context(), benchSet))
		time.Sleep(5 * time.Minute)
		pod := []any{"a", "0/1", "CrashLoopBackOff", "3", "5m", "<none>", "node"}
		for path, want := range map[string][]any{
			pods: pod, pods + "/a": pod, pods + "?watch=true": pod,
			"/apis/apps/v1/statefulsets": {"db", "0/1", "5m", "db", "db:1"},
			widgets:                      {"a", nil, 1.0, nil, "80"},
			widgets + "/a/scale":         {"a", 1.0, 0.0},
		} {
			got := table(t, server, path)
			if len(got.Rows) != 1 || !reflect.DeepEqual(got.Rows[0].Cells, want) || len(got.ColumnDefinitions) != len(want) {
				t.Errorf("%s: got %+v, want the one row %v", path, got, want)
			}
		}
		for include, want := range map[string]string{"": `"PartialObjectMetadata"`, "Object": `"containers"`} {
			if got := table(t, server, pods+"?includeObject="+include).Rows[0].Object.Raw; !strings.Contains(string(got), want) {
				t.Errorf("includeObject=%s gave %s, want %s in it", include, got, want)
			}
		}
	})
}

// The bookmark that ends a streaming list is an empty object, which no column may trip over.
func TestEveryKindsColumnsTakeAnEmptyObject(t *testing.T) {
	server, tables := apiserver.New(apiserver.Options{Kinds: shared}), 0
	for gvk := range kube.BuiltIn.AllKnownTypes() {
		resource, _ := meta.UnsafeGuessKindToResource(gvk)
		if _, err := server.API().List(t.Context(), gvk, ""); err != nil {
			continue
		}
		path := strings.Replace("/apis/"+gvk.GroupVersion().String(), "/apis/v1", "/api/v1", 1) + "/" + resource.Resource
		got := table(t, server, path+
			"?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true")
		if tables++; len(got.Rows) != 1 || len(got.Rows[0].Cells) != len(got.ColumnDefinitions) {
			t.Errorf("%s: got %+v", gvk, got)
		}
	}
	if tables < 30 {
		t.Errorf("only %d kinds were tried", tables)
	}
}

func discoveryOf(server *apiserver.Server) *discovery.DiscoveryClient {
	return discovery.NewDiscoveryClientForConfigOrDie(&rest.Config{Host: host, Transport: server, QPS: -1})
}

func TestOpenAPIV3SaysHowListsArePatched(t *testing.T) {
	root := openapi3.NewRoot(discoveryOf(newServer(t)).OpenAPIV3())
	schemas := must(root.GVSpec(appsv1.SchemeGroupVersion)).Components.Schemas
	with := func(containers string) []byte {
		return []byte(`{"spec":{"template":{"spec":{"containers":[` + containers + `]}}}}`)
	}
	strategies := strategicpatch.PatchMetaFromOpenAPIV3{Schema: schemas["io.k8s.api.apps.v1.StatefulSet"],
		SchemaList: schemas}
	patch := must(strategicpatch.CreateTwoWayMergePatchUsingLookupPatchMeta(with(`{"name":"a"},{"name":"b"}`),
		with(`{"name":"a"}`), strategies))
	if want := `{"$patch":"delete","name":"b"}`; !strings.Contains(string(patch), want) {
		t.Errorf("got %s, want %s in it", patch, want)
	}
	widget := must(root.GVSpec(schema.GroupVersion{Group: "test.seatrial.dev",
		Version: "v1"})).Components.Schemas["dev.seatrial.test.v1.Widget"]
	if colours := widget.Properties["spec"].Properties["colour"].Enum; !reflect.DeepEqual(colours, []any{"red", "blue"}) {
		t.Errorf("got the colours %v", colours)
	}
}

func TestOpenAPIV2LetsAClientValidate(t *testing.T) {
	models := must(proto.NewOpenAPIData(must(discoveryOf(newServer(t)).OpenAPISchema())))
	for _, c := range []struct{ model, text, want string }{
		{
			"io.k8s.api.core.v1.Pod",
			`{"spec":{"containers":[{"resources":{"limits":{"cpu":1}},"readinessProbe":{"tcpSocket":{"port":80}}}]}}`, "",
		},
		{"io.k8s.api.core.v1.Pod", `{"spec":{"containers":[{"imag":"a"}]}}`, "imag"},
		{"dev.seatrial.test.v1.Widget", widgetJSON, ""},
		{"dev.seatrial.test.v1.Widget", `{"spec":{"extra":{"any":1}}}`, ""},
		{"dev.seatrial.test.v1.Widget", `{"spec":{"color":"red"}}`, "color"},
	} {
		var obj map[string]any
		must(0, json.Unmarshal([]byte(c.text), &obj))
		errs := validation.ValidateModel(obj, models.LookupModel(c.model), c.model)
		if (len(errs) == 0) != (c.want == "") || len(errs) > 0 && !strings.Contains(errs[0].Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, errs, c.want)
		}
	}
}

func TestADefinitionChangesOnlyItsOwnServer(t *testing.T) {
	const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	changed, other := newServer(t), newServer(t)
	watch := open(t, changed, "GET", widgets+"?watch=true", "")
	defer watch.Body.Close()
	call(t, changed, 201, "POST", widgets, widgetJSON)
	call(t, changed, 200, "DELETE", definitions+"/widgets.test.seatrial.dev", "")
	if events := string(must(io.ReadAll(watch.Body))); strings.Count(events, "\n") != 2 ||
		!strings.Contains(events, "DELETED") {
		t.Errorf("the watch must show the widget go, and end: %s", events)
	}
	for _, path := range []string{widgets, "/apis/test.seatrial.dev/v1", "/openapi/v3/apis/test.seatrial.dev/v1"} {
		call(t, changed, 404, "GET", path, "")
		call(t, other, 200, "GET", path, "")
	}

	// A second definition of the same kind waits for the first to go.
	rival := strings.NewReplacer("widgets", "rivals").Replace(string(must(yaml.YAMLToJSON(widgetsYAML))))
	call(t, other, 201, "POST", definitions, rival)
	if got := call(t, other, 200, "GET", definitions+"/rivals.test.seatrial.dev",
		""); !strings.Contains(got, "KindConflict") {
		t.Errorf("got %s", got)
	}
	call(t, other, 404, "GET", "/apis/test.seatrial.dev/v1/rivals", "")
	call(t, other, 200, "DELETE", definitions+"/widgets.test.seatrial.dev", "")
	call(t, other, 200, "GET", "/apis/test.seatrial.dev/v1/rivals", "")
}

package apiserver_test

import (
	_ "embed"
	"io"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
)

const (
	host       = "http://simulator.invalid"
	configMaps = "/api/v1/namespaces/default/configmaps"
	pods       = "/api/v1/namespaces/default/pods"
	widgets    = "/apis/test.seatrial.dev/v1/namespaces/default/widgets"
)

//go:embed testdata/widgets.yaml
var widgetsYAML []byte

// shared is made outside any bubble, and used inside many.
var shared = must(apiserver.Compile([]kube.Object{object(string(widgetsYAML))}))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func object(text string) kube.Object { return must(kube.Decode(must(yaml.YAMLToJSON([]byte(text))))) }

// newServer fails the test if it meets something unsupported.
func newServer(tb testing.TB) *apiserver.Server {
	return apiserver.New(apiserver.Options{Kinds: shared, Seed: 1, Unsupported: func(err error) { tb.Error(err) }})
}

var patchTypes = map[string]types.PatchType{"MERGE": types.MergePatchType, "APPLY": types.ApplyYAMLPatchType}

// open sends JSON. The method may be a kind of patch.
func open(tb testing.TB, server *apiserver.Server, method, path, body string) *http.Response {
	request := must(http.NewRequestWithContext(tb.Context(), method, host+path, strings.NewReader(body)))
	if patchType, ok := patchTypes[method]; ok {
		request.Method = http.MethodPatch
		request.Header.Set("Content-Type", string(patchType))
	}
	return must(server.RoundTrip(request))
}

func call(tb testing.TB, server *apiserver.Server, want int, method, path, body string) string {
	tb.Helper()
	response := open(tb, server, method, path, body)
	defer response.Body.Close()
	answer := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != want {
		tb.Fatalf("%s %s: got %d, want %d: %s", method, path, response.StatusCode, want, answer)
	}
	return answer
}

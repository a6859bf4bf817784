package apiserver_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/types"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/sim/apiserver"
)

// A step is one request of a script. testdata/scripts/README.md has the format.
type step struct {
	line             int
	code             int
	verb, path, body string
}

func readScript(file string) (steps []step) {
	text, err := os.ReadFile(file)
	Expect(err).NotTo(HaveOccurred())
	for i, line := range strings.Split(string(text), "\n") {
		switch words := strings.Fields(line); {
		case line == "" || line[0] == '#':
		case line[0] == ' ':
			steps[len(steps)-1].body += line + "\n"
		case words[0] == "watch":
			steps = append(steps, step{line: i + 1, verb: "watch", path: words[1]})
		default:
			code, err := strconv.Atoi(words[0])
			Expect(err).NotTo(HaveOccurred())
			steps = append(steps, step{line: i + 1, code: code, verb: words[1], path: words[2]})
		}
	}
	return steps
}

var patchTypes = map[string]types.PatchType{
	"MERGE": types.MergePatchType, "STRATEGIC": types.StrategicMergePatchType, "JSONPATCH": types.JSONPatchType, "APPLY": types.ApplyYAMLPatchType,
}

// wireScheme knows every type that comes in protobuf.
var wireScheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	_ = clientscheme.AddToScheme(scheme)
	_ = metav1.AddMetaToScheme(scheme)
	return scheme
}()

// A player sends a script to one server.
type player struct {
	client    *http.Client
	host      string
	kinds     *apiserver.Kinds
	protobuf  bool
	namespace string

	uid, version, token string
	masks               masks
}

func (p *player) expand(text string) string {
	return strings.NewReplacer("$ns", p.namespace, "$uid", p.uid, "$rv", p.version, "$continue", url.QueryEscape(p.token)).Replace(text)
}

// locate returns a step's URL and the kind of its body.
func (p *player) locate(s step) (string, schema.GroupVersionKind) {
	path, query, _ := strings.Cut(p.expand(s.path), "?")
	if group, rest, _ := strings.Cut(path, "/"); group == "v1" {
		path = "/api/v1/namespaces/" + p.namespace + "/" + rest
	} else if group != "" {
		version, rest, _ := strings.Cut(rest, "/")
		path = "/apis/" + group + "/" + version + "/namespaces/" + p.namespace + "/" + rest
	}
	parts := strings.Split(strings.Replace(path, "/api/", "/apis//", 1)+"//", "/")[2:]
	resource := schema.GroupVersionResource{Group: parts[0], Version: parts[1], Resource: parts[2]}
	if resource.Resource == "namespaces" && len(parts) > 4 && !p.kinds.KindFor(resource.GroupVersion().WithResource(parts[4])).Empty() {
		resource.Resource = parts[4]
	}
	gvk := p.kinds.KindFor(resource)
	switch {
	case s.verb == http.MethodDelete:
		gvk = schema.GroupVersionKind{Version: "v1", Kind: "DeleteOptions"}
	case strings.HasSuffix(path, "/scale"):
		gvk = schema.GroupVersionKind{Group: "autoscaling", Version: "v1", Kind: "Scale"}
	case strings.HasSuffix(path, "/binding"):
		gvk = schema.GroupVersionKind{Version: "v1", Kind: "Binding"}
	case strings.HasSuffix(path, "/eviction"):
		gvk = schema.GroupVersionKind{Group: "policy", Version: "v1", Kind: "Eviction"}
	}
	return p.host + path + "?" + query, gvk
}

func (p *player) send(ctx context.Context, s step) *http.Response {
	address, gvk := p.locate(s)
	method, contentType, accept := s.verb, runtime.ContentTypeJSON, runtime.ContentTypeJSON
	if p.protobuf {
		accept = runtime.ContentTypeProtobuf + "," + accept
	}
	patchType, isPatch := patchTypes[s.verb]
	if isPatch {
		method, contentType = http.MethodPatch, string(patchType)
	} else if s.verb == "METADATA" {
		as := ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
		if strings.HasSuffix(address, "s?") {
			as = strings.Replace(as, "Metadata", "MetadataList", 1)
		}
		method, accept = http.MethodGet, strings.ReplaceAll(accept, ",", as+",")+as
	}
	var body []byte
	if s.body != "" {
		text := p.expand(s.body)
		if !isPatch || s.verb == "APPLY" {
			text += "  apiVersion: " + gvk.GroupVersion().String() + "\n  kind: " + gvk.Kind
		}
		var err error
		body, err = yaml.YAMLToJSON([]byte(text))
		Expect(err).NotTo(HaveOccurred())
		if typed, err := wireScheme.New(gvk); err == nil && p.protobuf && !isPatch && !strings.Contains(address, "test.seatrial.dev") {
			Expect(json.Unmarshal(body, typed)).To(Succeed())
			body, err = runtime.Encode(protobuf.NewSerializer(wireScheme, wireScheme), typed)
			Expect(err).NotTo(HaveOccurred())
			contentType = runtime.ContentTypeProtobuf
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	request.Header = http.Header{"Content-Type": {contentType}, "Accept": {accept}, "User-Agent": {"script"}}
	response, err := p.client.Do(request)
	Expect(err).NotTo(HaveOccurred())
	return response
}

// play returns a step's status and body, and notes what later steps may refer to.
func (p *player) play(ctx context.Context, s step) (int, map[string]any) {
	response := p.send(ctx, s)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	body := parse(data)
	if obj := (unstructured.Unstructured{Object: body}); obj.GetKind() != "Status" && obj.GetResourceVersion() != "" {
		p.uid, p.version, p.token = cmp.Or(string(obj.GetUID()), p.uid), obj.GetResourceVersion(), obj.GetContinue()
	}
	return response.StatusCode, body
}

// watch returns a function that reads the watch's events.
func (p *player) watch(ctx context.Context, s step) func() []any {
	if !strings.Contains(s.path, "?") {
		s.path += "?"
	}
	if !strings.Contains(s.path, "sendInitialEvents") {
		p.play(ctx, step{verb: http.MethodGet, path: s.path})
		s.path += "&resourceVersion=$rv"
	}
	response := p.send(ctx, step{verb: http.MethodGet, path: s.path + "&watch=true"}) //nolint:bodyclose // by the reader below
	Expect(response.StatusCode).To(Equal(http.StatusOK))
	text := json.NewDecoder(response.Body)
	frames := streaming.NewDecoder(protobuf.LengthDelimitedFramer.NewFrameReader(response.Body), protobuf.NewRawSerializer(wireScheme, wireScheme))
	return func() (events []any) {
		defer response.Body.Close()
		for {
			var event metav1.WatchEvent
			var err error
			if strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf) {
				_, _, err = frames.Decode(nil, &event)
			} else {
				err = text.Decode(&event)
			}
			Expect(err).NotTo(HaveOccurred(), "after %v", events)
			obj := unstructured.Unstructured{Object: parse(event.Object.Raw)}
			if event.Type == "BOOKMARK" {
				if len(obj.GetAnnotations()) == 0 {
					continue // a real server sends these when it likes
				}
				obj.SetResourceVersion("")
			}
			last := obj.GetName() == "last"
			if events = append(events, event.Type, p.masks.hide(obj.Object)); last {
				return events
			}
		}
	}
}

// parse reads JSON or protobuf. It returns nil for plain text.
func parse(data []byte) (fields map[string]any) {
	if bytes.HasPrefix(data, []byte("k8s\x00")) {
		obj, gvk, err := protobuf.NewSerializer(wireScheme, wireScheme).Decode(data, nil, nil)
		Expect(err).NotTo(HaveOccurred())
		obj.GetObjectKind().SetGroupVersionKind(*gvk)
		data, err = json.Marshal(obj)
		Expect(err).NotTo(HaveOccurred())
	}
	_ = json.Unmarshal(data, &fields)
	return fields
}

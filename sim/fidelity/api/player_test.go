package api_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// wireScheme knows every type that comes in protobuf.
var wireScheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	_ = clientscheme.AddToScheme(scheme)
	_ = apiextensionsv1.AddToScheme(scheme)
	_ = metav1.AddMetaToScheme(scheme)
	return scheme
}()

// A server is one of the two.
type server struct {
	client *http.Client
	host   string
	// compact forgets the history before a resourceVersion.
	compact func(version string)
	// close, if set, ends all watches.
	close func()
}

// A player sends a sequence to one server, and remembers what later steps may refer to.
type player struct {
	server
	protobuf  bool
	namespace string
	masks     masks

	uid, token string
	versions   []string
	// seen has the last two states of each object, by its URL.
	seen map[string][2]*unstructured.Unstructured
}

// An answer is what is compared of a response.
type answer struct {
	Code      int
	MediaType string
	Warnings  []string
	Body      map[string]any
	// unchanged says that the answer was an object at the version last seen.
	unchanged bool
}

func newPlayer(s server, namespace string, protobuf bool) *player {
	return &player{server: s, namespace: namespace, protobuf: protobuf, masks: masks{},
		seen: map[string][2]*unstructured.Unstructured{}}
}

// A place is where a step's path leads.
type place struct {
	path, query string
	// collection is the path of the resource, and name is empty for a request to it.
	collection, name, subresource string
	kind                          schema.GroupVersionKind
}

func (p *player) locate(s step) (at place) {
	at.path, at.query, _ = strings.Cut(strings.ReplaceAll(s.path, "$ns", p.namespace), "?")
	if group, rest, _ := strings.Cut(at.path, "/"); group == "v1" {
		at.path = "/api/v1/namespaces/" + p.namespace + "/" + rest
	} else if group != "" {
		version, rest, _ := strings.Cut(rest, "/")
		at.path = "/apis/" + group + "/" + version + "/namespaces/" + p.namespace + "/" + rest
	}
	parts := strings.Split(strings.Replace(at.path, "/api/", "/apis//", 1)+"/////", "/")[2:]
	version, parts := schema.GroupVersion{Group: parts[0], Version: parts[1]}, parts[2:]
	if parts[0] == "namespaces" && !kindOf(version.WithResource(parts[2])).Empty() {
		parts = parts[2:]
	}
	at.kind, at.name, at.subresource = kindOf(version.WithResource(parts[0])), parts[1], parts[2]
	at.collection = strings.TrimSuffix(strings.TrimSuffix(at.path, "/"+at.subresource), "/"+at.name)
	return at
}

func (p *player) expand(text string, at place) string {
	if !strings.Contains(text, "$") {
		return text
	}
	back := func(n int) string { return p.versions[max(0, len(p.versions)-1-n)] }
	if len(p.versions) == 0 {
		back = func(int) string { return "" }
	}
	ownUID, own := "unseen", [2]string{"1", "1"}
	for i, obj := range p.seen[at.collection+"/"+at.name] {
		if obj != nil {
			own[i], ownUID = obj.GetResourceVersion(), string(obj.GetUID())
		}
	}
	return strings.NewReplacer("$ns", p.namespace, "$uid", p.uid, "$rv", back(0), "$past", back(6), "$continue",
		url.QueryEscape(p.token),
		"$ownuid", ownUID, "$oldrv", own[0], "$ownrv", own[1]).Replace(text)
}

// encode returns a step's body, and its content type.
func (p *player) encode(s step, at place) ([]byte, string) {
	if s.body == "" {
		return nil, runtime.ContentTypeJSON
	}
	body, err := yaml.YAMLToJSON([]byte(p.expand(s.body, at)))
	Expect(err).NotTo(HaveOccurred())
	patchType, isPatch := patchTypes[s.verb]
	if isPatch && s.verb != verbApply {
		return body, string(patchType)
	}
	gvk := cmp.Or(map[string]schema.GroupVersionKind{
		"scale":    {Group: "autoscaling", Version: "v1", Kind: "Scale"},
		"binding":  {Version: "v1", Kind: "Binding"},
		"eviction": {Group: "policy", Version: "v1", Kind: "Eviction"},
	}[at.subresource], at.kind)
	if s.verb == http.MethodDelete {
		gvk = schema.GroupVersionKind{Version: "v1", Kind: "DeleteOptions"}
	}
	base := &unstructured.Unstructured{}
	if s.verb == verbEdit {
		base.SetName(at.name)
		base = cmp.Or(p.seen[at.collection+"/"+at.name][1], base).DeepCopy()
	}
	base.SetGroupVersionKind(gvk)
	body = must(jsonpatch.MergePatch(must(json.Marshal(base.Object)), body))
	if isPatch {
		return body, string(patchType)
	}
	// A body that does not fit its type can only be sent as JSON.
	if typed, err := wireScheme.New(gvk); err == nil && p.protobuf && wireScheme.Recognizes(at.kind) &&
		json.Unmarshal(body, typed) == nil {
		return must(runtime.Encode(protobuf.NewSerializer(wireScheme, wireScheme), typed)), runtime.ContentTypeProtobuf
	}
	return body, runtime.ContentTypeJSON
}

func (p *player) send(ctx context.Context, s step, at place) *http.Response {
	body, contentType := p.encode(s, at)
	method, accept, as := s.verb, []string{runtime.ContentTypeJSON}, ""
	if p.protobuf {
		accept = []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON}
	}
	switch s.verb {
	case verbMerge, verbStrategic, verbJSONPatch, verbApply:
		method = http.MethodPatch
	case verbEdit:
		method = http.MethodPut
	case verbWatch:
		method = http.MethodGet
	case verbTable:
		method, accept, as = http.MethodGet, []string{runtime.ContentTypeJSON}, ";as=Table;g=meta.k8s.io;v=v1"
	case verbMetadata, verbWatchMetadata:
		method, as = http.MethodGet, ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
		if at.name == "" && s.verb == verbMetadata {
			as = strings.Replace(as, "Metadata", "MetadataList", 1)
		}
	}
	request := must(http.NewRequestWithContext(ctx, method, p.host+at.path+"?"+p.expand(at.query, at),
		bytes.NewReader(body)))
	request.Header = http.Header{"Content-Type": {contentType}, "Accept": {strings.Join(accept, as+",") + as},
		"User-Agent": {"script"}}
	return must(p.client.Do(request))
}

// play returns the answer to any step but a watch, with nothing masked.
func (p *player) play(ctx context.Context, s step) answer {
	if s.verb == verbCompact {
		// Two more writes put every version that the sequence knows clearly in the past.
		for _, mark := range []string{"a", "null"} {
			p.play(ctx, step{
				verb: verbMerge, path: "/api/v1/namespaces/$ns", body: "metadata: {annotations: {mark: " + mark + "}}",
			})
		}
		// etcd can still watch from the version just before a compaction, and a restart of the model cannot.
		p.versions = slices.Delete(p.versions, len(p.versions)-2, len(p.versions)-1)
		p.compact(p.expand("$rv", place{}))
		return answer{}
	}
	at := p.locate(s)
	response := p.send(ctx, s, at)
	defer response.Body.Close()
	a := read(response)
	obj := (&unstructured.Unstructured{Object: a.Body}).DeepCopy()
	if obj.GetKind() == "Status" || obj.GetResourceVersion() == "" {
		p.token = cmp.Or(obj.GetContinue(), p.token)
		return a
	}
	p.uid, p.versions = cmp.Or(string(obj.GetUID()), p.uid), append(p.versions, obj.GetResourceVersion())
	if obj.GetName() == "" {
		p.token = obj.GetContinue()
	}
	if key := at.collection + "/" + obj.GetName(); obj.GroupVersionKind() == at.kind &&
		!strings.Contains(at.query+s.body, "dryRun") {
		last := p.seen[key][1]
		if a.unchanged = last != nil && last.GetResourceVersion() == obj.GetResourceVersion(); !a.unchanged {
			p.seen[key] = [2]*unstructured.Unstructured{last, obj}
		}
	}
	return a
}

// await waits for what a real server does by itself: a GET with the step's status, and with its body in the answer.
func (p *player) await(ctx context.Context, s step) {
	Eventually(ctx, func() string {
		response := p.send(ctx, step{verb: http.MethodGet}, p.locate(s))
		defer response.Body.Close()
		return fmt.Sprint(response.StatusCode, " ", text(read(response).Body))
	}).Should(And(HavePrefix("%d ", s.code), ContainSubstring(strings.TrimSpace(s.body))))
}

func read(response *http.Response) answer {
	a := answer{Code: response.StatusCode, Body: parse(must(io.ReadAll(response.Body)))}
	if a.Code < http.StatusBadRequest {
		a.MediaType, a.Warnings = response.Header.Get("Content-Type"),
			slices.Sorted(slices.Values(response.Header.Values("Warning")))
	}
	return a
}

// parse reads JSON or protobuf. It returns nil for plain text.
func parse(data []byte) (fields map[string]any) {
	if bytes.HasPrefix(data, []byte("k8s\x00")) {
		obj, gvk, err := protobuf.NewSerializer(wireScheme, wireScheme).Decode(data, nil, nil)
		Expect(err).NotTo(HaveOccurred())
		obj.GetObjectKind().SetGroupVersionKind(*gvk)
		data = must(json.Marshal(obj))
	}
	_ = json.Unmarshal(data, &fields)
	return fields
}

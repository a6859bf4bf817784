// Package openapi describes a set of kinds in OpenAPI. Schemas of built-in kinds come from their Go
// types, so they have every field, its description and its patch strategy, but not which fields are
// required or how lists merge in server-side apply. Of the operations, only those on one object are listed.
package openapi

import (
	"encoding/json"
	"net/http"
	"sync"

	gnostic "github.com/google/gnostic-models/openapiv2"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// V2Protobuf names the protobuf form of the document "v2".
const V2Protobuf = "v2.pb"

const kindExtension = "x-kubernetes-group-version-kind"

// patchOptions tell kubectl what it may leave to the server.
var patchOptions = []string{"dryRun", "fieldManager", "fieldValidation", "force"}

// Documents are encoded one by one, on first use.
type Documents struct {
	byName map[string]func() ([]byte, error)
}

// New indexes the kinds that are served.
func New(kinds *kind.Set, release string) *Documents {
	info := &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: release}}
	var served []*kind.Kind
	byRoot := map[string][]*kind.Kind{}
	for _, k := range kinds.All() {
		if k.Refusal == "" {
			served, byRoot[root(k.GVK)] = append(served, k), append(byRoot[root(k.GVK)], k)
		}
	}
	encoded := func(build func() any) func() ([]byte, error) {
		return sync.OnceValues(func() ([]byte, error) { return json.Marshal(build()) })
	}
	v2 := encoded(func() any { return version2(info, served) })
	index := map[string]map[string]string{}
	d := &Documents{byName: map[string]func() ([]byte, error){
		"v2": v2, V2Protobuf: sync.OnceValues(func() ([]byte, error) { return toProtobuf(v2) }),
		"v3": encoded(func() any { return map[string]any{"paths": index} }),
	}}
	for path, members := range byRoot {
		index[path] = map[string]string{"serverRelativeURL": "/openapi/v3/" + path}
		d.byName["v3/"+path] = encoded(func() any { return version3(info, members) })
	}
	return d
}

// Find returns what encodes the document at a path below /openapi/, or nil.
func (d *Documents) Find(name string) func() ([]byte, error) { return d.byName[name] }

func toProtobuf(encode func() ([]byte, error)) ([]byte, error) {
	text, err := encode()
	if err != nil {
		return nil, err
	}
	document, err := gnostic.ParseDocument(text)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(document)
}

func version3(info *spec.Info, kinds []*kind.Kind) *spec3.OpenAPI {
	m := models{byName: map[string]*spec.Schema{}}
	paths := map[string]*spec3.Path{}
	for _, k := range kinds {
		answer := &spec3.Response{ResponseProps: spec3.ResponseProps{
			Description: "OK", Content: map[string]*spec3.MediaType{
				"application/json": {MediaTypeProps: spec3.MediaTypeProps{Schema: m.add(k)}},
			},
		}}
		get := spec3.Operation{VendorExtensible: about(k), OperationProps: spec3.OperationProps{
			Responses: &spec3.Responses{
				ResponsesProps: spec3.ResponsesProps{StatusCodeResponses: map[int]*spec3.Response{http.StatusOK: answer}},
			},
		}}
		patch := get
		patch.RequestBody = &spec3.RequestBody{
			RequestBodyProps: spec3.RequestBodyProps{Content: map[string]*spec3.MediaType{}},
		}
		for _, media := range patchTypes(k) {
			patch.RequestBody.Content[media] = &spec3.MediaType{}
		}
		for _, name := range patchOptions {
			patch.Parameters = append(patch.Parameters,
				&spec3.Parameter{ParameterProps: spec3.ParameterProps{Name: name, In: "query", Schema: spec.StringProperty()}})
		}
		paths[objectPath(k)] = &spec3.Path{PathProps: spec3.PathProps{Get: &get, Patch: &patch}}
	}
	return &spec3.OpenAPI{Version: "3.0.0", Info: info, Paths: &spec3.Paths{Paths: paths},
		Components: &spec3.Components{Schemas: m.byName}}
}

func version2(info *spec.Info, kinds []*kind.Kind) *spec.Swagger {
	m := models{v2: true, byName: map[string]*spec.Schema{}}
	paths := map[string]spec.PathItem{}
	for _, k := range kinds {
		answer := spec.Response{ResponseProps: spec.ResponseProps{Description: "OK", Schema: m.add(k)}}
		get := spec.Operation{VendorExtensible: about(k), OperationProps: spec.OperationProps{
			Responses: &spec.Responses{
				ResponsesProps: spec.ResponsesProps{StatusCodeResponses: map[int]spec.Response{http.StatusOK: answer}},
			},
		}}
		patch := get
		patch.Consumes = patchTypes(k)
		for _, name := range patchOptions {
			patch.Parameters = append(patch.Parameters, spec.Parameter{ParamProps: spec.ParamProps{Name: name, In: "query"},
				SimpleSchema: spec.SimpleSchema{Type: "string"}})
		}
		paths[objectPath(k)] = spec.PathItem{PathItemProps: spec.PathItemProps{Get: &get, Patch: &patch}}
	}
	definitions := spec.Definitions{}
	for name, model := range m.byName {
		definitions[name] = *model
	}
	return &spec.Swagger{
		SwaggerProps: spec.SwaggerProps{Swagger: "2.0", Info: info, Paths: &spec.Paths{Paths: paths},
			Definitions: definitions},
	}
}

func patchTypes(k *kind.Kind) []string {
	media := []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.ApplyYAMLPatchType)}
	if k.Type != nil {
		media = append(media, string(types.StrategicMergePatchType))
	}
	return media
}

func about(k *kind.Kind) spec.VendorExtensible {
	return spec.VendorExtensible{Extensions: spec.Extensions{kindExtension: kindValue(k.GVK)}}
}

func kindValue(gvk schema.GroupVersionKind) map[string]string {
	return map[string]string{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}
}

func root(gvk schema.GroupVersionKind) string {
	if gvk.Group == "" {
		return "api/" + gvk.Version
	}
	return "apis/" + gvk.Group + "/" + gvk.Version
}

func objectPath(k *kind.Kind) string {
	if k.Namespaced {
		return "/" + root(k.GVK) + "/namespaces/{namespace}/" + k.Plural + "/{name}"
	}
	return "/" + root(k.GVK) + "/" + k.Plural + "/{name}"
}

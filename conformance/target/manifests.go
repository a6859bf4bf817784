package target

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/sim/trace"
)

// folder is where a target's paths start from.
type folder struct {
	open func(name string) (fs.File, error)
	base string
}

func (f folder) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.base, path)
}

func (f folder) read(name string, limit int) ([]byte, error) {
	return yamlfile.Read(name, func() (fs.File, error) { return f.open(name) }, limit)
}

// files returns the manifests in a folder, or else the path itself.
func (f folder) files(path string) ([]string, error) {
	file, err := f.open(path)
	if err != nil {
		return []string{path}, nil // reading it gives the better error
	}
	defer file.Close()
	dir, ok := file.(fs.ReadDirFile)
	if info, err := file.Stat(); !ok || err != nil || !info.IsDir() {
		return []string{path}, nil // likewise
	}
	entries, err := dir.ReadDir(-1)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name()))
		if isManifest && !entry.IsDir() && !isKustomize(entry.Name()) {
			names = append(names, filepath.Join(path, entry.Name()))
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no .yaml, .yml or .json file", path)
	}
	slices.Sort(names)
	return names, nil
}

func isKustomize(name string) bool {
	return strings.HasPrefix(name, "kustomization.") || strings.HasPrefix(name, "kustomizeconfig.")
}

// locate resolves a path that the target has at that place. It is empty if there is a problem there.
func (f folder) locate(path string, at yamlfile.Node) string {
	if !at.Sound() {
		return ""
	}
	path, err := expand(path, nil)
	if err == nil && path == "" {
		err = errors.New("the path is empty")
	}
	if at.Check(err); err != nil {
		return ""
	}
	return f.resolve(path)
}

// objects reads a file or a folder that the target names at that place.
func (f folder) objects(path string, at yamlfile.Node) []trace.Object {
	if path = f.locate(path, at); path == "" {
		return nil
	}
	names, err := f.files(path)
	at.Check(err)
	var all []trace.Object
	for _, name := range names {
		objects, err := f.objectsIn(name)
		at.Check(err)
		all = append(all, objects...)
	}
	return all
}

func (f folder) objectsIn(name string) ([]trace.Object, error) {
	data, err := f.read(name, yamlfile.MaxManifest)
	if err != nil {
		return nil, err
	}
	file, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if len(file.Documents) == 0 {
		return nil, fmt.Errorf("%s:1: the file is empty", name)
	}
	var objects []trace.Object
	for _, document := range file.Documents {
		objects = append(objects, objectsOf(document)...)
	}
	if err := file.Documents[0].Err(); err != nil {
		return nil, err
	}
	return objects, nil
}

// objectsOf also takes what "kubectl get -o yaml" prints: a List, and objects that have been stored.
func objectsOf(document yamlfile.Node) []trace.Object {
	kind, items := document.Key("kind").Text(), document.Key("items")
	if strings.HasSuffix(kind, "List") && items != document {
		var objects []trace.Object
		for _, item := range items.Items() {
			objects = append(objects, objectsOf(item)...)
		}
		return objects
	}
	data := document.JSON()
	if kind == "Secret" && document.Key("apiVersion").Text() == "v1" && document.Sound() {
		checkSecret(document)
	}
	if !document.Sound() {
		return nil
	}
	obj, err := kube.Decode(data)
	if err == nil && obj.GetName() == "" {
		err = errors.New("the object has no metadata.name")
	}
	if document.Check(err); err != nil {
		return nil
	}
	obj.SetUID("")
	obj.SetResourceVersion("")
	return []trace.Object{obj}
}

// checkSecret names the line at fault. It quotes no key either, since a slip can make a value part of one.
func checkSecret(secret yamlfile.Node) {
	for _, section := range []string{"data", "stringData"} {
		values := secret.Key(section)
		if values == secret {
			continue
		}
		for _, key := range values.Keys() {
			value := values.Key(key)
			if data := string(value.JSON()); data != "null" && !strings.HasPrefix(data, `"`) {
				value.Errorf("a Secret's value must be a string; put it in quotes")
			} else if _, err := base64.StdEncoding.DecodeString(value.Text()); err != nil && section == "data" {
				value.Errorf("a Secret's value under data must be in base64; plain text goes under stringData")
			}
		}
	}
}

func (t *Target) readResource(at yamlfile.Node, from folder) {
	path := from.locate(t.Resource, at)
	if path == "" {
		return
	}
	switch objects, err := from.objectsIn(path); {
	case err != nil:
		at.Check(err)
	case len(objects) == 1:
		t.Manifests.Resource = objects[0]
	default:
		at.Errorf("%s holds %d objects; it must hold only the custom resource, and the others go under install", t.Resource, len(objects))
	}
}

func (t *Target) readManifests(root yamlfile.Node, from folder) {
	var installed []trace.Object
	for i, path := range t.Install {
		installed = append(installed, from.objects(path, root.Key("install").Item(i))...)
	}
	for _, obj := range installed {
		if isClusterWide(kube.KindOf(obj).GroupKind(), installed) {
			t.Manifests.ClusterWide = append(t.Manifests.ClusterWide, obj)
		} else {
			t.Manifests.Namespaced = append(t.Manifests.Namespaced, obj)
		}
	}
	if at := root.Key("resource"); at != root {
		t.readResource(at, from)
	}
	if t.Remote != nil {
		for i, path := range t.Remote.Install {
			t.Manifests.Remote = append(t.Manifests.Remote, from.objects(path, root.Key("remote", "install").Item(i))...)
		}
	}
}

var builtInClusterWide = []string{
	"CustomResourceDefinition", "Namespace", "Node", "PersistentVolume", "ClusterRole", "ClusterRoleBinding", "StorageClass",
	"PriorityClass", "RuntimeClass", "IngressClass", "CSIDriver", "APIService", "MutatingWebhookConfiguration",
	"ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
}

func isClusterWide(kind schema.GroupKind, installed []trace.Object) bool {
	if crd := definitionOf(kind, installed); crd != nil {
		scope, _, _ := unstructured.NestedString(crd, "spec", "scope")
		return scope == "Cluster"
	}
	return slices.Contains(builtInClusterWide, kind.Kind)
}

// definitionOf finds the CRD of a kind.
func definitionOf(kind schema.GroupKind, installed []trace.Object) map[string]any {
	for _, obj := range installed {
		if crd, ok := obj.(*unstructured.Unstructured); ok && crd.GetKind() == "CustomResourceDefinition" {
			group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
			name, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
			if group == kind.Group && name == kind.Kind {
				return crd.Object
			}
		}
	}
	return nil
}

// Plural is the name under which the API server has a kind.
func (m Manifests) Plural(kind schema.GroupVersionKind) string {
	if plural, _, _ := unstructured.NestedString(definitionOf(kind.GroupKind(), m.ClusterWide), "spec", "names", "plural"); plural != "" {
		return plural
	}
	guess, _ := meta.UnsafeGuessKindToResource(kind)
	return guess.Resource
}

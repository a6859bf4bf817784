package target

import (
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
	"github.com/seatrial/seatrial/internal/render"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/sim/trace"
)

// folder is where a target's paths start from.
type folder struct {
	open func(name string) (fs.File, error)
	base string
	// seen has what was read so far. Nothing is read twice.
	seen *Snapshot
}

func (f folder) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.base, path)
}

func (f folder) read(name string, limit int) ([]byte, error) {
	if data, ok := f.seen.Files[name]; ok {
		return data, nil
	}
	data, err := yamlfile.Read(name, func() (fs.File, error) { return f.open(name) }, limit)
	if err == nil {
		f.seen.Files[name] = data
	}
	return data, err
}

// files returns the manifests in a folder, or else the path itself.
func (f folder) files(path string) (names []string, err error) {
	if names = f.seen.Manifests[path]; names == nil {
		names, err = f.list(path)
		f.seen.Manifests[path] = names
	}
	return names, err
}

func (f folder) list(path string) ([]string, error) {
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
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name())))
		// Editors and macOS leave hidden files with those endings.
		if isManifest && !entry.IsDir() && !isKustomize(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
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
	if source, ok := render.Parse(path); ok {
		return f.rendered(source, at, operatorKinds)
	}
	if path = f.locate(path, at); path == "" {
		return nil
	}
	names, err := f.files(path)
	at.Check(err)
	var all []trace.Object
	for _, name := range names {
		objects, err := f.objectsIn(name, nil)
		// A template may render to nothing, so one file among several may be empty.
		if len(names) == 1 || !errors.Is(err, errEmpty) {
			at.Check(err)
		}
		all = append(all, objects...)
	}
	if len(all) == 0 && at.Sound() {
		at.Errorf("%s holds no objects", path)
	}
	return all
}

var errEmpty = errors.New("the file is empty")

// objectsIn also compares each object with the CRD of its kind, if that is among those installed.
func (f folder) objectsIn(name string, installed []trace.Object) ([]trace.Object, error) {
	data, err := f.read(name, yamlfile.MaxManifest)
	if err != nil {
		return nil, err
	}
	file, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if len(file.Documents) == 0 {
		return nil, fmt.Errorf("%s:1: %w", name, errEmpty)
	}
	var objects []trace.Object
	for _, document := range file.Documents {
		objects = append(objects, objectsOf(document, installed)...)
	}
	if err := file.Documents[0].Err(); err != nil {
		return nil, err
	}
	return objects, nil
}

func (t *Target) readResource(at yamlfile.Node, from folder) {
	path := from.locate(t.Resource, at)
	if path == "" {
		return
	}
	switch objects, err := from.objectsIn(path, t.Manifests.ClusterWide); {
	case err != nil:
		at.Check(err)
	case len(objects) == 1:
		t.Manifests.Resource = objects[0]
	default:
		at.Errorf("%s holds %d objects; it must hold only the custom resource, and the others go under install",
			t.Resource, len(objects))
	}
}

// install reads the paths of the list at a key, and refuses objects that no cluster would know.
func (f folder) install(paths []string, list yamlfile.Node, key string) []trace.Object {
	named := make([][]trace.Object, len(paths))
	for i, path := range paths {
		if source, ok := render.Parse(path); ok {
			named[i] = f.rendered(source, list.Item(i), installKinds)
		} else {
			named[i] = f.objects(path, list.Item(i))
		}
	}
	all := slices.Concat(named...)
	if !list.Sound() {
		return all
	}
	for i, objects := range named {
		for _, obj := range objects {
			if kind := kube.KindOf(obj); !slices.Contains(untyped, kind) {
				list.Item(i).Check(isServed(kind, key, all))
			}
		}
	}
	return all
}

// untyped are the kinds that an API server has and client-go does not.
var untyped = []schema.GroupVersionKind{
	{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"},
	{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"},
}

func (t *Target) readManifests(root yamlfile.Node, from folder) {
	installed := from.install(t.Install, root.Key("install"), "install")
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
		t.Manifests.Remote = from.install(t.Remote.Install, root.Key("remote", "install"), "remote.install")
	}
}

var builtInClusterWide = []string{
	"CustomResourceDefinition", "Namespace", "Node", "PersistentVolume", "ClusterRole",
	"ClusterRoleBinding", "StorageClass",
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
	if plural, _, _ := unstructured.NestedString(definitionOf(kind.GroupKind(), m.ClusterWide), "spec", "names",
		"plural"); plural != "" {
		return plural
	}
	guess, _ := meta.UnsafeGuessKindToResource(kind)
	return guess.Resource
}

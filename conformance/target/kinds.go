package target

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/imageref"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// checkKinds compares what the target says with the manifests that it installs.
// It passes over places that have a problem already.
func (t *Target) checkKinds(root yamlfile.Node) {
	if install := root.Key("install"); install == root || !install.Sound() {
		return
	}
	if t.Manifests.Resource != nil {
		t.checkResource(root)
	}
	memberChecker{t}.checkMemberObject(root.Key("members"))
	if at := root.Key("machines", "template"); t.Machines != nil {
		machine := inline(t.Machines.Template, at, "install", t.Manifests.ClusterWide)
		if machine != nil && t.Has(scenarios.SelfProtection) && len(machine.GetFinalizers()) == 0 {
			at.Errorf("the template needs the operator's finalizer, or a deleted machine goes without the operator's say")
		}
	}
	if t.Remote == nil || root.Key("remote", "install").Sound() {
		t.checkRemote(root.Key("remote"))
		t.checkTeardown(root.Key("teardown"))
	}
}

func (t *Target) checkResource(root yamlfile.Node) {
	kind := kube.KindOf(t.Manifests.Resource)
	root.Key("resource").Check(isServed(kind, "install", t.Manifests.ClusterWide))
	if isClusterWide(kind.GroupKind(), t.Manifests.ClusterWide) {
		root.Key("resource").Errorf("%s is cluster-wide, and only a namespaced resource can be tested", kind.Kind)
	}
	known := t.resourceSchema()
	sample, err := kube.Fields(kube.Copy[kube.Object](t.Manifests.Resource))
	if root.Key("resource").Check(err); err != nil {
		return
	}
	t.checkSizes(root)
	if u := t.Upgrade; u != nil && u.Path != "" && root.Key("upgrade").Sound() {
		first, _ := fieldpath.Get(sample, u.Path).(string)
		checkVersions(u, first, root.Key("upgrade"))
		root.Key("upgrade", "path").Check(known.canSet(sample, u.Path, "string"))
	}
	root.Key("ready").Check(known.hasAll(expr.Resource.Paths(t.Ready, "resource")))
	for _, name := range slices.Sorted(maps.Keys(t.Facts)) {
		root.Key("facts", name).Check(known.hasAll(expr.Resource.Paths(t.Facts[name], "resource")))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Changes)) {
		known.checkPatch(t.Changes[name], root.Key("changes", name))
	}
}

// checkVersions refuses versions that a run could not tell apart. first is the resource's own.
func checkVersions(u *contract.Upgrade, first string, at yamlfile.Node) {
	if first == u.Next || u.Broken != "" && (first == u.Broken || u.Next == u.Broken) {
		at.Errorf("next, broken and the resource's own %s must all differ, or an upgrade changes nothing", u.Path)
		return
	}
	for _, good := range []string{first, u.Next} {
		if imageref.Overlaps(u.Broken, good) {
			at.Key("broken").Errorf("broken %q would also break the pods of the good version %q", u.Broken, good)
			return
		}
	}
}

func (t *Target) resourceSchema() openAPI {
	return schemaOf(kube.KindOf(t.Manifests.Resource), t.Manifests.ClusterWide)
}

func (t *Target) checkRemote(remote yamlfile.Node) {
	if t.Remote == nil {
		return
	}
	for i, data := range t.Remote.Foreign {
		inline(data, remote.Key("foreign").Item(i), "remote.install", t.Manifests.Remote)
	}
	installer, at := t.Remote.Installer, remote.Key("installer")
	for i, data := range installer.Creates {
		inline(data, at.Key("creates").Item(i), "install", t.Manifests.ClusterWide)
	}
	if installer.Watches.Kind != "" && at.Key("watches").Sound() {
		kind := schema.FromAPIVersionAndKind(installer.Watches.APIVersion, installer.Watches.Kind)
		at.Key("watches").Check(isServed(kind, "install", t.Manifests.ClusterWide))
		known := schemaOf(kind, t.Manifests.ClusterWide)
		known.checkPatch(installer.Begins, at.Key("begins"))
		known.checkPatch(installer.Ends, at.Key("ends"))
	}
}

// checkTeardown refuses a stage that would match nothing, and so could never be out of order.
func (t *Target) checkTeardown(stages yamlfile.Node) {
	for i, stage := range t.Teardown {
		at, installed := stages.Item(i), t.Manifests.ClusterWide
		if stage.Cluster == trace.Remote {
			installed = t.Manifests.Remote
		}
		switch kinds := kindNames(installed); {
		case !at.Sound():
		case stage.Cluster == trace.Remote && t.Remote == nil:
			at.Errorf(`the stage is in the remote cluster, so the target needs "remote"`)
		case !slices.Contains(kinds, stage.Kind):
			at.Check(suggest.Unknown("kind", stage.Kind, kinds))
		}
	}
}

// kindNames lists the kinds that the CRDs define, and then the built-in ones.
func kindNames(installed []trace.Object) []string {
	var defined []string
	for _, obj := range installed {
		if crd, ok := obj.(*unstructured.Unstructured); ok && crd.GetKind() == "CustomResourceDefinition" {
			name, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
			defined = append(defined, name)
		}
	}
	return append(defined, builtInKinds()...)
}

var builtInKinds = sync.OnceValue(func() []string {
	var names []string
	for kind := range kube.BuiltIn.AllKnownTypes() {
		names = append(names, kind.Kind)
	}
	slices.Sort(names)
	return slices.Compact(names)
})

// inline reads an object that is written in the target itself.
func inline(data json.RawMessage, at yamlfile.Node, key string, installed []trace.Object) kube.Object {
	if data == nil || !at.Sound() {
		return nil
	}
	obj, err := kube.Decode(data)
	if err == nil {
		err = isServed(kube.KindOf(obj), key, installed)
	}
	at.Check(err)
	return obj
}

func isServed(kind schema.GroupVersionKind, key string, installed []trace.Object) error {
	if kube.BuiltIn.Recognizes(kind) || versionOf(definitionOf(kind.GroupKind(), installed), kind.Version) != nil {
		return nil
	}
	err := fmt.Errorf("nothing under %s defines the kind %.60s in %.100s", key, kind.Kind, kind.GroupVersion())
	if nearest := suggest.Nearest(kind.Kind, kindNames(installed)); nearest != "" && nearest != kind.Kind {
		return fmt.Errorf("%w; did you mean %q?", err, nearest)
	}
	return err
}

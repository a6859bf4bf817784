package target

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

const joinMarkerFact = "joinMarker"

func (t *Target) checkExpressions(root yamlfile.Node) {
	root.CheckName(t.Name)
	check := func(source string, valid func(string) error, at yamlfile.Node) {
		if source != "" {
			at.Check(valid(source))
		}
	}
	check(t.Replicas, fieldpath.Check, root.Key("replicas"))
	if t.Upgrade != nil {
		check(t.Upgrade.Path, fieldpath.Check, root.Key("upgrade", "path"))
	}
	check(t.Ready, expr.Resource.CheckCondition, root.Key("ready"))
	for name, source := range t.Facts {
		root.Key("facts", name).Check(expr.Resource.Check(source))
	}
	members := root.Key("members")
	check(t.Members.JoinWhen, expr.Member.CheckCondition, members.Key("joinWhen"))
	check(t.Members.LeaveWhen, expr.Member.CheckCondition, members.Key("leaveWhen"))
	for i, route := range t.Members.HTTP {
		check(route.Reply, expr.Reply.Check, members.Key("http").Item(i).Key("reply"))
	}
	if t.Members.Object == nil && (t.Members.JoinWhen != "" || t.Members.LeaveWhen != "" || len(t.Members.Reports) > 0) {
		members.Errorf("joinWhen, leaveWhen and reports are about the member's object, so members needs \"object\"")
	}
}

// checkFeatures records each claimed feature that the target gives no way to test.
func (t *Target) checkFeatures(root yamlfile.Node) {
	needs := map[scenarios.Feature]struct {
		what string
		met  bool
	}{
		scenarios.Decommission:    {"members.leaveWhen", t.Members.LeaveWhen != ""},
		scenarios.CancelsScaleUp:  {"the feature scale-in", t.Has(scenarios.ScaleIn)},
		scenarios.HasMemberObject: {"members.object", t.Members.Object != nil},
		scenarios.MemberCalls:     {"members.http", len(t.Members.HTTP) > 0},
		scenarios.JoinMarker:      {"facts." + joinMarkerFact, t.Members.JoinMarker != ""},
		scenarios.RollingUpdate:   {"upgrade", t.Upgrade != nil},
		scenarios.Rollback:        {"upgrade.broken", t.Upgrade != nil && t.Upgrade.Broken != ""},
		scenarios.VolumeResize:    {"changes.grow-volume", t.Changes["grow-volume"] != nil},
		scenarios.Machines:        {"machines", t.Machines != nil},
		scenarios.SelfProtection:  {"machines", t.Machines != nil},
		scenarios.RemoteTeardown:  {"remote and teardown", t.Remote != nil && len(t.Teardown) > 0},
	}
	for i, feature := range t.Features {
		at := root.Key("features").Item(i)
		at.Check(feature.Check())
		if need, has := needs[feature]; has && !need.met {
			at.Errorf("the feature %s needs %s", feature, need.what)
		}
	}
	if !t.Has(scenarios.JoinMarker) {
		t.Members.JoinMarker = ""
	}
}

// checkKinds compares what the target says with the manifests that it installs.
func (t *Target) checkKinds(root yamlfile.Node) {
	kind := kube.KindOf(t.Manifests.Resource)
	root.Key("resource").Check(t.isServed(kind))
	if isClusterWide(kind.GroupKind(), t.Manifests.ClusterWide) {
		root.Key("resource").Errorf("%s is cluster-wide, and only a namespaced resource can be tested", kind.Kind)
	}
	if fields, err := kube.Fields(kube.Copy[kube.Object](t.Manifests.Resource)); err == nil {
		root.Key("replicas").Check(t.canSet(fields, t.Replicas))
		if t.Upgrade != nil {
			root.Key("upgrade", "path").Check(t.canSet(fields, t.Upgrade.Path))
		}
	}
	if object := t.Members.Object; object != nil {
		root.Key("members", "object").Check(t.isServed(schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)))
		root.Key("members", "object", "name").Check(object.Check())
	}
	inline := func(data json.RawMessage, at yamlfile.Node) kube.Object {
		obj, err := kube.Decode(data)
		if err == nil {
			err = t.isServed(kube.KindOf(obj))
		}
		at.Check(err)
		return obj
	}
	if t.Machines != nil {
		at := root.Key("machines", "template")
		if machine := inline(t.Machines.Template, at); machine != nil && t.Has(scenarios.SelfProtection) && len(machine.GetFinalizers()) == 0 {
			at.Errorf("the template needs the operator's finalizer, or a deleted machine goes without the operator's say")
		}
	}
	if t.Remote != nil {
		for i, data := range t.Remote.Foreign {
			_, err := kube.Decode(data)
			root.Key("remote", "foreign").Item(i).Check(err)
		}
		for i, data := range t.Remote.Installer.Creates {
			inline(data, root.Key("remote", "installer", "creates").Item(i))
		}
	}
}

func (t *Target) isServed(kind schema.GroupVersionKind) error {
	if kube.BuiltIn.Recognizes(kind) || versionOf(definitionOf(kind.GroupKind(), t.Manifests.ClusterWide), kind.Version) != nil {
		return nil
	}
	return fmt.Errorf("nothing under install defines the kind %s in %s", kind.Kind, kind.GroupVersion())
}

// canSet follows a path through the CRD too, since the API server would drop an unknown field in silence.
func (t *Target) canSet(sample map[string]any, path string) error {
	if err := fieldpath.Set(sample, path, ""); err != nil {
		return err
	}
	kind := kube.KindOf(t.Manifests.Resource)
	version := versionOf(definitionOf(kind.GroupKind(), t.Manifests.ClusterWide), kind.Version)
	level := nested(version, "schema", "openAPIV3Schema")
	for _, name := range fieldpath.Names(path) {
		if items := nested(level, "items"); items != nil {
			level = items
		}
		known := nested(level, "properties")
		if known == nil || known[name] == nil && level["x-kubernetes-preserve-unknown-fields"] == true {
			return nil
		}
		if level = nested(known, name); level == nil {
			return fmt.Errorf("%s: %w", path, suggest.Unknown("field", name, slices.Sorted(maps.Keys(known))))
		}
	}
	return nil
}

func versionOf(crd map[string]any, name string) map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(crd, "spec", "versions")
	versions, _ := field.([]any)
	for _, item := range versions {
		if version, ok := item.(map[string]any); ok && version["name"] == name {
			return version
		}
	}
	return nil
}

func nested(fields map[string]any, path ...string) map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	found, _ := field.(map[string]any)
	return found
}

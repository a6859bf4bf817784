// Package fields draws changes of single fields from the schema of a target's resource.
//
// It goes by the shapes and the names of fields only to choose values that are likely to be valid. A wrong guess costs
// a run, and never decides a verdict.
package fields

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

type schema = apiextensionsv1.JSONSchemaProps

// Field is one that can be changed.
type Field struct {
	Path string
	// Sets each give it another value. They set the highest field above it that the resource lacks, if there is one.
	Sets []scenarios.Step
	// Choices says that each of the values may mean something else, as those of an enum do.
	Choices bool
	// Undo gives the resource its own value back. Remove is the empty step unless it has one, and need not.
	Undo, Remove scenarios.Step
	// cost puts first what is likely to be valid, and to reach a child.
	cost int
}

// Of returns the fields of a target's resource, the most promising first. The seed orders those that are alike.
func Of(t *target.Target, seed int64) []Field {
	sample, err := kube.Fields(kube.Copy[kube.Object](t.Manifests.Resource))
	if err != nil {
		return nil
	}
	w := walker{sample: sample, given: t.Fields.Values, reserved: slices.Concat(reservedBy(t), t.Fields.Skip)}
	for _, path := range sizePaths(t) {
		// A mapping that holds a size is there in every run.
		if fieldpath.Get(sample, path) == nil {
			_ = fieldpath.Set(sample, path, int64(1)) // the loader has checked the path
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.given)) {
		w.addGiven(path)
	}
	if spec, ok := schemaOf(t).Properties["spec"]; ok {
		w.walk(node{schema: &spec, path: "spec", name: "spec", required: true})
	}
	rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(w.found), func(i, j int) {
		w.found[i], w.found[j] = w.found[j], w.found[i]
	})
	slices.SortStableFunc(w.found, func(a, b Field) int { return cmp.Compare(a.cost, b.cost) })
	return w.found
}

func sizePaths(t *target.Target) (paths []string) {
	for _, g := range t.AllGroups() {
		if _, constant := g.Constant(); !constant && g.Object == nil {
			paths = append(paths, g.Replicas)
		}
	}
	return paths
}

var keyedItem = regexp.MustCompile(`\[([^]=]+)=[^]]*\]`)

// reservedBy lists the fields that other steps change, and that may not be changed back.
func reservedBy(t *target.Target) []string {
	paths := sizePaths(t)
	for _, size := range sizePaths(t) {
		// Another key would take the group out of the spec.
		for _, item := range keyedItem.FindAllStringSubmatchIndex(size, -1) {
			paths = append(paths, size[:item[1]]+"."+size[item[2]:item[3]])
		}
	}
	if t.Upgrade != nil {
		paths = append(paths, t.Upgrade.Path)
	}
	var patch map[string]any
	if json.Unmarshal(t.Changes[scenarios.GrowVolume], &patch) == nil {
		paths = append(paths, leavesOf("spec", patch["spec"])...)
	}
	return paths
}

func leavesOf(path string, value any) (paths []string) {
	mapping, ok := value.(map[string]any)
	if !ok {
		return []string{path}
	}
	for key, field := range mapping {
		paths = append(paths, leavesOf(path+"."+key, field)...)
	}
	return paths
}

// schemaOf is empty if the resource's CRD has none.
func schemaOf(t *target.Target) schema {
	kind := kube.KindOf(t.Manifests.Resource)
	for _, obj := range t.Manifests.ClusterWide {
		fields, err := kube.Fields(obj)
		if err != nil || fieldpath.Get(fields, "spec.group") != kind.Group ||
			fieldpath.Get(fields, "spec.names.kind") != kind.Kind {
			continue
		}
		root, _ := fieldpath.Get(fields, "spec.versions[name="+kind.Version+"].schema.openAPIV3Schema").(map[string]any)
		var s schema
		if runtime.DefaultUnstructuredConverter.FromUnstructured(root, &s) == nil {
			return s
		}
	}
	return schema{}
}

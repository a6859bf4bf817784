package target

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

// Fields guides the changes that a search draws from the resource's CRD. It needs no guidance.
type Fields struct {
	// Skip lists the paths that a search leaves alone, with all below them. "spec" leaves every field alone.
	Skip []string `json:"skip,omitempty"`
	// Values lists, by path, what a search sets in place of the values that it would draw.
	Values map[string][]json.RawMessage `json:"values,omitempty" file:"any"`
}

func (t *Target) checkFields(at yamlfile.Node) {
	if t.Manifests.Resource == nil {
		return
	}
	for i, path := range t.Fields.Skip {
		t.checkPath(path, at.Key("skip").Item(i))
	}
	for _, path := range slices.Sorted(maps.Keys(t.Fields.Values)) {
		values := at.Key("values", path)
		if len(t.Fields.Values[path]) == 0 && values.Sound() {
			values.Errorf("%.100s needs a list of values; put it under skip to leave it alone", path)
		}
		if t.checkPath(path, values); values.Sound() {
			t.resourceSchema().checkFields(values, fieldpath.Names(path)...)
		}
	}
}

func (t *Target) checkPath(path string, at yamlfile.Node) {
	if at.Sound() {
		at.Check(fieldpath.Check(path))
	}
	if at.Sound() {
		at.Check(t.resourceSchema().hasAll([][]string{fieldpath.Names(path)}))
	}
}

// checkEdit records a field that the API server would drop in silence. A value that it refuses is no mistake.
func (t *Target) checkEdit(step scenarios.Step, at yamlfile.Node) {
	if t.checkPath(step.Field(), at); step.Set != nil && at.Sound() {
		t.resourceSchema().checkNames(at.Key("value"), fieldpath.Names(step.Field()))
	}
}

func (s openAPI) checkNames(at yamlfile.Node, path []string) {
	field, err := s.field(path)
	if at.Check(err); field == nil {
		return
	}
	for _, key := range at.Keys() {
		s.checkNames(at.Key(key), append(slices.Clone(path), key))
	}
	for _, item := range at.Items() {
		s.checkNames(item, path)
	}
}

func (t *Target) checkApplied(at yamlfile.Node) {
	if strings.HasSuffix(at.Key("kind").Text(), "List") {
		at.Errorf("apply takes one object; give each item of the list a step")
		return
	}
	for _, obj := range objectsOf(at, t.Manifests.ClusterWide) {
		kind := kube.KindOf(obj)
		at.Check(isServed(kind, "install", t.Manifests.ClusterWide))
		if isClusterWide(kind.GroupKind(), t.Manifests.ClusterWide) {
			at.Errorf("%s is cluster-wide, and a run has only a namespace; put the object under install", kind.Kind)
		}
		t.checkOther(scenarios.Object{Kind: kind.Kind, Name: obj.GetName()}, "set or patch", at)
	}
}

// checkOther records an object that is the resource itself, for which there are other steps.
func (t *Target) checkOther(obj scenarios.Object, steps string, at yamlfile.Node) {
	if resource := t.Manifests.Resource; obj.Kind == kube.KindOf(resource).Kind && obj.Name == resource.GetName() {
		at.Errorf("%s %s is the resource itself; use %s", obj.Kind, obj.Name, steps)
	}
}

func (t *Target) checkKind(kind string, at yamlfile.Node) {
	if kinds := kindNames(t.Manifests.ClusterWide); !slices.Contains(kinds, kind) {
		at.Check(suggest.Unknown("kind", kind, kinds))
	}
}

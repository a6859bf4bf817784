package target

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/yamlfile"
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

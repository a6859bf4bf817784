package sizefield

import (
	"encoding/json"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || utiljson.Unmarshal(data, &fields) != nil {
		t.Fatal(text, err)
	}
	return fields
}

func TestWrite(t *testing.T) {
	const pools = "{pools: [{name: a, count: 1}, {name: b.c, count: 2, disk: ssd}]}"
	for _, c := range []struct {
		sample, live, path string
		size               int
		want               string
	}{
		{"{size: 1}", "{size: 1}", "size", 3, `{"size":3}`},
		{
			pools, pools, "pools[name=b.c].count", 0, `{"pools":[{"count":1,"name":"a"},{"count":0,"disk":"ssd","name":"b.c"}]}`,
		},
		{pools, "{pools: []}", "pools[name=b.c].count", 4, `{"pools":[{"count":4,"disk":"ssd","name":"b.c"}]}`},
		{
			"{spec: {edge: {size: 1, disk: ssd}}}", "{spec: {}}", "spec.edge.size", 2,
			`{"spec":{"edge":{"disk":"ssd","size":2}}}`,
		},
		{"{b: [{id: 1}, {id: 0, x: 5}]}", "{}", "b", 3, `{"b":[{"id":1},{"id":0,"x":5},{"id":2,"x":5}]}`},
		{"{b: [{name: db-9}]}", "{b: [{name: db-9}]}", "b", 2, `{"b":[{"name":"db-9"},{"name":"db-10"}]}`},
		{"{b: [east]}", "{b: [east]}", "b", 3, `{"b":["east","east1","east2"]}`},
		{"{b: [1, 2]}", "{b: [1, 2, 3]}", "b", 1, `{"b":[1]}`},
		{"{b: [1]}", "{b: [1]}", "b", 0, `{"b":[]}`},
	} {
		live := parse(t, c.live)
		err := Write(live, parse(t, c.sample), c.path, c.size)
		if got, _ := json.Marshal(live); err != nil || string(got) != c.want || Read(live, c.path) != c.size {
			t.Errorf("%d at %s in %s: got %s, %v; want %s", c.size, c.path, c.live, got, err, c.want)
		}
	}
}

func TestEntry(t *testing.T) {
	for path, want := range map[string]string{
		"spec.pools[name=edge].spec.count": "spec.pools[name=edge]",
		"spec.roleGroups.edge.replicas":    "spec.roleGroups.edge",
		"spec.racks[1].members":            "",
		"spec.replicas":                    "",
	} {
		if got := Entry(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

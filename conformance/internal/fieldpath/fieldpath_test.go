package fieldpath

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestCheck(t *testing.T) {
	for path, valid := range map[string]bool{
		"spec.replicas": true, "spec.racks[0].members": true, "spec.node-sets[1][2]": true,
		"": false, ".spec.replicas": false, "spec..replicas": false, "spec.racks[-1]": false, "spec.racks[*].members": false,
		"/spec/replicas": false, "spec.pools[name=a.b].count": true, "spec.pools[name=].count": false,
	} {
		if err := Check(path); (err == nil) != valid {
			t.Errorf("%q: got %v, want valid = %t", path, err, valid)
		}
	}
}

func TestNames(t *testing.T) {
	if got, want := Names("spec.racks[0][1].members"), []string{"spec", "racks", "members"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSetAndGet(t *testing.T) {
	for path, want := range map[string]string{
		"spec.size":             `{"spec":{"racks":[{"members":1}],"size":7}}`,
		"spec.new.size":         `{"spec":{"new":{"size":7},"racks":[{"members":1}],"size":3}}`,
		"spec.racks[0].members": `{"spec":{"racks":[{"members":7}],"size":3}}`,
		"spec.racks[1].members": "the resource has no [1] on the way to spec.racks[1].members",
		"spec.racks.members":    "the resource has no members on the way to spec.racks.members",
		"spec.size.deeper":      "the resource has no deeper on the way to spec.size.deeper",
	} {
		fields := map[string]any{"spec": map[string]any{"size": 3, "racks": []any{map[string]any{"members": 1}}}}
		err := Set(fields, path, 7)
		got, _ := json.Marshal(fields)
		var value any = 7
		if err != nil {
			got, value = []byte(err.Error()), nil
		}
		if string(got) != want || Get(fields, path) != value {
			t.Errorf("%s: got %s and %v, want %s and %v", path, got, Get(fields, path), want, value)
		}
	}
}

func TestRemove(t *testing.T) {
	for path, want := range map[string]string{
		"size":              `{"pools":[{"id":1},{"id":2}]}`,
		"pools[id=1]":       `{"pools":[{"id":2}],"size":3}`,
		"pools[1].id":       `{"pools":[{"id":1},{}],"size":3}`,
		"pools[id=3].count": `{"pools":[{"id":1},{"id":2}],"size":3}`,
	} {
		fields := map[string]any{"size": 3, "pools": []any{map[string]any{"id": 1}, map[string]any{"id": 2}}}
		Remove(fields, path)
		if got, _ := json.Marshal(fields); string(got) != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

package api_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"
)

// fields is a JSON object of any kind.
type fields = map[string]any

// A family is what the generator knows of one resource. testdata/kinds has them.
type family struct {
	// Path is that of the collection, as in a script.
	Path string `json:"path"`
	// Weight is how often it is drawn.
	Weight int `json:"weight"`
	// With has the paths of the families that matter to this one, and share its sequences.
	With []string `json:"with"`
	// Sample is a valid object with no metadata.
	Sample fields `json:"sample"`
	// Variants and Statuses are merge patches to it, not all of them valid.
	Variants []fields `json:"variants"`
	Statuses []fields `json:"statuses"`
	// Selectors are field selectors that the sample matches.
	Selectors []string `json:"selectors"`
	// Extras are requests that only this resource has, in the form of a script. $name is an object's name.
	Extras string `json:"extras"`
	Scale  bool   `json:"scale"`
	Table  bool   `json:"table"`
}

var families = sync.OnceValue(func() (all []*family) {
	for _, file := range must(filepath.Glob("testdata/kinds/*.yaml")) {
		var some []*family
		must(0, yaml.UnmarshalStrict(must(os.ReadFile(file)), &some))
		all = append(all, some...)
	}
	return all
})

func (f *family) clusterWide() bool { return strings.HasPrefix(f.Path, "/") }

func text(value any) string { return string(must(json.Marshal(value))) }

func merged(base fields, patches ...fields) (result fields) {
	data := []byte(text(base))
	for _, patch := range patches {
		data = must(jsonpatch.MergePatch(data, []byte(text(patch))))
	}
	must(0, json.Unmarshal(data, &result))
	return result
}

// clone joins the top-level fields of some objects, and keeps nulls.
func clone(objects ...fields) fields {
	result := fields{}
	for _, obj := range objects {
		maps.Copy(result, obj)
	}
	return result
}

// A node is a value inside an object, with its JSON pointer.
type node struct {
	pointer string
	value   any
}

func nodes(pointer string, value any) (all []node) {
	if pointer != "" {
		all = append(all, node{pointer, value})
	}
	switch value := value.(type) {
	case fields:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, nodes(pointer+"/"+strings.ReplaceAll(key, "/", "~1"), value[key])...)
		}
	case []any:
		for i, item := range value {
			all = append(all, nodes(pointer+"/"+strconv.Itoa(i), item)...)
		}
	}
	return all
}

// mutation returns a JSON patch that changes one value anywhere in obj, with no regard for what it means.
func mutation(r *rand.Rand, obj fields) []fields {
	all := nodes("", obj)
	if len(all) == 0 {
		return []fields{}
	}
	n := pick(r, all...)
	operation := func(op, pointer string, value any) []fields {
		return []fields{{"op": op, "path": pointer, "value": value}}
	}
	switch chance := r.IntN(100); {
	case chance < 30:
		return []fields{{"op": "remove", "path": n.pointer}}
	case chance < 33:
		return operation("replace", n.pointer, []bool{true})
	}
	switch value := n.value.(type) {
	case string:
		return operation("replace", n.pointer, pick(r, "", "other", "Not Valid!"))
	case float64:
		return operation("replace", n.pointer, pick(r, -1, 0, 7, 70000))
	case bool:
		return operation("replace", n.pointer, !value)
	case []any:
		if len(value) > 0 && r.IntN(3) > 0 {
			return operation("add", n.pointer+"/-", value[0])
		}
		return operation("replace", n.pointer, []any{})
	}
	return pick(r, operation("add", n.pointer+"/unknown", "other"), operation("replace", n.pointer, fields{}))
}

func mutated(r *rand.Rand, obj fields) (result fields) {
	patch := must(jsonpatch.DecodePatch([]byte(text(mutation(r, obj)))))
	must(0, json.Unmarshal(must(patch.Apply([]byte(text(obj)))), &result))
	return result
}

// between returns the merge patch that turns one object into another.
func between(from, to fields) (patch fields) {
	must(0, json.Unmarshal(must(jsonpatch.CreateMergePatch([]byte(text(from)), []byte(text(to)))), &patch))
	return patch
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

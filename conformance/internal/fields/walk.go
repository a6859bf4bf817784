package fields

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/scenarios"
)

// maxDepth bounds the names in a path, since a CRD that embeds a pod template has thousands of fields below that.
const maxDepth = 8

var (
	// changesPromises matches fields that may rightly change what the target promises: how many members restart at once,
	// and what becomes of volumes. Nor does any feature promise the way back from a version or from a larger volume.
	changesPromises = regexp.MustCompile(`(?i)strategy|podManagementPolicy|retentionPolicy|maxUnavailable|minAvailable|` +
		`disruptionBudget|^pdb|surge|parallel|concurren|batch|partition|canary|^force|version$|^(tag|sha)$|storageClass|` +
		`^requiredDuringScheduling`)
	volumeSize = regexp.MustCompile(`(?i)storage|capacity|(disk|volume|pvc|persistence)\.?size`)
)

// node is a place in the schema.
type node struct {
	schema     *schema
	path, name string
	required   bool
	// anchor is the path that a step sets if the resource lacks a field above this one, and wrap puts a value below it.
	anchor string
	wrap   func(any) any
}

type walker struct {
	sample   map[string]any
	given    map[string][]json.RawMessage
	reserved []string
	found    []Field
}

// isWithin reports whether a path is another, or lies below it. It does not tell the items of a list apart.
func isWithin(path, other string) bool {
	names, prefix := fieldpath.Names(path), fieldpath.Names(other)
	return len(names) >= len(prefix) && slices.Equal(names[:len(prefix)], prefix)
}

func (w *walker) walk(n node) {
	depth := len(fieldpath.Names(n.path))
	if depth > maxDepth || w.given[n.path] != nil || changesPromises.MatchString(n.name) || isOffLimits(n.schema) ||
		slices.ContainsFunc(w.reserved, func(reserved string) bool { return isWithin(n.path, reserved) }) {
		return
	}
	current := fieldpath.Get(w.sample, n.path)
	holdsReserved := slices.ContainsFunc(w.reserved, func(reserved string) bool { return isWithin(reserved, n.path) })
	if d := draw(n.schema, n.path, current); len(d.values) > 0 && !holdsReserved {
		w.add(n, d, depth)
		return
	}
	if n.anchor == "" && current == nil {
		n.anchor, n.wrap = n.path, func(value any) any { return value }
	}
	// The children's wrap builds on this node's, if it has one.
	below := func(child node, put func(any) any) {
		if child.anchor = n.anchor; n.anchor != "" {
			child.wrap = func(value any) any { return n.wrap(put(value)) }
		}
		w.walk(child)
	}
	if item := itemsOf(n.schema); item != nil && (current == nil || fieldpath.Get(w.sample, n.path+"[0]") != nil) {
		below(node{schema: item, path: n.path + "[0]", required: true}, func(value any) any { return []any{value} })
	}
	for _, name := range slices.Sorted(maps.Keys(n.schema.Properties)) {
		if fieldpath.Check(name) != nil || len(fieldpath.Names(name)) != 1 {
			continue
		}
		child := node{schema: new(n.schema.Properties[name]), path: n.path + "." + name, name: name}
		child.required = slices.Contains(n.schema.Required, name)
		below(child, func(value any) any {
			object := least(n.schema, n.path)
			object[name] = value
			return object
		})
	}
}

func (w *walker) add(n node, d drawn, depth int) {
	f := Field{Path: n.path, Choices: d.choices, cost: depth + d.cost}
	path, current := n.path, fieldpath.Get(w.sample, n.path)
	for _, value := range d.values {
		if reflect.DeepEqual(value, current) {
			continue
		}
		if n.anchor != "" {
			path, value = n.anchor, n.wrap(value)
		}
		f.Sets = append(f.Sets, set(path, value))
	}
	if f.Undo = w.undo(path); current != nil && !n.required {
		f.Remove = scenarios.Step{Unset: path}
	}
	if len(f.Sets) > 0 {
		w.found = append(w.found, f)
	}
}

// addGiven adds a field whose values the target lists.
func (w *walker) addGiven(path string) {
	n := node{path: path, wrap: func(value any) any { return value }}
	for parent, name := fieldpath.Split(path); parent != "" && fieldpath.Get(w.sample, parent) == nil; {
		inner, key := n.wrap, name
		n.anchor, n.wrap = parent, func(value any) any {
			if key[0] == '[' {
				return []any{inner(value)}
			}
			return map[string]any{key: inner(value)}
		}
		parent, name = fieldpath.Split(parent)
	}
	d := drawn{choices: true}
	for _, value := range w.given[path] {
		d.values = append(d.values, value)
	}
	w.add(n, d, 0)
}

func (w *walker) undo(path string) scenarios.Step {
	if own := fieldpath.Get(w.sample, path); own != nil {
		return set(path, own)
	}
	return scenarios.Step{Unset: path}
}

func set(path string, value any) scenarios.Step {
	data, _ := json.Marshal(value) // it is made of what JSON has
	return scenarios.Step{Set: &scenarios.Set{Path: path, Value: data}}
}

func itemsOf(s *schema) *schema {
	if s.Items == nil {
		return nil
	}
	return s.Items.Schema
}

// least returns an object with the fields that its schema requires. An item of a list also gets a name.
func least(s *schema, path string) map[string]any {
	object := map[string]any{}
	for name, field := range s.Properties {
		named := name == "name" && path[len(path)-1] == ']'
		if field.Default == nil && (named || slices.Contains(s.Required, name)) {
			object[name] = leastValue(&field, path+"."+name)
		}
	}
	return object
}

func leastValue(s *schema, path string) any {
	switch d := draw(s, path, nil); {
	case len(d.values) > 0:
		return d.values[0]
	case itemsOf(s) != nil:
		return []any{leastValue(itemsOf(s), path+"[0]")}
	}
	return least(s, path)
}

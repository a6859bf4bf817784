package yamlfile

import (
	"reflect"
	"slices"
	"strings"
)

// decodeBeside decodes the keys that stand beside a choice, and returns the other entries.
func decodeBeside(v reflect.Value, fields []field, entries []entry) []entry {
	for _, f := range fields {
		i := slices.IndexFunc(entries, func(e entry) bool { return e.key == f.key })
		if f.beside == nil || i < 0 {
			continue
		}
		value := entries[i].value
		entries = slices.Concat(entries[:i], entries[i+1:])
		if !slices.ContainsFunc(entries, func(e entry) bool { return slices.Contains(f.beside, e.key) }) {
			value.Errorf("%s must stand beside one of these, with no dash of its own: %s", f.key, strings.Join(f.beside, ", "))
		}
		value.decode(v.FieldByIndex(f.index), f)
	}
	return entries
}

// withBeside takes the keys that stand beside a choice out of its schema, and returns a schema for each of them.
func withBeside(one *Schema, fields []field) (pairs []*Schema) {
	for _, f := range fields {
		if f.beside == nil {
			continue
		}
		pair := &Schema{
			Type: one.Type, Required: []string{f.key}, MinProperties: 2, MaxProperties: 2, Others: false,
			Properties: map[string]*Schema{},
		}
		for _, key := range append([]string{f.key}, f.beside...) {
			pair.Properties[key] = one.Properties[key]
		}
		delete(one.Properties, f.key)
		pairs = append(pairs, pair)
	}
	return pairs
}

package yamlfile

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"
)

// Schema is the part of JSON Schema that describes what Decode takes.
type Schema struct {
	Dialect     string   `json:"$schema,omitempty"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Type        []string `json:"type,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	Pattern     string   `json:"pattern,omitempty"`
	Minimum     *int     `json:"minimum,omitempty"`
	Items       *Schema  `json:"items,omitempty"`

	Required      []string           `json:"required,omitempty"`
	MinProperties int                `json:"minProperties,omitempty"`
	MaxProperties int                `json:"maxProperties,omitempty"`
	Properties    map[string]*Schema `json:"properties,omitempty"`
	// Others is false, or the schema of the keys that Properties lacks.
	Others any       `json:"additionalProperties,omitempty"`
	AnyOf  []*Schema `json:"anyOf,omitempty"`
}

// A Schemer makes schemas from Go types. Its fields add what the types do not say.
type Schemer struct {
	// Describe returns the description of a field of a struct, which a file has under that key.
	Describe func(in reflect.Type, field reflect.StructField, key string) string
	// Choices are the values of string types that have only a few.
	Choices map[reflect.Type][]string
}

// File returns the schema of a file of that kind: a header, and the fields of body.
func (s Schemer) File(kind string, body reflect.Type) *Schema {
	file := s.mapping(body)
	file.Dialect, file.Title = "http://json-schema.org/draft-07/schema#", "seatrial "+kind
	file.Required = append([]string{"apiVersion", "kind"}, file.Required...)
	file.Properties["apiVersion"] = &Schema{Enum: []string{APIVersion}}
	file.Properties["kind"] = &Schema{Enum: []string{kind}}
	file.Properties["$schema"] = &Schema{Type: []string{"string"}}
	file.Properties["name"].Pattern = validName.String()
	return file
}

func (s Schemer) value(t reflect.Type, f field) *Schema {
	switch t {
	case reflect.TypeFor[json.RawMessage]():
		if f.anyValue {
			return &Schema{Type: []string{"object", "array", "string", "number", "boolean"}}
		}
		return &Schema{Type: []string{"object"}}
	case reflect.TypeFor[time.Duration]():
		return &Schema{Type: []string{"string"}, Pattern: `^([0-9.]+(ns|us|µs|ms|s|m|h))+$`}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return s.value(t.Elem(), f)
	case reflect.Struct:
		return s.withShorthand(t)
	case reflect.Slice:
		list := &Schema{
			Type: orNull("array", !f.required), Items: s.value(t.Elem(), field{oneOf: f.oneOf, anyValue: f.anyValue}),
		}
		if f.choice != "" {
			list.Items = s.choice(t.Elem())
		}
		return list
	case reflect.Map:
		return s.table(t, f)
	case reflect.String:
		if choices := slices.Concat(f.oneOf, s.Choices[t]); len(choices) > 0 {
			return &Schema{Enum: choices}
		}
		// Decode takes any single value as text, as in "WORKERS: 2".
		return &Schema{Type: []string{"string", "number", "boolean"}}
	case reflect.Bool:
		return &Schema{Type: []string{"boolean"}}
	case reflect.Int64:
		return &Schema{Type: []string{"integer"}}
	default:
		number := &Schema{Type: []string{"integer"}, Minimum: new(0)}
		if f.words != nil {
			return &Schema{AnyOf: []*Schema{number, {Enum: f.words}}}
		}
		return number
	}
}

func orNull(name string, optional bool) []string {
	if optional {
		return []string{name, "null"}
	}
	return []string{name}
}

func (s Schemer) mapping(t reflect.Type) *Schema {
	m := &Schema{Properties: map[string]*Schema{}, Others: false}
	for _, f := range fieldsOf(t) {
		in, declared := t, t.FieldByIndex(f.index)
		if outer := f.index[:len(f.index)-1]; len(outer) > 0 {
			in = t.FieldByIndex(outer).Type
		}
		m.Properties[f.key] = s.value(declared.Type, f)
		m.Properties[f.key].Description = s.Describe(in, declared, f.key)
		if f.required {
			m.Required = append(m.Required, f.key)
		}
	}
	m.Type = orNull("object", m.Required == nil)
	return m
}

func (s Schemer) withShorthand(t reflect.Type) *Schema {
	for _, f := range fieldsOf(t) {
		if f.shorthand {
			return &Schema{AnyOf: []*Schema{s.value(t.FieldByIndex(f.index).Type, f), s.mapping(t)}}
		}
	}
	return s.mapping(t)
}

func (s Schemer) table(t reflect.Type, f field) *Schema {
	item := s.value(t.Elem(), field{anyValue: f.anyValue})
	table := &Schema{Type: orNull("object", true), Others: item}
	if f.oneOf != nil {
		table.Properties, table.Others = map[string]*Schema{}, false
		for _, key := range f.oneOf {
			table.Properties[key] = item
		}
	}
	return table
}

// choice is a mapping with one key, or that key alone where it needs no value.
func (s Schemer) choice(t reflect.Type) *Schema {
	one, alone := s.mapping(t), &Schema{}
	one.Type, one.Required, one.MinProperties, one.MaxProperties = []string{"object"}, nil, 1, 1
	for _, f := range fieldsOf(t) {
		if one.Properties[f.key].takesNull() {
			alone.Enum = append(alone.Enum, f.key)
		}
	}
	return &Schema{AnyOf: append([]*Schema{alone, one}, withBeside(one, fieldsOf(t))...)}
}

func (s *Schema) takesNull() bool {
	return slices.Contains(s.Type, "null") || slices.ContainsFunc(s.AnyOf, (*Schema).takesNull)
}

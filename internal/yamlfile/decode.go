package yamlfile

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/suggest"
)

// Decode fills in the struct that into points to. Unknown keys and values of the wrong type become problems.
func (n Node) Decode(into any) {
	n.decode(reflect.ValueOf(into).Elem(), field{key: "the file"})
}

func (n Node) decode(v reflect.Value, f field) {
	switch v.Interface().(type) {
	case json.RawMessage:
		if n.is(yaml.MappingNode, f, "a mapping") {
			v.SetBytes(n.JSON())
		}
		return
	case time.Duration:
		duration, err := time.ParseDuration(n.Text())
		if err != nil || duration <= 0 {
			n.Errorf("%s must be a positive duration with its unit, such as 30s, not %s", f.key, n.describe())
		}
		v.SetInt(int64(duration))
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		n.decode(v.Elem(), f)
	case reflect.Struct:
		n.decodeStruct(v, f)
	case reflect.Slice:
		n.decodeList(v, f)
	case reflect.Map:
		n.decodeMap(v, f)
	default:
		n.decodeScalar(v, f)
	}
}

func (n Node) decodeStruct(v reflect.Value, of field) {
	fields := fieldsOf(v.Type())
	if n.node.Kind == yaml.ScalarNode && !n.isNull() && slices.ContainsFunc(fields, func(f field) bool { return f.shorthand }) {
		for _, f := range fields {
			if f.shorthand {
				f.key = of.key
				n.decode(v.FieldByIndex(f.index), f)
			}
		}
		return
	}
	if !n.isNull() && len(fields) == 0 && (n.node.Kind != yaml.MappingNode || len(n.node.Content) > 0) {
		n.Errorf("%s takes no value", of.key)
		return
	}
	if !n.isNull() && !n.is(yaml.MappingNode, of, "a mapping") {
		return
	}
	given, mistyped := map[string]bool{}, false
	for _, e := range n.entries() {
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == e.key })
		if i < 0 {
			e.value.Check(suggest.Unknown("key", e.key, keysOf(fields)))
			mistyped = true
			continue
		}
		given[e.key] = true
		e.value.decode(v.FieldByIndex(fields[i].index), fields[i])
	}
	for _, f := range fields {
		// A mistyped key is very likely the missing one.
		if f.required && !given[f.key] && !mistyped {
			n.Errorf("%s needs %q", of.key, f.key)
		}
	}
}

func (n Node) decodeList(v reflect.Value, f field) {
	if n.isNull() || !n.is(yaml.SequenceNode, f, "a list") {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.node.Content), len(n.node.Content)))
	for i := range v.Len() {
		if f.choice != "" {
			n.Item(i).decodeChoice(v.Index(i), f.choice)
		} else {
			n.Item(i).decode(v.Index(i), field{key: "an item of " + f.key, oneOf: f.oneOf})
		}
	}
}

func (n Node) decodeChoice(v reflect.Value, noun string) {
	entries := n.entries()
	if n.node.Kind == yaml.ScalarNode && !n.isNull() {
		entries = []entry{{key: n.Text(), value: n.file.wrap(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, n.line)}}
	}
	if len(entries) == 0 {
		n.Errorf("expected a %s, not %s", noun, n.describe())
		return
	}
	if len(entries) > 1 {
		entries[1].value.Errorf("%q is in the same %s as %q; start a new one with \"- \", or indent it further", entries[1].key, noun, entries[0].key)
		return
	}
	fields := fieldsOf(v.Type())
	i := slices.IndexFunc(fields, func(f field) bool { return f.key == entries[0].key })
	if i < 0 {
		n.Check(suggest.Unknown(noun, entries[0].key, keysOf(fields)))
		return
	}
	entries[0].value.decode(v.FieldByIndex(fields[i].index), fields[i])
}

func (n Node) decodeMap(v reflect.Value, f field) {
	if n.isNull() || !n.is(yaml.MappingNode, f, "a mapping") {
		return
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range n.entries() {
		if f.oneOf != nil && !slices.Contains(f.oneOf, e.key) {
			e.value.Check(suggest.Unknown("key", e.key, f.oneOf))
		}
		item := reflect.New(v.Type().Elem()).Elem()
		e.value.decode(item, field{key: e.key})
		v.SetMapIndex(reflect.ValueOf(e.key).Convert(v.Type().Key()), item)
	}
}

func (n Node) decodeScalar(v reflect.Value, f field) {
	// Unquoted, the "!" of a negation is a YAML tag, which would be dropped in silence.
	if n.node.Style&yaml.TaggedStyle != 0 && n.node.ShortTag() != "!!str" && n.node.ShortTag() != "!!int" {
		n.Errorf("%s starts with \"!\", which YAML reads as a tag; put the value in quotes", f.key)
		return
	}
	if n.isNull() {
		n.Errorf("%s needs a value", f.key)
		return
	}
	switch v.Kind() {
	case reflect.String:
		if !n.is(yaml.ScalarNode, f, "a single value") {
			return
		}
		if f.oneOf != nil && !slices.Contains(f.oneOf, n.Text()) {
			n.Check(suggest.Unknown(f.key+" value", n.Text(), f.oneOf))
		} else if f.required && n.Text() == "" {
			n.Errorf("%s needs a value", f.key)
		}
		v.SetString(n.Text())
	case reflect.Bool:
		var value bool
		if n.node.Decode(&value) != nil {
			n.Errorf("%s must be true or false, not %s", f.key, n.describe())
		}
		v.SetBool(value)
	default:
		// Always decimal, though YAML would read 010 as 8.
		value, err := strconv.ParseUint(n.Text(), 10, 31)
		if err != nil {
			n.Errorf("%s must be a whole number from 0 up, not %s", f.key, n.describe())
			value = 0
		}
		v.SetInt(int64(value))
	}
}

func (n Node) isNull() bool { return n.node.ShortTag() == "!!null" }

func (n Node) is(kind yaml.Kind, f field, wanted string) bool {
	if n.node.Kind != kind {
		n.Errorf("%s must be %s, not %s", f.key, wanted, n.describe())
	}
	return n.node.Kind == kind
}

func (n Node) describe() string {
	switch {
	case n.node.Kind == yaml.MappingNode:
		return "a mapping"
	case n.node.Kind == yaml.SequenceNode:
		return "a list"
	case n.isNull():
		return "nothing"
	default:
		return strconv.Quote(n.Text()[:min(len(n.Text()), 60)])
	}
}

// JSON returns the node as JSON, for a value whose shape is not known.
func (n Node) JSON() []byte {
	data, err := json.Marshal(n.plain())
	if err != nil {
		n.Errorf("JSON cannot hold this: %v", err)
	}
	return data
}

func (n Node) plain() any {
	switch n.node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for _, e := range n.entries() {
			fields[e.key] = e.value.plain()
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(n.node.Content))
		for i := range items {
			items[i] = n.Item(i).plain()
		}
		return items
	}
	if tag := n.node.ShortTag(); tag == "!!str" || tag == "!!timestamp" {
		return n.Text()
	}
	var value any
	n.Check(n.node.Decode(&value))
	return value
}

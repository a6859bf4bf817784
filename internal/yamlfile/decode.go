package yamlfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/suggest"
)

// MaxDuration is far above real use; it turns a slip of the finger into an error and not a hang.
const MaxDuration = 24 * time.Hour

// Decode fills in the struct that into points to. Unknown keys and values of the wrong type become problems.
func (n Node) Decode(into any) {
	n.decode(reflect.ValueOf(into).Elem(), field{key: "the file"})
}

func (n Node) decode(v reflect.Value, f field) {
	if n.isTagged(f) {
		return
	}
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
		} else if duration > MaxDuration {
			n.Errorf("%s is longer than the limit of 24h", f.key)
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
	if !n.isNull() && !n.is(yaml.MappingNode, of, mappingOf(fields)) {
		return
	}
	given, mistyped := map[string]bool{}, false
	for _, e := range n.entries() {
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == e.key })
		if i < 0 {
			e.value.Check(unknownKey("key", e.key, fields))
			mistyped = true
			continue
		}
		given[e.key] = true
		e.value.decode(v.FieldByIndex(fields[i].index), fields[i])
	}
	for _, f := range fields {
		// A mistyped key is very likely the missing one.
		if f.required && !given[f.key] && !mistyped {
			n.Errorf("%s needs %q%s", of.key, f.key, f.choices())
		}
	}
}

// mappingOf names the keys, if they are few.
func mappingOf(fields []field) string {
	if len(fields) > 6 {
		return "a mapping"
	}
	return "a mapping such as {" + strings.Join(keysOf(fields), ": ..., ") + ": ...}"
}

// unknownKey knows "scale 3" and "member:2", which YAML reads as one word.
func unknownKey(noun, key string, fields []field) error {
	if i := strings.IndexAny(key, ": ="); i > 0 && slices.Contains(keysOf(fields), key[:i]) {
		return fmt.Errorf("%s must be followed by a colon and a space, as in \"%[1]s: ...\"", key[:i])
	}
	return suggest.Unknown(noun, key, keysOf(fields))
}

func (n Node) decodeList(v reflect.Value, f field) {
	if n.isNull() && f.required {
		n.Errorf("%s needs a value", f.key)
	}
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
		// The value is not in the file, so the word answers for its problems.
		defer func() { n.file.faulty[n.node] = n.file.faulty[n.node] || !entries[0].value.Sound() }()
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
		n.Check(unknownKey(noun, entries[0].key, fields))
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
	if n.isNull() {
		n.Errorf("%s needs a value%s", f.key, f.choices())
		return
	}
	switch v.Kind() {
	case reflect.String:
		if !n.is(yaml.ScalarNode, f, "a single value") {
			return
		}
		if f.oneOf != nil && !slices.Contains(f.oneOf, n.Text()) {
			n.Errorf("%s: %v", f.key, suggest.Unknown("value", n.Text(), f.oneOf))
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

// isTagged records a problem for a tag that is not YAML's own. Unquoted, the "!" of a negation is one, and would be dropped in silence.
func (n Node) isTagged(f field) bool {
	standard := []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp", "!!map", "!!seq"}
	tagged := n.node.Style&yaml.TaggedStyle != 0 && !slices.Contains(standard, n.node.ShortTag())
	if tagged {
		n.Errorf(`%s starts with "!", which YAML reads as a tag; put the value in quotes`, f.key)
	}
	return tagged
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
		return fmt.Sprintf("%.60q", n.Text())
	}
}

package yamlfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/internal/suggest"
)

// Decode fills in the struct that into points to. Unknown keys and values of the wrong type become problems.
func (n Node) Decode(into any) {
	n.decode(reflect.ValueOf(into).Elem(), field{key: "the file"})
}

func (n Node) decode(v reflect.Value, f field) {
	if n.isMistyped(f.key) {
		return
	}
	switch v.Interface().(type) {
	case json.RawMessage:
		if f.anyValue && n.isNull() {
			n.Errorf("%s needs a value", f.key)
		} else if f.anyValue || n.is(yaml.MappingNode, f, "a mapping") {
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
	isShort := func(f field) bool { return f.shorthand && (!n.isNull() || f.required && f.oneOf == nil) }
	if n.node.Kind == yaml.ScalarNode && slices.ContainsFunc(fields, isShort) {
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
	given := map[string]bool{}
	for _, e := range n.entries() {
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == e.key })
		if i < 0 {
			e.value.Check(unknownKey("key", e.key, fields))
			given[meant(e.key, fields)] = true
			continue
		}
		given[e.key] = true
		e.value.decode(v.FieldByIndex(fields[i].index), fields[i])
	}
	for _, f := range fields {
		// A key that could not be read may be the missing one.
		if f.required && !given[f.key] && n.KeysAreSound() {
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

// KeysAreSound reports whether each key of a mapping could be read. One that could not may be meant as a missing one.
func (n Node) KeysAreSound() bool {
	for pair := range slices.Chunk(n.node.Content, 2) {
		if _, read := n.mapping().values[pair[0].Value]; !read && n.file.faulty[pair[0]] {
			return false
		}
	}
	return true
}

// runOn knows "scale 3" and "member:2", which YAML reads as one word, and returns the key.
func runOn(word string, fields []field) string {
	if i := strings.IndexAny(word, ": =\u00a0"); i > 0 && slices.Contains(keysOf(fields), word[:i]) {
		return word[:i]
	}
	return ""
}

// meant is the key that an unknown one most likely stands for; empty if there is none.
func meant(word string, fields []field) string {
	return cmp.Or(runOn(word, fields), suggest.Nearest(word, keysOf(fields)))
}

func unknownKey(noun, word string, fields []field) error {
	switch key := runOn(word, fields); {
	case key == "":
		return suggest.Unknown(noun, word, keysOf(fields))
	case strings.Contains(word, "\u00a0"):
		return errors.New(noBreakSpace)
	case strings.HasPrefix(word, key+" - "):
		return fmt.Errorf("the line after %s is indented further, so YAML joins the two", key)
	default:
		return fmt.Errorf("%s must be followed by a colon and a space, as in \"%[1]s: ...\"", key)
	}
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
			n.Item(i).decode(v.Index(i), field{key: "an item of " + f.key, oneOf: f.oneOf, anyValue: f.anyValue})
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
	fields := fieldsOf(v.Type())
	entries = decodeBeside(v, fields, entries)
	if len(entries) == 0 && !n.Sound() {
		return
	}
	if len(entries) == 0 {
		n.Errorf("expected a %s, not %s", noun, n.describe())
		return
	}
	if len(entries) > 1 {
		entries[1].value.Errorf("%.60q is in the same %s as %.60q; start a new one with \"- \", or indent it further",
			entries[1].key, noun, entries[0].key)
		return
	}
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
		e.value.decode(item, field{key: e.key, anyValue: f.anyValue})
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
		word := strings.ToLower(n.Text())
		value, old := oldBooleans[word]
		if !old && word != "true" && word != "false" {
			n.Errorf("%s must be true or false, not %s", f.key, n.describe())
		}
		v.SetBool(value || word == "true")
	default:
		v.SetInt(n.number(f, v.Kind() == reflect.Int64))
	}
}

// number is always decimal, though YAML would read 010 as 8. A wide one, such as a seed, may have any sign.
func (n Node) number(f field, wide bool) int64 {
	value, err := strconv.ParseInt(n.Text(), 10, 64)
	switch {
	case slices.Contains(f.words, n.Text()):
		return Word - int64(slices.Index(f.words, n.Text()))
	case f.words != nil && (err != nil || value < 0):
		n.Errorf("%s must be a whole number from 0 up, or %s, not %s", f.key, strings.Join(f.words, " or "),
			n.describe())
	case wide && err != nil:
		n.Errorf("%s must be a whole number of up to 18 digits, not %s", f.key, n.describe())
	case !wide && value > math.MaxInt32:
		n.Errorf("%s is larger than the limit of %d", f.key, math.MaxInt32)
	case !wide && (err != nil || value < 0):
		n.Errorf("%s must be a whole number from 0 up, not %s", f.key, n.describe())
	default:
		return value
	}
	return 0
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

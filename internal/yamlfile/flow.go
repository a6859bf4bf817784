package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Choice writes an item of a choice list on one line, in the shortest form that Decode reads back.
func Choice(item any) string {
	v := reflect.ValueOf(item)
	var pairs []string
	for _, f := range fieldsOf(v.Type()) {
		if value := v.FieldByIndex(f.index); !value.IsZero() && (pairs == nil || f.beside != nil) {
			pairs = append(pairs, f.key+": "+flow(value))
		}
	}
	if len(pairs) > 1 {
		return "{" + strings.Join(pairs, ", ") + "}"
	}
	text, key := strings.Join(pairs, ""), chosen(v)
	if text == key.key+": {}" && v.FieldByIndex(key.index).Kind() != reflect.Slice {
		return key.key
	}
	return text
}

// ChoiceKey returns the key of an item of a choice list.
func ChoiceKey(item any) string { return chosen(reflect.ValueOf(item)).key }

func chosen(v reflect.Value) field {
	for _, f := range fieldsOf(v.Type()) {
		if f.beside == nil && !v.FieldByIndex(f.index).IsZero() {
			return f
		}
	}
	return field{}
}

// Values writes each field of a struct that is set on one line, by its key.
func Values(item any) map[string]string {
	v, values := reflect.ValueOf(item), map[string]string{}
	for _, f := range fieldsOf(v.Type()) {
		if value := v.FieldByIndex(f.index); !value.IsZero() {
			values[f.key] = flow(value)
		}
	}
	return values
}

var plainText = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_./]*$`)

func flow(v reflect.Value) string {
	v = reflect.Indirect(v)
	switch value := v.Interface().(type) {
	case json.RawMessage:
		return flowJSON(value)
	case time.Duration:
		return value.String()
	}
	switch v.Kind() {
	case reflect.Struct:
		return flowStruct(v)
	case reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = flow(v.Index(i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case reflect.Map:
		var pairs []string
		for key, value := range v.Seq2() {
			pairs = append(pairs, flow(key)+": "+flow(value))
		}
		slices.Sort(pairs)
		return "{" + strings.Join(pairs, ", ") + "}"
	case reflect.String:
		if plainText.MatchString(v.String()) && !strings.EqualFold(v.String(), "null") {
			return v.String()
		}
		return strconv.Quote(v.String())
	default:
		return fmt.Sprint(v.Interface())
	}
}

// flowJSON puts JSON on one line, and escapes the characters that JSON allows and YAML does not.
func flowJSON(data []byte) string {
	var compact bytes.Buffer
	if json.Compact(&compact, data) != nil {
		return strconv.Quote(string(data))
	}
	var text strings.Builder
	for _, r := range compact.String() {
		if strconv.IsPrint(r) {
			text.WriteRune(r)
		} else {
			text.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return text.String()
}

func flowStruct(v reflect.Value) string {
	var pairs []string
	shorthand := ""
	for _, f := range fieldsOf(v.Type()) {
		if value := v.FieldByIndex(f.index); !value.IsZero() || f.required {
			text := flow(value)
			if f.words != nil && reflect.Indirect(value).Int() <= Word {
				text = f.words[Word-reflect.Indirect(value).Int()]
			}
			pairs = append(pairs, f.key+": "+text)
			if f.shorthand {
				shorthand = text
			}
		}
	}
	if len(pairs) == 1 && shorthand != "" {
		return shorthand
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

package expr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// hole is an expression in one of a template's strings. It takes the last two of a run of braces, so it may end in a
// map.
var hole = regexp.MustCompile(`(?s)\{\{(.*?\}*)\}\}`)

// CheckTemplate reports what is wrong with the expressions in the strings of a JSON value.
func (s *Scope) CheckTemplate(template []byte) error { return CheckHoles(template, s.Check) }

// CheckHoles is CheckTemplate with a check of the caller's own.
func CheckHoles(template []byte, check func(source string) error) error {
	_, err := fill(template, func(source string) (any, error) { return "", check(source) })
	return err
}

// Fill replaces each {{ expression }} in the strings of a JSON value.
// A string that is just one takes the type of its value.
func (s *Scope) Fill(template []byte, vars Vars) ([]byte, error) {
	return fill(template, func(source string) (any, error) { return s.JSON(source, vars) })
}

func fill(template []byte, value func(source string) (any, error)) ([]byte, error) {
	if !strings.Contains(string(template), "{{") {
		return template, nil
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(template))
	decoder.UseNumber() // or a large one would lose its last digits
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	f := filler{value: value}
	data, err := json.Marshal(f.walk(tree))
	return data, errors.Join(f.err, err)
}

type filler struct {
	value func(source string) (any, error)
	err   error
}

func (f *filler) walk(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			tree[key] = f.walk(tree[key])
		}
	case []any:
		for i, item := range tree {
			tree[i] = f.walk(item)
		}
	case string:
		return f.text(tree)
	}
	return tree
}

func (f *filler) text(text string) any {
	if strings.Contains(hole.ReplaceAllString(text, ""), "{{") {
		f.err = errors.Join(f.err, errors.New(`a "{{" has no "}}" after it`))
	}
	valueOf := func(match string) any {
		value, err := f.value(strings.TrimSpace(match[2 : len(match)-2]))
		f.err = errors.Join(f.err, err)
		return value
	}
	if text != "" && hole.FindString(text) == text {
		return valueOf(text)
	}
	return hole.ReplaceAllStringFunc(text, func(match string) string {
		value := valueOf(match)
		if number, ok := value.(float64); ok && number == float64(int64(number)) {
			value = int64(number) // not 1e+06
		}
		return fmt.Sprint(value)
	})
}

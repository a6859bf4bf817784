// Package fieldpath reads and writes one field of a custom resource, by a path such as spec.racks[0].members
// or spec.pools[name=edge].count.
package fieldpath

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	name = `[-\w]+`
	item = `\[(?:\d{1,4}|[-\w]+=[^\[\]=]+)\]`
)

var (
	valid = regexp.MustCompile(`^` + name + `(` + item + `)*(\.` + name + `(` + item + `)*)*$`)
	parts = regexp.MustCompile(item + `|` + name)
)

// Check reports why path is not one.
func Check(path string) error {
	if !valid.MatchString(path) {
		return fmt.Errorf("%q is not a path such as spec.replicas, spec.racks[0].members or spec.pools[name=edge].count",
			path)
	}
	return nil
}

// Names returns the path's field names, without its list items.
func Names(path string) []string { return slices.DeleteFunc(split(path), isItem) }

// Get returns the field, or nil if it does not exist.
func Get(fields map[string]any, path string) any { return follow(fields, split(path)) }

// Set writes the field, and makes any mapping that is missing on the way. It makes no list items.
func Set(fields map[string]any, path string, value any) error {
	var at any = fields
	parts := split(path)
	for i, part := range parts {
		next := value
		if i < len(parts)-1 {
			if next = child(at, part); next == nil {
				next = map[string]any{}
			}
		}
		mapping, isMapping := at.(map[string]any)
		list, _ := at.([]any)
		switch n := indexIn(list, part); {
		case n >= 0:
			list[n] = next
		case !isItem(part) && isMapping:
			mapping[part] = next
		default:
			return fmt.Errorf("the resource has no %s on the way to %s", part, path)
		}
		at = next
	}
	return nil
}

// Remove takes the field or the list item out, if it exists.
func Remove(fields map[string]any, path string) {
	parent, last := Split(path)
	switch at := Get(fields, parent).(type) {
	case map[string]any:
		delete(at, last)
	case []any:
		if n := indexIn(at, last); n >= 0 {
			_ = Set(fields, parent, slices.Delete(at, n, n+1)) // the list has just been read there
		}
	}
}

// Split returns the path of the mapping or the list that holds the field, and the rest.
func Split(path string) (parent, last string) {
	parts := split(path)
	if len(parts) == 0 {
		return "", ""
	}
	last = parts[len(parts)-1]
	return strings.TrimSuffix(strings.TrimSuffix(path, last), "."), last
}

func split(path string) []string { return parts.FindAllString(path, -1) }

func isItem(part string) bool { return strings.HasPrefix(part, "[") }

// indexIn returns the index of the item that a part picks, or -1.
func indexIn(list []any, part string) int {
	if !isItem(part) {
		return -1
	}
	key, value, byKey := strings.Cut(strings.Trim(part, "[]"), "=")
	if byKey {
		return slices.IndexFunc(list, func(item any) bool { return fmt.Sprint(child(item, key)) == value })
	}
	if n, _ := strconv.Atoi(key); n < len(list) {
		return n
	}
	return -1
}

func follow(at any, parts []string) any {
	for _, part := range parts {
		at = child(at, part)
	}
	return at
}

func child(parent any, part string) any {
	list, _ := parent.([]any)
	if n := indexIn(list, part); n >= 0 {
		return list[n]
	}
	mapping, _ := parent.(map[string]any)
	return mapping[part]
}

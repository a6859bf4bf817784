// Package fieldpath reads and writes one field of a custom resource, by a path such as spec.racks[0].members.
package fieldpath

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var valid = regexp.MustCompile(`^[-\w]+(\[\d{1,4}\])*(\.[-\w]+(\[\d{1,4}\])*)*$`)

// Check reports why path is not one.
func Check(path string) error {
	if !valid.MatchString(path) {
		return fmt.Errorf("%q is not a path such as spec.replicas or spec.racks[0].members", path)
	}
	return nil
}

// Names returns the path's field names, without its indexes.
func Names(path string) []string {
	names := strings.Split(path, ".")
	for i := range names {
		names[i], _, _ = strings.Cut(names[i], "[")
	}
	return names
}

// Get returns the field, or nil if it does not exist.
func Get(fields map[string]any, path string) any {
	var at any = fields
	for _, part := range split(path) {
		at = child(at, part)
	}
	return at
}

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
		switch n, isIndex := index(part); {
		case isIndex && n < len(list):
			list[n] = next
		case !isIndex && isMapping:
			mapping[part] = next
		default:
			return fmt.Errorf("the resource has no %s on the way to %s", part, path)
		}
		at = next
	}
	return nil
}

func split(path string) []string { return strings.Split(strings.ReplaceAll(path, "[", ".["), ".") }

func index(part string) (int, bool) {
	n, err := strconv.Atoi(strings.Trim(part, "[]"))
	return n, err == nil && part[0] == '['
}

func child(parent any, part string) any {
	if n, isIndex := index(part); isIndex {
		if list, _ := parent.([]any); n < len(list) {
			return list[n]
		}
		return nil
	}
	mapping, _ := parent.(map[string]any)
	return mapping[part]
}

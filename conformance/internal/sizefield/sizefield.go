// Package sizefield reads and writes the size of a group: a number, or the length of a list.
package sizefield

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
)

// Read returns the size at a path; 0 if the field is missing.
func Read(fields map[string]any, path string) int {
	switch value := fieldpath.Get(fields, path).(type) {
	case int64:
		return max(0, int(value))
	case []any:
		return len(value)
	}
	return 0
}

// Write sets the size at a path. A list loses its last items, or gains copies of its last one.
// sample is the object as the target has it, and supplies what has been removed since.
func Write(fields, sample map[string]any, path string, size int) error {
	if err := Restore(fields, sample, path); err != nil {
		return err
	}
	given, isList := fieldpath.Get(sample, path).([]any)
	if !isList {
		return fieldpath.Set(fields, path, int64(size))
	}
	if len(given) == 0 {
		return fmt.Errorf("the list %s is empty, so there is no item to copy for a new member", path)
	}
	list, _ := fieldpath.Get(fields, path).([]any)
	list = append([]any{}, list[:min(size, len(list))]...)
	for n := len(list); n < size; n++ {
		if n < len(given) {
			list = append(list, runtime.DeepCopyJSONValue(given[n]))
		} else {
			list = append(list, successor(list))
		}
	}
	return fieldpath.Set(fields, path, list)
}

// successor copies the last item of a list, with an id or a name that no item has.
func successor(list []any) any {
	item := runtime.DeepCopyJSONValue(list[len(list)-1])
	mapping, isMapping := item.(map[string]any)
	if !isMapping {
		return unused(item, func(value any) bool { return slices.Contains(list, value) })
	}
	for key, value := range mapping {
		if key == "name" || key == "id" || strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "ID") {
			mapping[key] = unused(value, func(value any) bool {
				return slices.ContainsFunc(list, func(other any) bool {
					fields, _ := other.(map[string]any)
					return fields[key] == value
				})
			})
		}
	}
	return mapping
}

var numbered = regexp.MustCompile(`^(?s)(.*?)(\d{0,9})$`)

// unused counts a number, or the number at the end of a text, up until it is free.
func unused(value any, taken func(any) bool) any {
	for {
		switch v := value.(type) {
		case int64:
			value = v + 1
		case string:
			parts := numbered.FindStringSubmatch(v)
			n, _ := strconv.Atoi(parts[2]) // a text with no number counts from 0
			value = parts[1] + strconv.Itoa(n+1)
		default:
			return value
		}
		if !taken(value) {
			return value
		}
	}
}

// Entry returns the path of all that describes the group whose size is at a path: the list item that a key picks,
// or else the mapping around the size. It is empty if the group cannot be taken out by itself.
func Entry(path string) string {
	if end := strings.LastIndex(path, "]"); end >= 0 {
		if _, item := fieldpath.Split(path[:end+1]); !strings.Contains(item, "=") {
			return ""
		}
		return path[:end+1]
	}
	if parent, _ := fieldpath.Split(path); strings.Contains(parent, ".") {
		return parent
	}
	return ""
}

// Restore puts a group's entry back as the sample has it, if it is missing.
func Restore(fields, sample map[string]any, path string) error {
	entry := Entry(path)
	if entry == "" || fieldpath.Get(fields, entry) != nil || fieldpath.Get(sample, entry) == nil {
		return nil
	}
	value := runtime.DeepCopyJSONValue(fieldpath.Get(sample, entry))
	if !strings.HasSuffix(entry, "]") {
		return fieldpath.Set(fields, entry, value)
	}
	parent, _ := fieldpath.Split(entry)
	list, _ := fieldpath.Get(fields, parent).([]any)
	return fieldpath.Set(fields, parent, append(list, value))
}

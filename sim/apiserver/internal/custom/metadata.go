package custom

import "time"

// plainMetadata reports whether reading metadata into an ObjectMeta and writing it back would change
// nothing. That round trip is most of the cost of pruning, and nearly always has no effect.
func plainMetadata(value any) bool {
	return allFields(value, func(name string, value any) bool {
		switch name {
		case "name", "generateName", "namespace", "uid", "resourceVersion":
			return isString(value) && value != ""
		case "generation":
			n, _ := value.(int64)
			return n != 0
		case "creationTimestamp", "deletionTimestamp":
			text, _ := value.(string)
			at, err := time.Parse(time.RFC3339, text)
			return err == nil && !at.IsZero() && at.UTC().Format(time.RFC3339) == text
		case "labels", "annotations":
			return allFields(value, func(_ string, value any) bool { return isString(value) })
		case "finalizers":
			return allItems(value, isString)
		case "ownerReferences":
			return allItems(value, plainOwner)
		}
		return false
	})
}

func plainOwner(value any) bool {
	required := 0
	return allFields(value, func(name string, value any) bool {
		switch name {
		case "apiVersion", "kind", "name", "uid":
			required++
			return isString(value)
		case "controller", "blockOwnerDeletion":
			_, ok := value.(bool)
			return ok
		}
		return false
	}) && required == 4
}

// allFields reports whether value is an object with fields that all pass.
func allFields(value any, pass func(name string, value any) bool) bool {
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		if !pass(name, field) {
			return false
		}
	}
	return len(fields) > 0
}

// allItems reports whether value is a list with items that all pass.
func allItems(value any, pass func(any) bool) bool {
	items, _ := value.([]any)
	for _, item := range items {
		if !pass(item) {
			return false
		}
	}
	return len(items) > 0
}

func isString(value any) bool {
	_, ok := value.(string)
	return ok
}

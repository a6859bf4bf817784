// Package merge applies JSON merge patches to decoded objects. That is much
// faster than encoding the object, patching the text and decoding it.
package merge

import (
	"encoding/json"
	"reflect"
	"strings"

	kjson "sigs.k8s.io/json"
)

var unmarshaler = reflect.TypeFor[json.Unmarshaler]()

// Fields patches an unstructured object, which then shares memory with changes.
func Fields(target, changes map[string]any) {
	for name, change := range changes {
		switch change := change.(type) {
		case nil:
			delete(target, name)
		case map[string]any:
			inner, ok := target[name].(map[string]any)
			if !ok {
				inner = map[string]any{}
				target[name] = inner
			}
			Fields(inner, change)
		default:
			dropNulls(change)
			target[name] = change
		}
	}
}

// dropNulls follows Kubernetes, which unlike RFC 7386 drops null fields inside lists too.
func dropNulls(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	case map[string]any:
		for name, item := range value {
			if dropNulls(item); item == nil {
				delete(value, name)
			}
		}
	}
}

// Struct patches what target points to. It reports false, and may leave target
// half changed, for anything out of the ordinary, such as an unknown field or a wrong type.
func Struct(target any, patch []byte) bool {
	return isObject(patch) && into(reflect.ValueOf(target).Elem(), patch)
}

func into(target reflect.Value, patch []byte) bool {
	switch {
	case isNull(patch):
		target.SetZero()
		return true
	case !isObject(patch):
		target.SetZero()
		return decode(patch, target.Addr().Interface())
	case target.Kind() == reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return into(target.Elem(), patch)
	}
	var changes map[string]json.RawMessage
	if target.Addr().Type().Implements(unmarshaler) || !decode(patch, &changes) {
		return false
	}
	switch target.Kind() {
	case reflect.Map:
		return intoMap(target, changes)
	case reflect.Struct:
		for name, change := range changes {
			if field := fieldNamed(target, name); !field.IsValid() || !into(field, change) {
				return false
			}
		}
		return true
	default:
		return false
	}
}

func intoMap(target reflect.Value, changes map[string]json.RawMessage) bool {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for name, change := range changes {
		var value reflect.Value // the zero Value deletes the entry
		if !isNull(change) {
			if value = reflect.New(target.Type().Elem()).Elem(); isObject(change) || !into(value, change) {
				return false
			}
		}
		target.SetMapIndex(reflect.ValueOf(name).Convert(target.Type().Key()), value)
	}
	return true
}

// fieldNamed does not look into inlined structs.
func fieldNamed(target reflect.Value, name string) reflect.Value {
	for i := range target.NumField() {
		if tagged, _, _ := strings.Cut(target.Type().Field(i).Tag.Get("json"), ","); tagged == name &&
			name != "" && name != "-" {
			return target.Field(i)
		}
	}
	return reflect.Value{}
}

func decode(data []byte, into any) bool {
	complaints, err := kjson.UnmarshalStrict(data, into)
	return err == nil && len(complaints) == 0
}

func isObject(data []byte) bool { return len(data) > 0 && data[0] == '{' }

func isNull(data []byte) bool { return string(data) == "null" }

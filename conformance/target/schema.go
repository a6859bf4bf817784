package target

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/sim/trace"
)

// openAPI is a level of a CRD's schema; nil allows anything. The API server drops a field
// that the schema lacks in silence, so a mistyped one would look like the operator's fault.
type openAPI map[string]any

func schemaOf(kind schema.GroupVersionKind, installed []trace.Object) openAPI {
	return nested(versionOf(definitionOf(kind.GroupKind(), installed), kind.Version), "schema", "openAPIV3Schema")
}

// field follows a path, through lists too.
func (s openAPI) field(path []string) (openAPI, error) {
	for i, name := range path {
		for nested(s, "items") != nil {
			s = nested(s, "items")
		}
		known := nested(s, "properties")
		ofEveryObject := (i == 0 || s["x-kubernetes-embedded-resource"] == true) &&
			slices.Contains([]string{"apiVersion", "kind", "metadata"}, name)
		if ofEveryObject && name == "metadata" && i+1 < len(path) {
			return nil, checkMetadata(path[i+1])
		}
		// The keys of a map are free, and its values have a schema.
		if values := nested(s, "additionalProperties"); values != nil && known == nil {
			s = values
			continue
		}
		if ofEveryObject || known == nil || known[name] == nil && s["x-kubernetes-preserve-unknown-fields"] == true {
			return nil, nil
		}
		if s = nested(known, name); s == nil {
			return nil, fmt.Errorf("the CRD has no %s: %w", strings.Join(path[:i+1], "."),
				suggest.Unknown("field", name, slices.Sorted(maps.Keys(known))))
		}
	}
	return s, nil
}

// checkMetadata knows the fields of ObjectMeta, which a CRD does not list.
func checkMetadata(name string) error {
	fields := metav1.ObjectMeta{}.SwaggerDoc()
	if _, known := fields[name]; known {
		return nil
	}
	unknown := suggest.Unknown("field", name, slices.Sorted(maps.Keys(fields)))
	return fmt.Errorf("there is no metadata.%.60s: %w", name, unknown)
}

func (s openAPI) hasAll(paths [][]string) error {
	var errs []error
	for _, path := range paths {
		_, err := s.field(path)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// canSet reports why a value of that type cannot be written to the sample at path.
func (s openAPI) canSet(sample map[string]any, path, wanted string) error {
	field, err := s.field(fieldpath.Names(path))
	if err != nil {
		return err
	}
	if is, typed := field["type"].(string); typed && is != wanted && is != "number" && !strings.HasSuffix(path, "]") {
		return fmt.Errorf("%s has the type %s in the CRD, and must have the type %s", path, is, wanted)
	}
	return fieldpath.Set(sample, path, "")
}

func (s openAPI) checkPatch(patch json.RawMessage, at yamlfile.Node) {
	if patch != nil && at.Sound() {
		s.checkFields(at)
	}
}

// checkFields records each field, of an object or a patch, that the schema lacks or gives another type.
func (s openAPI) checkFields(at yamlfile.Node, path ...string) {
	field, err := s.field(path)
	if at.Check(err); field == nil {
		if slices.Equal(path, []string{"metadata"}) {
			for _, key := range at.Keys() {
				at.Key(key).Check(checkMetadata(key))
			}
		}
		return
	}
	keys, items := at.Keys(), at.Items()
	for _, key := range keys {
		s.checkFields(at.Key(key), append(slices.Clone(path), key)...)
	}
	for _, item := range items {
		s.checkFields(item, path...)
	}
	for nested(field, "items") != nil {
		field = nested(field, "items")
	}
	// An expression in braces may give any type.
	wanted, typed := field["type"].(string)
	if !typed || len(keys)+len(items) > 0 || strings.Contains(at.Text(), "{{") {
		return
	}
	switch is := scalarType(at.JSON()); {
	case is == "" || is == wanted || is == "number" && wanted == "integer":
	case wanted == "string":
		at.Errorf("%s has the type string in the CRD; put the value in quotes", strings.Join(path, "."))
	default:
		at.Errorf("%s has the type %s in the CRD, and this is a %s", strings.Join(path, "."), wanted, is)
	}
}

// scalarType is empty for null, a list and a mapping.
func scalarType(value []byte) string {
	switch value[0] {
	case 'n', '[', '{':
		return ""
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	default:
		return "number"
	}
}

func versionOf(crd map[string]any, name string) map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(crd, "spec", "versions")
	versions, _ := field.([]any)
	for _, item := range versions {
		if version, ok := item.(map[string]any); ok && version["name"] == name {
			return version
		}
	}
	return nil
}

func nested(fields map[string]any, path ...string) map[string]any {
	field, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	found, _ := field.(map[string]any)
	return found
}

package openapi

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// models gathers the named schemas of one document.
type models struct {
	v2     bool
	byName map[string]*spec.Schema
}

// add returns a reference to the kind's schema.
func (m models) add(k *kind.Kind) *spec.Schema {
	var name string
	if k.Type != nil {
		name = m.named(k.Type)
	} else {
		parts := strings.Split(k.GVK.Group, ".")
		slices.Reverse(parts)
		name = strings.Join(append(parts, k.GVK.Version, k.GVK.Kind), ".")
		model := k.Schema(m.v2)
		// In version 2 a schema that lists fields forbids all others.
		if !m.v2 || len(model.Properties) > 0 {
			m.addFields(model, reflect.TypeFor[metav1.PartialObjectMetadata]())
		}
		m.byName[name] = model
	}
	m.byName[name].AddExtension(kindExtension, []any{kindValue(k.GVK)})
	return m.reference(name)
}

func (m models) reference(name string) *spec.Schema {
	if m.v2 {
		return spec.RefSchema("#/definitions/" + name)
	}
	return spec.RefSchema("#/components/schemas/" + name)
}

func (m models) of(t reflect.Type) *spec.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return m.of(t.Elem())
	case reflect.Struct:
		return m.reference(m.named(t))
	case reflect.Map:
		return spec.MapProperty(m.of(t.Elem()))
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return spec.StrFmtProperty("byte")
		}
		return spec.ArrayProperty(m.of(t.Elem()))
	case reflect.Bool:
		return spec.BooleanProperty()
	case reflect.Int32:
		return spec.Int32Property()
	case reflect.Int64:
		return spec.Int64Property()
	case reflect.Float64:
		return spec.Float64Property()
	default:
		return spec.StringProperty()
	}
}

// named adds the schema of a struct, and returns its name.
func (m models) named(t reflect.Type) string {
	value := reflect.New(t).Interface()
	name := util.GetCanonicalTypeName(value)
	if m.byName[name] != nil {
		return name
	}
	model := &spec.Schema{}
	m.byName[name] = model // before its fields, which may lead back to it
	model.Description = descriptions(t)[""]
	switch value := value.(type) {
	case interface {
		OpenAPISchemaType() []string
		OpenAPISchemaFormat() string
	}:
		model.Type, model.Format = value.OpenAPISchemaType(), value.OpenAPISchemaFormat()
		if either, ok := value.(interface{ OpenAPIV3OneOfTypes() []string }); ok && !m.v2 {
			model.Type = nil
			for _, one := range either.OpenAPIV3OneOfTypes() {
				model.OneOf = append(model.OneOf, *new(spec.Schema).Typed(one, ""))
			}
		}
	case json.Marshaler:
		model.Typed("object", "")
	default:
		m.addFields(model.Typed("object", ""), t)
	}
	return name
}

func (m models) addFields(model *spec.Schema, t reflect.Type) {
	described := descriptions(t)
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			m.addFields(model, field.Type)
		}
		if name == "" || name == "-" {
			continue
		}
		property := m.of(field.Type)
		if !m.v2 && property.Ref.String() != "" {
			// Version 3 ignores what stands beside a reference.
			property = &spec.Schema{SchemaProps: spec.SchemaProps{AllOf: []spec.Schema{*property}}}
		}
		property.Description = described[name]
		for tag, extension := range map[string]string{"patchStrategy": "x-kubernetes-patch-strategy",
			"patchMergeKey": "x-kubernetes-patch-merge-key"} {
			if value := field.Tag.Get(tag); value != "" {
				property.AddExtension(extension, value)
			}
		}
		model.SetProperty(name, *property)
	}
}

func descriptions(t reflect.Type) map[string]string {
	if documented, ok := reflect.New(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		return documented.SwaggerDoc()
	}
	return nil
}

package target

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/sim/trace"
)

// objectsOf also takes what "kubectl get -o yaml" prints: a List, and objects that have been stored.
func objectsOf(document yamlfile.Node, installed []trace.Object) []trace.Object {
	kind, items := document.Key("kind").Text(), document.Key("items")
	for _, key := range document.Keys() {
		for _, right := range []string{"apiVersion", "kind", "metadata", "spec"} {
			if key != right && strings.EqualFold(key, right) {
				document.Key(key).Check(suggest.Unknown("key", key, []string{right}))
			}
		}
	}
	if strings.HasSuffix(kind, "List") && items != document {
		var objects []trace.Object
		for _, item := range items.Items() {
			objects = append(objects, objectsOf(item, installed)...)
		}
		return objects
	}
	data := document.JSON()
	if kind == "Secret" && document.Key("apiVersion").Text() == "v1" && document.Sound() {
		checkSecret(document)
	}
	if !document.Sound() {
		return nil
	}
	obj, err := kube.Decode(data)
	if err == nil && obj.GetName() == "" {
		err = errors.New("the object has no metadata.name")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		placeOf(wrong.Field, document).Errorf("%s of a %s must be %s, not a value of the type %s", wrong.Field, kind,
			typeName(wrong.Type), strings.Fields(wrong.Value)[0])
		return nil
	}
	if document.Check(err); err != nil {
		return nil
	}
	if _, custom := obj.(*unstructured.Unstructured); !custom {
		checkBuiltIn(data, kube.KindOf(obj), document)
	} else if kind == "CustomResourceDefinition" {
		checkScope(document.Key("spec"))
	} else {
		schemaOf(kube.KindOf(obj), installed).checkFields(document)
	}
	obj.SetUID("")
	obj.SetResourceVersion("")
	return []trace.Object{obj}
}

// checkSecret names the line at fault. It quotes no key either, since a slip can make a value part of one.
func checkSecret(secret yamlfile.Node) {
	for _, section := range []string{"data", "stringData"} {
		values := secret.Key(section)
		if values == secret {
			continue
		}
		for _, key := range values.Keys() {
			value := values.Key(key)
			if data := string(value.JSON()); data != "null" && !strings.HasPrefix(data, `"`) {
				value.Errorf("a Secret's value must be a string; put it in quotes")
			} else if _, err := base64.StdEncoding.DecodeString(value.Text()); err != nil && section == "data" {
				value.Errorf("a Secret's value under data must be in base64; plain text goes under stringData")
			}
		}
	}
}

// checkBuiltIn refuses, as kubectl does, the fields that decoding would drop.
func checkBuiltIn(data []byte, kind schema.GroupVersionKind, document yamlfile.Node) {
	unknown, _ := strictjson.UnmarshalStrict(data, kube.New(kind), strictjson.DisallowUnknownFields) // it has been decoded once
	for _, err := range unknown {
		field, ok := errors.AsType[strictjson.FieldError](err)
		switch {
		case !ok:
			document.Check(err)
		case kind.Kind == "Secret":
			placeOf(field.FieldPath(), document).Errorf("a Secret has no such field; check its spelling and its indentation")
		default:
			placeOf(field.FieldPath(), document).Errorf("a %s has no field %.100s; check its spelling and its indentation",
				kind.Kind, field.FieldPath())
		}
	}
}

// checkScope spares a guess: the scope decides where the objects of that kind are installed.
func checkScope(spec yamlfile.Node) {
	if scope := spec.Key("scope"); scope.Text() != "Namespaced" && scope.Text() != "Cluster" {
		scope.Errorf(`a CRD needs "scope: Namespaced" or "scope: Cluster" in its spec`)
	}
}

// placeOf follows a path such as spec.ports[0].port as far as it leads.
func placeOf(path string, at yamlfile.Node) yamlfile.Node {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		if i, err := strconv.Atoi(strings.TrimSuffix(part, "]")); err == nil && strings.HasSuffix(part, "]") {
			at = at.Item(i)
		} else if items := at.Items(); len(items) == 1 {
			at = items[0].Key(part)
		} else {
			at = at.Key(part)
		}
	}
	return at
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string, in quotes if need be"
	case reflect.Bool:
		return "true or false, with no quotes"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a mapping"
	default:
		return "a whole number, with no quotes"
	}
}

package scaffold

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
)

type schema = apiextensionsv1.JSONSchemaProps

func schemaOf(version apiextensionsv1.CustomResourceDefinitionVersion) schema {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return schema{}
	}
	return *version.Schema.OpenAPIV3Schema
}

func itemOf(list schema) schema {
	if list.Items == nil || list.Items.Schema == nil {
		return schema{}
	}
	return *list.Items.Schema
}

// sample is a custom resource for scenarios to create.
type sample struct {
	fields map[string]any
	// file is empty for one that was made from the schema.
	file string
	// alone says that the file holds nothing else, so that a target can name it.
	alone      bool
	length     int
	hasVolumes bool
	// refers says that it names a Secret, a ConfigMap or a claim, without which its pods may not start.
	refers bool
	// lacks are the fields of its spec that the CRD requires and it does not have.
	lacks []string
	// pruned are the fields that its file has and the CRD does not. They are left out of fields.
	pruned []string
}

// isVariantOf reports whether a sample's file is named after another's, as db-fast-rollout.yaml is after db.yaml.
// Such a sample shows off an option, which may give up a promise that the operator otherwise keeps.
func (s sample) isVariantOf(base sample) bool {
	stem := strings.TrimSuffix(base.file, path.Ext(base.file))
	return strings.HasPrefix(s.file, stem+"-") || strings.HasPrefix(s.file, stem+"_")
}

// placeholder matches what a script or a template engine is meant to replace.
var placeholder = regexp.MustCompile(`\$\{\w+[^}]*\}|":"\$[A-Z_]+"|\{\{ *\.|":"\\u003c[-\w ]+\\u003e"`)

var (
	volumeKey    = regexp.MustCompile(`(?i)"(\w*volumeClaim\w*|persistence|storage)":`)
	referenceKey = regexp.MustCompile(`(?i)(secret|configMap|claim)(Name|(Key)?Ref)?":("|\{"(key|name)")`)
)

func readSample(d document, root schema) (sample, bool) {
	s := sample{file: d.file, alone: len(d.kinds) == 1 && tier(d.file) != rendered, length: len(d.json)}
	s.hasVolumes, s.refers = volumeKey.Match(d.json), referenceKey.Match(d.json)
	if placeholder.Match(d.json) || !decode(d.json, &s.fields) {
		return s, false
	}
	s.pruned = prune(s.fields, root)
	spec, _ := s.fields["spec"].(map[string]any)
	s.lacks = lacking(spec, root)
	metadata, _ := s.fields["metadata"].(map[string]any)
	name, _ := metadata["name"].(string)
	return s, name != ""
}

// prune removes the fields that an API server would drop, and returns their paths. A sample may be older than its CRD.
func prune(fields map[string]any, root schema) []string {
	var internal apiextensions.JSONSchemaProps
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&root, &internal, nil) != nil {
		return nil
	}
	structural, err := structuralschema.NewStructural(&internal)
	if err != nil {
		return nil // lint says what is wrong with the CRD
	}
	return pruning.PruneWithOptions(fields, structural, true,
		structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}

// lacking returns the fields that the CRD requires of a spec, and that it does not have.
func lacking(spec map[string]any, root schema) (paths []string) {
	for _, name := range root.Properties["spec"].Required {
		if spec[name] == nil && root.Properties["spec"].Properties[name].Default == nil {
			paths = append(paths, "spec."+name)
		}
	}
	return paths
}

func makeSample(d definition, version apiextensionsv1.CustomResourceDefinitionVersion) sample {
	spec := schemaOf(version).Properties["spec"]
	spec.Type = "object"
	return sample{fields: map[string]any{
		"apiVersion": d.Spec.Group + "/" + version.Name, "kind": d.Spec.Names.Kind,
		"metadata": map[string]any{"name": "sample"}, "spec": minimalValue(spec),
	}}
}

// minimalValue is the smallest value of a schema, but that a list has an item and a size is given its place.
func minimalValue(s schema) any {
	var value any
	if s.Default != nil && s.Type != "object" && decode(s.Default.Raw, &value) ||
		len(s.Enum) > 0 && decode(s.Enum[0].Raw, &value) {
		return value
	}
	switch {
	case s.Type == "object":
		fields := map[string]any{}
		for name, field := range s.Properties {
			if slices.Contains(s.Required, name) || field.Type == "array" && hasSize(itemOf(field)) {
				fields[name] = minimalValue(field)
			}
		}
		return fields
	case s.Type == "array":
		return []any{minimalValue(itemOf(s))}
	case s.Type == "boolean":
		return false
	case s.Type == "integer", s.Type == "number", s.XIntOrString:
		return max(1, *cmp.Or(s.Minimum, new(1.0)))
	}
	return "example"
}

func hasSize(s schema) bool {
	for name, field := range s.Properties {
		if field.Type == "integer" && slices.Contains(sizeNames, strings.ToLower(name)) {
			return true
		}
	}
	return false
}

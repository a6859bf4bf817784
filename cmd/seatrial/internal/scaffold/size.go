package scaffold

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// sizeNames has the likeliest first.
var sizeNames = []string{
	"replicas", "size", "members", "instances", "nodes", "replicacount", "clustersize", "nodecount", "membercount",
	"brokers", "servers", "peers", "count",
}

// size is the field that says how many members a resource has.
type size struct {
	path string
	// declared says that the scale subresource names it, and doubtful that not even its name speaks for it.
	declared, doubtful bool
	// others could be it too.
	others []string
}

// field is a place under spec that a scenario could write to.
type field struct {
	path, name, typ string
	depth           int
	inSample        bool
}

// maxDepth is how far under spec a field is looked for. Further down are the copies of Kubernetes' own types.
const maxDepth = 3

// fieldsOf walks the schema and the sample together. It enters a list only if the sample has an item there.
func fieldsOf(s schema, value any, at field) []field {
	if items, _ := value.([]any); len(items) > 0 {
		at.path += "[0]"
		return slices.DeleteFunc(fieldsOf(itemOf(s), items[0], at), func(f field) bool { return f.path == at.path })
	}
	at.typ, at.inSample = s.Type, value != nil
	if _, isNumber := value.(float64); isNumber && s.Type == "" {
		at.typ = "integer"
	}
	all := []field{at}
	given, _ := value.(map[string]any)
	names := slices.Sorted(maps.Keys(s.Properties))
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(given))
	}
	for _, name := range names {
		if at.depth < maxDepth && !strings.ContainsAny(name, "./ []") {
			all = append(all, fieldsOf(s.Properties[name], given[name],
				field{path: at.path + "." + name, name: strings.ToLower(name), depth: at.depth + 1})...)
		}
	}
	return all
}

func specFields(version apiextensionsv1.CustomResourceDefinitionVersion, sample map[string]any) []field {
	return fieldsOf(schemaOf(version).Properties["spec"], sample["spec"], field{path: "spec"})
}

// named returns the paths of the fields with one of those names, the likeliest first.
func named(fields []field, typ string, names []string) []string {
	fields = slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		return f.typ != typ || !slices.Contains(names, f.name)
	})
	slices.SortStableFunc(fields, func(a, b field) int {
		return cmp.Or(
			trueFirst(a.depth == 1, b.depth == 1), trueFirst(a.inSample, b.inSample), a.depth-b.depth,
			slices.Index(names, a.name)-slices.Index(names, b.name),
		)
	})
	var paths []string
	for _, f := range fields {
		paths = append(paths, f.path)
	}
	return paths
}

func findSize(version apiextensionsv1.CustomResourceDefinitionVersion, sample map[string]any) (size, bool) {
	if sub := version.Subresources; sub != nil && sub.Scale != nil && sub.Scale.SpecReplicasPath != "" {
		return size{path: strings.TrimPrefix(sub.Scale.SpecReplicasPath, "."), declared: true}, true
	}
	fields := specFields(version, sample)
	if paths := named(fields, "integer", sizeNames); len(paths) > 0 {
		return size{path: paths[0], others: paths[1:]}, true
	}
	if integers := slices.DeleteFunc(fields,
		func(f field) bool { return f.typ != "integer" || f.depth != 1 }); len(integers) == 1 {
		return size{path: integers[0].path, doubtful: true}, true
	}
	return size{}, false
}

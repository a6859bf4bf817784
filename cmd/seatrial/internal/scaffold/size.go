package scaffold

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// sizeNames has the likeliest first.
var sizeNames = []string{
	"replicas", "size", "members", "instances", "nodes", "replicacount", "clustersize", "nodecount", "membercount",
	"numberofinstances", "brokers", "servers", "peers", "count",
}

// size is the field that says how many members a resource has.
type size struct {
	path string
	// declared says that the scale subresource names it, and doubtful that not even its name speaks for it.
	declared, doubtful bool
	inSample           bool
	// others could be it too, and siblings are the same field in the sample's other pools.
	others, siblings []string
}

// field is a place under spec that a scenario could write to.
type field struct {
	path, name, typ string
	depth           int
	inSample        bool
	// value is the sample's number, or the length of its list.
	value int
	// besideVolume says that the sample asks for a volume in the same part of the spec.
	besideVolume bool
}

// maxDepth is how far under spec a field is looked for. Further down are the copies of Kubernetes' own types.
const maxDepth = 3

// fieldsOf walks the schema and the sample together. It enters a list only if the sample has an item there.
func fieldsOf(s schema, value any, at field) []field {
	at.typ, at.inSample = s.Type, value != nil
	if items, _ := value.([]any); len(items) > 0 {
		at.typ, at.value = "array", len(items)
		all := []field{at}
		for i, item := range items {
			inner := at
			inner.path += selectorOf(item, i, len(items))
			all = append(all, fieldsOf(itemOf(s), item, inner)[1:]...)
		}
		return all
	}
	if number, isNumber := value.(float64); isNumber {
		at.typ, at.value = cmp.Or(s.Type, "integer"), int(number)
	}
	if _, isText := value.(string); isText && !s.XIntOrString {
		at.typ = cmp.Or(s.Type, "string")
	}
	all := []field{at}
	given, _ := value.(map[string]any)
	part, _ := json.Marshal(given)
	names := slices.Sorted(maps.Keys(s.Properties))
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(given))
	}
	for _, name := range names {
		inner := s.Properties[name]
		if values := s.AdditionalProperties; values != nil && values.Schema != nil {
			inner = *values.Schema
		}
		if (at.depth < maxDepth || given[name] != nil) && !strings.ContainsAny(name, "./ []") {
			all = append(all, fieldsOf(inner, given[name],
				field{path: at.path + "." + name, name: strings.ToLower(name), depth: at.depth + 1,
					besideVolume: volumeKey.Match(part)})...)
		}
	}
	return all
}

var itemName = regexp.MustCompile(`^[-\w]+$`)

// selectorOf names one of several items by a key, which stays right when another is removed.
func selectorOf(item any, i, of int) string {
	fields, _ := item.(map[string]any)
	for _, key := range []string{"name", "component"} {
		if name, _ := fields[key].(string); of > 1 && itemName.MatchString(name) {
			return fmt.Sprintf("[%s=%s]", key, name)
		}
	}
	return fmt.Sprintf("[%d]", i)
}

func specFields(version apiextensionsv1.CustomResourceDefinitionVersion, sample map[string]any) []field {
	return fieldsOf(schemaOf(version).Properties["spec"], sample["spec"], field{path: "spec"})
}

// accessory matches the path of something that runs beside the database.
var accessory = regexp.MustCompile(`(?i)dashboard|kibana|proxy|pooler|bouncer|exporter|monitor|metrics|backup|` +
	`sentinel|router|gateway|arbiter|console|autoscal|bootstrap|\.ui\.`)

// dataTier matches the path of the part of a database that keeps the data, where others have volumes for a cache.
var dataTier = regexp.MustCompile(`(?i)stor(e|age)|data|volume`)

// named returns the fields with one of those names, the likeliest first.
func named(fields []field, typ string, names []string) []field {
	fields = slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		return f.typ != typ || !slices.Contains(names, f.name)
	})
	slices.SortStableFunc(fields, func(a, b field) int {
		return cmp.Or(
			trueFirst(!accessory.MatchString(a.path), !accessory.MatchString(b.path)),
			trueFirst(a.depth == 1, b.depth == 1), trueFirst(a.inSample, b.inSample), a.depth-b.depth,
			slices.Index(names, a.name)-slices.Index(names, b.name),
			trueFirst(a.besideVolume, b.besideVolume), trueFirst(dataTier.MatchString(a.path), dataTier.MatchString(b.path)),
		)
	})
	return fields
}

// sizesIn returns the fields that could count members: numbers, and then lists with an item for each.
func sizesIn(fields []field) []field {
	sizes := named(fields, "integer", sizeNames)
	for _, list := range named(fields, "array", sizeNames) {
		inside := func(f field) bool { return strings.HasPrefix(f.path, list.path+"[") }
		if list.inSample && !slices.ContainsFunc(sizes, inside) {
			sizes = append(sizes, list)
		}
	}
	slices.SortStableFunc(sizes, func(a, b field) int {
		return trueFirst(!accessory.MatchString(a.path), !accessory.MatchString(b.path))
	})
	return sizes
}

var anyItem = regexp.MustCompile(`\[[^]]*\]`)

func findSize(version apiextensionsv1.CustomResourceDefinitionVersion, sample map[string]any) (size, bool) {
	fields := specFields(version, sample)
	sizes, found := sizesIn(fields), size{}
	if sub := version.Subresources; sub != nil && sub.Scale != nil && sub.Scale.SpecReplicasPath != "" {
		scaled := strings.TrimPrefix(sub.Scale.SpecReplicasPath, ".")
		// An autoscaler may be meant to add shards, while the members of each are counted by replicas.
		if !strings.Contains(strings.ToLower(scaled), "shard") || len(sizes) == 0 {
			found = size{path: scaled, declared: true}
		}
	}
	integers := slices.DeleteFunc(fields, func(f field) bool { return f.typ != "integer" || f.depth != 1 })
	switch {
	case found.declared:
	case len(sizes) > 0:
		found = size{path: sizes[0].path, doubtful: accessory.MatchString(sizes[0].path)}
	case len(integers) == 1:
		return size{path: integers[0].path, doubtful: true}, true
	default:
		return size{}, false
	}
	for _, f := range sizes {
		switch {
		case f.path == found.path:
			found.inSample = f.inSample
		case anyItem.ReplaceAllString(f.path, "") == anyItem.ReplaceAllString(found.path, ""):
			found.siblings = append(found.siblings, f.path)
		default:
			found.others = append(found.others, f.path)
		}
	}
	return found, true
}

package content

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/sim/trace"
)

// Sample is a fresh creation that has settled.
type Sample struct {
	Spec    json.RawMessage
	Content Content
	// Passing names the children that the operator deleted on the way. Whether one is there depends on how far a
	// bootstrap has come, and not on the spec.
	Passing []string
}

// volatile matches a UID, an address or a date. Two creations may agree on one, and a longer run still differ.
var volatile = regexp.MustCompile(
	`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+(\.\d+){3}|\d{4}-\d\d-\d\d|\b\d{9,19}\b`)

// Contrast returns, for each of some specs, its values at the places where the specs differ. Each spec has one or more
// samples, and a value that only some of them have is left out everywhere.
func Contrast(specs [][]Sample) [][]trace.Field {
	places, asked := map[Place]bool{}, ""
	var passing []string
	for _, sample := range slices.Concat(specs...) {
		asked, passing = asked+string(sample.Spec), append(passing, sample.Passing...)
		for place := range sample.Content {
			places[place] = true
		}
	}
	maps.DeleteFunc(places, func(place Place, _ bool) bool { return slices.Contains(passing, place.Object) })
	fields := make([][]trace.Field, len(specs))
	for _, place := range slices.SortedFunc(maps.Keys(places), byName) {
		values := make([][]string, len(specs))
		for i, samples := range specs {
			values[i] = slices.DeleteFunc(slices.Clone(samples[0].Content[place]), func(value string) bool {
				return !strings.Contains(asked, volatile.FindString(value)) || isChance(specs, place, value)
			})
		}
		if !slices.ContainsFunc(values, func(v []string) bool { return !slices.Equal(v, values[0]) }) {
			continue
		}
		for i := range specs {
			fields[i] = append(fields[i], trace.Field{Object: place.Object, Path: place.Path, Values: values[i]})
		}
	}
	return fields
}

func byName(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Path, b.Path))
}

func isChance(specs [][]Sample, place Place, value string) bool {
	has := func(sample Sample) bool {
		_, found := slices.BinarySearch(sample.Content[place], value)
		return found
	}
	return slices.ContainsFunc(specs, func(samples []Sample) bool {
		return slices.ContainsFunc(samples, func(sample Sample) bool { return has(sample) != has(samples[0]) })
	})
}

package apiserver_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// masks hide what two servers cannot agree on. Each distinct value gets the
// next number, so what is the same on one side must be the same on the other.
type masks map[string]int

var (
	drawn     = regexp.MustCompile(`^([0-9a-f]{8}-[0-9a-f-]{27}|10\.\d+\.\d+\.\d+|generated-.{5})$`)
	timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$`)
)

func (m masks) hide(body map[string]any) any {
	if body == nil {
		return nil
	}
	if body["kind"] == "Status" {
		return m.status(body)
	}
	if metadata, ok := body["metadata"].(map[string]any); ok && strings.HasSuffix(fmt.Sprint(body["kind"]), "List") {
		// Other writes to a real server move a list's version.
		delete(metadata, "resourceVersion")
		metadata["continue"] = metadata["continue"] != nil && metadata["continue"] != ""
	}
	return m.value("", body)
}

// status keeps the code, the reason and what the details point at, but not the wording.
func (m masks) status(status map[string]any) any {
	delete(status, "message")
	if details, ok := status["details"].(map[string]any); ok {
		listed, _ := details["causes"].([]any)
		var causes []string
		for _, cause := range listed {
			causes = append(causes, fmt.Sprint(cause.(map[string]any)["reason"], " ", cause.(map[string]any)["field"]))
		}
		slices.Sort(causes)
		if details["causes"] = slices.Compact(causes); len(details) == 1 && causes == nil {
			delete(status, "details")
		}
	}
	return m.value("", status)
}

func (m masks) value(name string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		if entries, ok := v["managedFields"].([]any); ok {
			delete(v, "managedFields")
			if owners, applied := byManager(entries); applied {
				v["managedFields"] = owners
			}
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = m.value(key, v[key])
		}
	case []any:
		for i := range v {
			v[i] = m.value(name, v[i])
		}
	case string:
		if timestamp.MatchString(v) {
			return "<time>"
		}
		if name == "resourceVersion" || drawn.MatchString(v) {
			return m.number(v)
		}
	case float64:
		if name == "nodePort" {
			return m.number(fmt.Sprint(name, v))
		}
	}
	return value
}

func (m masks) number(value string) string {
	if m[value] == 0 {
		m[value] = len(m) + 1
	}
	return fmt.Sprintf("<%d>", m[value])
}

// byManager drops the times and the order of managed fields, which depend on the second in which each was written.
func byManager(entries []any) (owners map[string]any, applied bool) {
	owners = map[string]any{}
	for _, entry := range entries {
		e := entry.(map[string]any)
		delete(e, "time")
		owners[fmt.Sprint(e["manager"], " ", e["operation"], " ", e["subresource"])] = e
		applied = applied || e["operation"] == "Apply"
	}
	return owners, applied
}

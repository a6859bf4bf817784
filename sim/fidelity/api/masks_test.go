package api_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// masks hide what two servers cannot agree on; docs/internals/simulator-api.md lists it all.
// Each distinct value gets the next number, so what is the same on one side must be the same on the other.
type masks map[string]int

var (
	drawn   = regexp.MustCompile(`^([0-9a-f]{8}-[0-9a-f-]{27}|generated-.{5})$`)
	address = regexp.MustCompile(`^10\.\d+\.\d+\.\d+$`)
	// Requests name only times in 2020, and those are compared.
	timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$`)
)

func (m masks) answer(a answer) answer {
	a.Body = m.hide(a.Body)
	if a.Warnings = slices.DeleteFunc(a.Warnings, func(text string) bool {
		return !strings.Contains(text, "unknown field")
	}); len(a.Warnings) == 0 {
		a.Warnings = nil
	}
	return a
}

func (m masks) hide(body map[string]any) map[string]any {
	metadata, _ := body["metadata"].(map[string]any)
	if token, _ := metadata["continue"].(string); token != "" {
		metadata["continue"] = "<token>"
	}
	switch kind := fmt.Sprint(body["kind"]); {
	case kind == "Status":
		hideWording(body)
	case kind == "Table" || strings.HasSuffix(kind, "List"):
		// Other writes to a real server move a list's version.
		delete(metadata, "resourceVersion")
	}
	m.value("", "", body)
	return body
}

// hideWording keeps the code, the reason and what the details point at, but not the wording.
func hideWording(status map[string]any) {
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
}

// value numbers addresses and ports within the object that owns them: there are so few that a server may draw one
// twice.
func (m masks) value(owner, name string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		if metadata, ok := v["metadata"].(map[string]any); ok {
			owner = fmt.Sprint(metadata["uid"])
		}
		if entries, ok := v["managedFields"].([]any); ok {
			delete(v, "managedFields")
			if owners, applied := byManager(entries); applied {
				v["managedFields"] = owners
			}
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			v[key] = m.value(owner, key, v[key])
		}
	case []any:
		for i := range v {
			v[i] = m.value(owner, name, v[i])
		}
	case string:
		if timestamp.MatchString(v) && !strings.HasPrefix(v, "2020-") {
			return "<time>"
		}
		if address.MatchString(v) {
			return m.number(owner + v)
		}
		if name == "resourceVersion" || drawn.MatchString(v) {
			return m.number(v)
		}
	case float64:
		if name == "nodePort" || name == "healthCheckNodePort" {
			return m.number(fmt.Sprint(owner, " port ", v))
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

package scaffold

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// healthyCondition matches the conditions that speak of the whole cluster, unlike BackupReady.
	healthyCondition    = regexp.MustCompile(`^((Cluster)?(Ready|Available)|All[A-Z]\w*(Ready|Updated)|ReconcileSuccess)$`)
	unhealthyConditions = []string{"Progressing", "Degraded"}
	columnType          = regexp.MustCompile(`\.conditions\[\?\(@\.type\s*==\s*["'](\w+)["']`)
	literal             = regexp.MustCompile(`"([A-Z]\w+)"`)
)

// guessReady returns the clauses of a condition, and where they come from.
func (c *checkout) guessReady(s subject) (clauses []string, why string) {
	status := s.schema().Properties["status"].Properties
	is := func(name, typ string) bool { return status[name].Type == typ }
	if is("observedGeneration", "integer") {
		clauses = []string{"resource.status.observedGeneration == resource.metadata.generation"}
	}
	condition := itemOf(status["conditions"])
	types, source := c.conditionTypes(s, condition)
	if is("conditions", "array") && len(types) > 0 {
		return append(clauses, conditionClauses(types, condition)...), "the conditions that " + source
	}
	for _, name := range []string{"phase", "state"} {
		for _, value := range []string{"Ready", "Running", "Healthy", "Available"} {
			if allowed := enumOf(status[name]); is(name, "string") &&
				(slices.Contains(allowed, value) || allowed == nil && c.mentions(value)) {
				return append(clauses, fmt.Sprintf("resource.status.%s == %q", name, value)), "the field status." + name
			}
		}
	}
	if is("ready", "boolean") {
		return append(clauses, "resource.status.ready == true"), "the field status.ready"
	}
	for _, name := range []string{"readyReplicas", "readyMembers", "readyInstances", "availableReplicas"} {
		if is(name, "integer") {
			return append(clauses, "resource.status."+name+" == wanted"), "the field status." + name
		}
	}
	if is("conditions", "array") {
		return append(clauses, conditionClauses([]string{"Ready"}, condition)...),
			"custom alone: no type of condition was found"
	}
	return append(clauses, "statefulSet.status.readyReplicas == wanted"),
		"the StatefulSet, since the CRD's status shows no readiness. As it is, it says nothing of the operator's own status"
}

// conditionTypes takes the first source that knows a condition for all being well.
func (c *checkout) conditionTypes(s subject, condition schema) (types []string, source string) {
	var columns, literals []string
	for _, column := range s.version.AdditionalPrinterColumns {
		if match := columnType.FindStringSubmatch(column.JSONPath); match != nil {
			columns = append(columns, match[1])
		}
	}
	for _, text := range c.sources {
		if bytes.Contains(text, []byte("Condition")) {
			for _, match := range literal.FindAllSubmatch(text, -1) {
				literals = append(literals, string(match[1]))
			}
		}
	}
	// The source speaks of other kinds too, such as a Deployment that is Available. One wrong condition is never met.
	switch {
	case slices.Contains(literals, "Ready"):
		literals = []string{"Ready"}
	case slices.Contains(literals, "Available"):
		literals = []string{"Available"}
	}
	for _, from := range []struct {
		types  []string
		source string
	}{{columns, "the CRD prints as columns"}, {enumOf(condition.Properties["type"]), "the CRD allows"},
		{literals, "the Go source names"}} {
		if slices.ContainsFunc(from.types, healthyCondition.MatchString) {
			types = slices.DeleteFunc(from.types, func(t string) bool {
				return !healthyCondition.MatchString(t) && !slices.Contains(unhealthyConditions, t)
			})
			slices.Sort(types)
			return slices.Compact(types), from.source
		}
	}
	return nil, ""
}

func conditionClauses(types []string, condition schema) []string {
	fresh := ""
	if condition.Properties["observedGeneration"].Type == "integer" {
		fresh = " &&\n  (!has(c.observedGeneration) || c.observedGeneration == resource.metadata.generation)"
	}
	var clauses []string
	for _, t := range types {
		if holds := fmt.Sprintf(`resource.status.conditions.exists(c, c.type == %q && c.status == "True"`,
			t); slices.Contains(unhealthyConditions, t) {
			clauses = append(clauses, "!"+holds+")")
		} else {
			clauses = append(clauses, holds+fresh+")")
		}
	}
	return clauses
}

func enumOf(s schema) []string {
	var values []string
	for _, value := range s.Enum {
		values = append(values, strings.Trim(string(value.Raw), `"`))
	}
	return values
}

package scaffold

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
)

var (
	healthyCondition = regexp.MustCompile(
		`^((Cluster)?(Ready|Available|Healthy)|All[A-Z]\w*(Ready|Updated)|ReconcileSuccess|Reconciled)$`)
	unhealthyConditions = []string{"Progressing", "Degraded"}
	columnType          = regexp.MustCompile(`\.conditions\[\?\(@\.type\s*==\s*["'](\w+)["']`)
	phaseField          = regexp.MustCompile(`(?i)(phase|state|status|progress)$`)
	apiFolder           = regexp.MustCompile(`(^|/)apis?/|types\.go$`)
)

const sameGeneration = "resource.status.observedGeneration == resource.metadata.generation"

// Readiness is the target's ready: all its clauses must hold.
type Readiness struct {
	Clauses []string
	// Why says what they rest on.
	Why string
}

// ByPods is for an operator whose status shows no readiness. A settle waits for the pods in any case.
var ByPods = Readiness{
	Clauses: []string{"true"},
	Why:     "Not found: a status that means ready. Runs wait for the pods, so the operator's status goes untested",
}

// IsHealthyCondition reports whether a type of condition speaks of the whole cluster, unlike BackupReady.
func IsHealthyCondition(name string) bool { return healthyCondition.MatchString(name) }

// IsOutranked reports whether a type of condition gives way to another of a status. Beside a condition for readiness,
// Healthy speaks of what goes on inside the database, which simulated members may never satisfy.
func IsOutranked(name string, types []string) bool {
	return strings.HasSuffix(name, "Healthy") && slices.ContainsFunc(types, func(other string) bool {
		return IsHealthyCondition(other) && !strings.HasSuffix(other, "Healthy")
	})
}

// IsUnhealthyCondition reports whether a type of condition says that the cluster is not as it should be.
func IsUnhealthyCondition(name string) bool { return slices.Contains(unhealthyConditions, name) }

// guessReady names only values that the CRD or the code has.
func guessReady(s subject, code *gosource.Program) Readiness {
	status := s.schema().Properties["status"].Properties
	is := func(name, typ string) bool { return status[name].Type == typ }
	from := func(why string, clauses ...string) Readiness {
		if is("observedGeneration", "integer") {
			clauses = append([]string{sameGeneration}, clauses...)
		}
		return Readiness{Clauses: clauses, Why: "Guessed from " + why}
	}
	condition := itemOf(status["conditions"])
	if types, source := conditionTypes(s, condition, code); is("conditions", "array") && len(types) > 0 {
		fresh := condition.Properties["observedGeneration"].Type == "integer"
		return from("the conditions that "+source, ConditionClauses(types, fresh)...)
	}
	for _, name := range slices.Sorted(maps.Keys(status)) {
		if value := healthyPhase(name, status[name], code); is(name, "string") && value != "" {
			return from("the values of status."+name, fmt.Sprintf("resource.status.%s == %q", name, value))
		}
	}
	if is("ready", "boolean") {
		return from("the field status.ready", "resource.status.ready == true")
	}
	for _, name := range []string{"readyReplicas", "readyMembers", "readyInstances", "availableReplicas",
		"availableNodes"} {
		if is(name, "integer") {
			return from("the field status."+name, CountClause(name))
		}
	}
	return ByPods
}

// CountClause allows for a count that is left out when it is zero.
func CountClause(field string) string {
	return fmt.Sprintf("(has(resource.status.%[1]s) ? resource.status.%[1]s : 0) == wanted", field)
}

// IsPhase reports whether a field of the status has a name that promises a summary.
func IsPhase(field string) bool { return phaseField.MatchString(field) }

func healthyPhase(name string, field schema, code *gosource.Program) string {
	if !IsPhase(name) {
		return ""
	}
	for _, word := range []string{"ready", "healthy", "running", "available"} {
		isWord := func(value string) bool { return strings.EqualFold(value, word) }
		if allowed := enumOf(field); allowed != nil {
			if i := slices.IndexFunc(allowed, isWord); i >= 0 {
				return allowed[i]
			}
			continue
		}
		// The constant is named for its field, as PhaseRunning is. Those of the API's types come first.
		for _, c := range slices.SortedStableFunc(slices.Values(code.Constants), func(a, b gosource.Constant) int {
			return trueFirst(isOfAPI(a), isOfAPI(b))
		}) {
			about := strings.ToLower(c.Name + " " + c.Type)
			if strings.Contains(about, strings.ToLower(phaseField.FindString(name))) &&
				(isWord(c.Value) || strings.HasSuffix(strings.ToLower(c.Name), "phase"+word)) {
				return c.Value
			}
		}
	}
	return ""
}

// isOfAPI is true of all the code of a program that has just one package.
func isOfAPI(c gosource.Constant) bool {
	return !strings.Contains(c.File, "/") || apiFolder.MatchString(c.File)
}

// conditionTypes takes the first source that knows a condition for all being well.
func conditionTypes(s subject, condition schema, code *gosource.Program) (types []string, source string) {
	var columns, declared []string
	for _, column := range s.version.AdditionalPrinterColumns {
		if match := columnType.FindStringSubmatch(column.JSONPath); match != nil {
			columns = append(columns, match[1])
		}
	}
	for _, c := range code.Constants {
		if about := strings.ToLower(c.Name + " " + c.Type); isOfAPI(c) && strings.Contains(about, "condition") &&
			!strings.Contains(about, "reason") {
			declared = append(declared, c.Value)
		}
	}
	// The code speaks of other kinds too. One wrong condition is never met, so the plainest is taken alone.
	plainest := func(types []string) []string {
		for _, name := range []string{"Ready", "Available"} {
			if slices.Contains(types, name) {
				return []string{name}
			}
		}
		return slices.Clone(types)
	}
	for _, from := range []struct {
		types  []string
		source string
	}{
		{columns, "the CRD prints as columns"}, {enumOf(condition.Properties["type"]), "the CRD allows"},
		{plainest(declared), "the API's constants name"}, {plainest(code.Conditions), "the code sets"},
	} {
		if slices.ContainsFunc(from.types, IsHealthyCondition) {
			types = slices.DeleteFunc(slices.Clone(from.types), func(t string) bool {
				return !IsHealthyCondition(t) && !IsUnhealthyCondition(t) || IsOutranked(t, from.types)
			})
			slices.Sort(types)
			return slices.Compact(types), from.source
		}
	}
	return nil, ""
}

// ConditionClauses wants the unhealthy conditions not true, and the others true.
func ConditionClauses(types []string, haveGeneration bool) []string {
	fresh := ""
	if haveGeneration {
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

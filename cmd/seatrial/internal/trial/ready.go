package trial

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
)

// conditionsOf has a status's conditions by their types.
func conditionsOf(status map[string]any) map[string]map[string]any {
	all := map[string]map[string]any{}
	list, _ := status["conditions"].([]any)
	for _, item := range list {
		if condition, ok := item.(map[string]any); ok {
			all[fmt.Sprint(condition["type"])] = condition
		}
	}
	types := slices.Collect(maps.Keys(all))
	maps.DeleteFunc(all, func(name string, _ map[string]any) bool { return scaffold.IsOutranked(name, types) })
	return all
}

var (
	goodPhase = regexp.MustCompile(`(?i)^(ready|running|healthy|available|green|ok|active|online)$|\bhealthy\b`)
	badPhase  = regexp.MustCompile(`(?i)pending|fail|error|ing$|unhealthy|not ?ready|^red$|unknown|waiting|setting`)
	readyName = regexp.MustCompile(`(?i)^(ready|available)|(ready|available)$`)
	fieldName = regexp.MustCompile(`^[a-zA-Z]\w*$`)
)

func isSummary(field string) bool { return scaffold.IsPhase(field) || field == "health" }

// troubleIn names the first part of a status which says that the operator is not done; empty if there is none.
func troubleIn(statuses ...map[string]any) string {
	for _, status := range statuses {
		conditions := conditionsOf(status)
		for _, name := range slices.Sorted(maps.Keys(conditions)) {
			c := conditions[name]
			if holds := c["status"] == "True"; scaffold.IsHealthyCondition(name) && !holds ||
				scaffold.IsUnhealthyCondition(name) && holds {
				return fmt.Sprintf("the condition %s %v (%v: %.200v)", name, c["status"], c["reason"], c["message"])
			}
		}
		for _, name := range slices.Sorted(maps.Keys(status)) {
			value, _ := status[name].(string)
			if isSummary(name) && badPhase.MatchString(value) && !goodPhase.MatchString(value) ||
				name == "ready" && status[name] == false {
				return fmt.Sprintf("%s: %v", name, status[name])
			}
		}
	}
	return ""
}

// findReady takes what the status says at both sizes, once all members are ready.
func (t *trial) findReady() {
	before, after := t.growth.at(0), t.growth.at(1)
	if t.draft.Seen.StatusResync = before.lateWrite && after.lateWrite; t.draft.Seen.StatusResync {
		t.say("it writes its status even at rest")
	}
	// A reply that never changes may keep the operator's word true, through no fault of its own.
	isTold := slices.ContainsFunc(t.draft.Seen.Members.Calls, func(c scaffold.Call) bool {
		return c.Answered && c.IsHTTP() && c.Reply != emptyObject
	})
	clauses := readyClauses(before, after, isTold)
	if len(clauses) == 0 {
		// A weaker condition would let an operator pass that is in fact stuck.
		t.miss("nothing in the status was seen to mean ready, so ready is still a guess")
		return
	}
	if isCurrent(before.status(), before) && isCurrent(after.status(), after) {
		clauses = slices.Insert(clauses, 0, "resource.status.observedGeneration == resource.metadata.generation")
	}
	t.draft.Ready = scaffold.Readiness{Clauses: clauses, Why: "Seen: the status says this once all members are ready"}
	t.say("its status says when the members are ready")
}

// isCurrent reports whether a status or a condition is of the resource's generation.
func isCurrent(fields map[string]any, r rest) bool {
	metadata, _ := r.resource["metadata"].(map[string]any)
	return fields["observedGeneration"] != nil &&
		fmt.Sprint(fields["observedGeneration"]) == fmt.Sprint(metadata["generation"])
}

// readyClauses has a count of the ready members if the status has no word for them, or if alwaysCount is set.
func readyClauses(before, after rest, alwaysCount bool) (clauses []string) {
	first, last := conditionsOf(before.status()), conditionsOf(after.status())
	for _, name := range slices.Sorted(maps.Keys(last)) {
		if scaffold.IsHealthyCondition(name) && first[name] != nil || scaffold.IsUnhealthyCondition(name) {
			fresh := isCurrent(first[name], before) && isCurrent(last[name], after)
			clauses = append(clauses, scaffold.ConditionClauses([]string{name}, fresh)...)
		}
	}
	// A condition or a flag is the operator's word. A count beside it would hide that the word is wrong.
	hasWord := slices.ContainsFunc(slices.Collect(maps.Keys(last)), scaffold.IsHealthyCondition)
	var counts []string
	for _, name := range slices.Sorted(maps.Keys(after.status())) {
		was, is := before.status()[name], after.status()[name]
		switch text, _ := is.(string); {
		case !fieldName.MatchString(name):
		case isSummary(name) && text != "" && was == is && (goodPhase.MatchString(text) || varies(name, after)):
			clauses = append(clauses, fmt.Sprintf("resource.status.%s == %q", name, text))
			hasWord = hasWord || strings.EqualFold(text, "ready") || varies(name, after)
		case readyName.MatchString(name) && was == true && is == true:
			clauses, hasWord = append(clauses, "resource.status."+name+" == true"), true
		case readyName.MatchString(name) && text == "" && fmt.Sprint(was, is) == fmt.Sprint(small, large):
			counts = append(counts, scaffold.CountClause(name))
		}
	}
	if (alwaysCount || !hasWord) && len(counts) > 0 {
		clauses = append(clauses, counts[0])
	}
	return clauses
}

// varies reports whether a field of the status had another value on the way to a rest.
func varies(field string, r rest) bool {
	return slices.ContainsFunc(r.statuses, func(status map[string]any) bool {
		return fmt.Sprint(status[field]) != fmt.Sprint(r.status()[field])
	})
}

// refusalWord tells a status that turns a size down from one that says that the operator is still at work.
var refusalWord = regexp.MustCompile(`(?i)unsupported|not supported|refus|reject|not allowed|invalid|forbid`)

// refusalIn is the condition under which a status shows a new refusal; empty if it shows none.
func refusalIn(before, after map[string]any) string {
	was, is := conditionsOf(before), conditionsOf(after)
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if reason, _ := is[name]["reason"].(string); reason != "" && was[name]["reason"] != reason &&
			refusalWord.MatchString(fmt.Sprint(reason, is[name]["message"])) {
			return fmt.Sprintf("resource.status.conditions.exists(c, c.type == %q && c.reason == %q)", name, reason)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if value, _ := after[name].(string); isSummary(name) && refusalWord.MatchString(value) && before[name] != value {
			return fmt.Sprintf("resource.status.%s == %q", name, value)
		}
	}
	return ""
}

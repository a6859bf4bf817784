package story

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/kube"
)

// shown is how many changed fields fit on a line.
const shown = 3

var timestamp = regexp.MustCompile(`-> "\d{4}-\d\d-\d\dT[\d:.]+Z"$`)

// difference words what a write changed, such as "replicas 4 -> 3".
func difference(before, after kube.Object) string {
	old, _ := kube.Fields(before) // both came from JSON
	now, _ := kube.Fields(after)
	changes := compare("", old, now)
	// Times change with every write, and say least.
	if telling := slices.DeleteFunc(slices.Clone(changes), timestamp.MatchString); len(telling) > 0 {
		changes = telling
	}
	if changes = slices.Compact(changes); len(changes) > shown {
		changes = append(changes[:shown], fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return strings.Join(changes, ", ")
}

func compare(name string, old, now any) []string {
	if slices.Contains([]string{"resourceVersion", "generation", "observedGeneration", "managedFields"}, name) ||
		reflect.DeepEqual(old, now) {
		return nil
	}
	oldFields, wasMapping := old.(map[string]any)
	nowFields, isMapping := now.(map[string]any)
	oldItems, _ := old.([]any)
	nowItems, _ := now.([]any)
	var changes []string
	switch {
	case (wasMapping || old == nil) && (isMapping || now == nil):
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(nowFields))
		slices.Sort(keys)
		// The spec says most, and sorts after metadata.
		if i := slices.Index(keys, "spec"); name == "" && i >= 0 {
			keys = append([]string{"spec"}, slices.DeleteFunc(keys, func(key string) bool { return key == "spec" })...)
		}
		for _, key := range slices.Compact(keys) {
			changes = append(changes, compare(key, oldFields[key], nowFields[key])...)
		}
	case len(oldItems) > 0 && len(oldItems) == len(nowItems):
		for i := range oldItems {
			changes = append(changes, compare(name, oldItems[i], nowItems[i])...)
		}
	case old == nil:
		changes = []string{fmt.Sprintf("%s = %s", name, brief(now))}
	case now == nil:
		changes = []string{name + " removed"}
	default:
		changes = []string{fmt.Sprintf("%s %s -> %s", name, brief(old), brief(now))}
	}
	return changes
}

func brief(value any) string {
	data, _ := json.Marshal(value) // it came from JSON
	return shorten(string(data), 60)
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return text
}

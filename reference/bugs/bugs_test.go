package bugs

import (
	"reflect"
	"testing"

	"github.com/seatrial/seatrial/reference/internal/plan"
)

func TestEachBugReplacesOneDecision(t *testing.T) {
	correct, seen := reflect.ValueOf(plan.Correct()), map[string]bool{}
	for _, bug := range All() {
		if seen[bug.Name] {
			t.Errorf("two bugs are called %s", bug.Name)
		}
		seen[bug.Name] = true

		decisions := plan.Correct()
		bug.Replace(&decisions)
		var replaced []string
		for i := range correct.NumField() {
			if correct.Field(i).Pointer() != reflect.ValueOf(decisions).Field(i).Pointer() {
				replaced = append(replaced, correct.Type().Field(i).Name)
			}
		}
		if len(replaced) != 1 {
			t.Errorf("%s replaces %v", bug.Name, replaced)
		}
	}
}

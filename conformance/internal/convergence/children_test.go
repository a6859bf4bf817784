package convergence

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestExpect(t *testing.T) {
	history := History{{"Service a", "Secret boot"}, {"Service a", "Service b", "Service c"}, {"Service a", "Service b"}}
	for name, c := range map[string]struct {
		steps  string
		second History
		want   trace.Undisturbed
	}{
		"each change settles": {
			"create: 1; settle; scale: 3; settle; scale: 2", history,
			trace.Undisturbed{Children: []string{"Service a", "Service b"}},
		},
		"a spec may have been skipped": {
			"create: 1; settle; scale: 3; scale: 2", history,
			trace.Undisturbed{Children: []string{"Service a"}, Optional: []string{"Secret boot", "Service b"}},
		},
		"names are random": {
			"create: 1; settle; scale: 3; settle; scale: 2", History{{"Service a", "Secret x7k"}, history[1], history[2]},
			trace.Undisturbed{Children: []string{"Service a", "Service b"}, Optional: []string{"Secret"}},
		},
	} {
		s, err := scenarios.Parse(name, []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: s\nsteps:\n- "+
			strings.ReplaceAll(c.steps, "; ", "\n- ")))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(&c.want, Expect(s, history, c.second), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

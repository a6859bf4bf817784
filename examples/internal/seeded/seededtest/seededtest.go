// Package seededtest holds an example's bugs to their table in docs/reference/bug-matrix.md.
package seededtest

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/examples/internal/seeded"
)

const (
	// page is seen from examples/NAME/bugs.
	page = "../../../docs/reference/bug-matrix.md"
	// listed is how many of the scenarios that catch a bug its row names.
	listed = 3
)

var update = flag.Bool("update", false, "run every bug against the whole catalog, and rewrite its table")

// Matrix checks that the scenarios in each bug's row catch it. suite gives the example with some decisions.
func Matrix[D any](t *testing.T, example string, bugs []seeded.Bug[D], sound D, suite func(D) conformance.Suite) {
	t.Helper()
	head := "| Bug of " + example + " | Wrong decision | Scenarios | Invariant | Source |\n|---|---|---|---|---|"
	text, err := os.ReadFile(page)
	before, rest, hasTable := strings.Cut(string(text), head)
	if err != nil || !hasTable {
		t.Fatalf("%s has no table for %s: %v", page, example, err)
	}
	table, after, _ := strings.Cut(rest, "\n\n")
	found := ""
	for _, b := range bugs {
		s := suite(b.In(sound))
		if cells := regexp.MustCompile("(?m)^. `" + b.Name + "` .[^|]*. ([^|]*)").FindStringSubmatch(table); cells != nil &&
			!*update {
			s.Scenarios = regexp.MustCompile(`[a-z-]+`).FindAllString(cells[1], -1)
		}
		names := catching(t, s, b.CaughtBy)
		if len(names) == 0 {
			t.Errorf("%s escaped %s", b.Name, b.CaughtBy)
		}
		found += fmt.Sprintf("\n| `%s` | %s | `%s` | `%s` | %s |", b.Name, b.Mistake, strings.Join(names, "`, `"), b.CaughtBy,
			gitHubLink.ReplaceAllString(b.Source, "[$1 $2]($0)"))
	}
	switch {
	case *update && !t.Failed():
		if err := os.WriteFile(page, []byte(before+head+found+"\n\n"+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case found != table:
		t.Errorf("the table is stale; run make bug-matrix. The rows are now:%s", found)
	}
}

var gitHubLink = regexp.MustCompile(`^https://github.com/[^/]+/([^/]+)/\w+/(\d+)$`)

// catching returns the first few of a suite's scenarios that break an invariant.
func catching(t *testing.T, suite conformance.Suite, invariant string) (names []string) {
	t.Helper()
	cases, err := suite.Cases()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if len(names) < listed && c.Run(t.Context(), t).Violates(invariant) {
			names = append(names, c.Scenario.Name)
		}
	}
	return names
}

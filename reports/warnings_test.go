package reports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var refused = Warning{Kind: "forbidden", Message: "Its roles refused create events."}

func TestAWarningOfManyRunsIsShownOnce(t *testing.T) {
	r := &Report{Target: "orders", Cluster: "sim"}
	for i := range 60 {
		r.Runs = append(r.Runs, Run{Scenario: fmt.Sprint("s", i), Verdict: Pass, Warnings: []Warning{refused}})
	}
	search := searched()
	search.Exploration.Warnings = r.Warnings()
	for _, r := range []*Report{r, search} {
		files := saved(t, r)
		_, suiteOutput, _ := strings.Cut(files["junit.xml"], "</testcase>\n    <system-out>")
		for name, text := range map[string]string{
			"terminal": r.Warnings().String(), "summary.md": files["summary.md"], "index.html": files["index.html"],
			"junit.xml": suiteOutput,
		} {
			if strings.Count(text, refused.Message) != 1 || !strings.Contains(text, "in 60 runs, such as s0") {
				t.Errorf("%s:\n%s", name, text)
			}
		}
	}
	if r.ExitStatus() != 0 {
		t.Errorf("a warning gave the exit status %d", r.ExitStatus())
	}
}

func TestWarningsStayFewAndJoin(t *testing.T) {
	var all, even, odd Warnings
	for i := range 1000 {
		run := Run{Scenario: "s", Warnings: []Warning{refused, {Kind: "slow", Message: fmt.Sprint(i / 2)}, refused}}
		if added := all.Add(run); (len(added) > 0) != (i < 2*maxMessages && i%2 == 0) {
			t.Fatalf("run %d added %v", i, added)
		}
		[]*Warnings{&even, &odd}[i%2].Add(run)
	}
	if all[0].Runs != 1000 || all[0].More || len(all[1].Messages) != maxMessages || !all[1].More {
		t.Errorf("got %+v", all)
	}
	even.Join(odd)
	if diff := cmp.Diff(all, even); diff != "" {
		t.Error(diff)
	}
}

package cli

import (
	"strings"
	"testing"

	"github.com/seatrial/seatrial/reports"
)

func TestAnnotationsAreOneLineEach(t *testing.T) {
	failed := reports.Run{Scenario: "scale-up", Verdict: reports.Fail, Violations: []reports.Violation{
		{Invariant: "converges", Reason: "stuck", Message: "100%\n::notice::db-1"},
	}}
	passed := reports.Run{Verdict: reports.Pass, Waivers: reports.WaiverUse{"no-crash": false}}
	var got strings.Builder
	annotate(&got, &reports.Report{Runs: []reports.Run{failed, failed, passed}}, "a,b.yaml")
	const want = "::error file=a%2Cb.yaml,title=converges%3A stuck::" +
		"FAIL  scale-up  converges%0A  100%25%0A  ::notice::db-1\n" +
		"::warning file=a%2Cb.yaml,title=unused-waiver::No run needed the waiver of no-crash. If that is fixed, remove it.\n"
	if got.String() != want {
		t.Errorf("got %s", &got)
	}
}

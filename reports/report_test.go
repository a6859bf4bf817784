package reports

import (
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func passing() *Report {
	return &Report{Format: 1, Target: "orders", Cluster: "sim", Runs: []Run{
		{Scenario: "scale-up", Seed: 1, Verdict: Pass, Seconds: 0.0314, Dir: "runs/scale-up-1"},
		{Scenario: "rollback", Seed: 1, Verdict: Skip, Reason: "the target does not claim rollback"},
	}}
}

func failing() *Report {
	return &Report{Format: 1, Target: "orders", Cluster: "envtest", Kubernetes: "1.34.3",
		Error: "interrupted", Runs: []Run{
			{Scenario: "scale-up", Seed: 2, Verdict: Pass, Seconds: 12.34, Dir: "runs/scale-up-2",
				NotJudged: map[string]string{"one-cluster": "the target does not claim join-marker"}},
			{Scenario: "scale-down", Seed: 2, Verdict: Fail, Seconds: 13, Dir: "runs/scale-down-2", Reason: "context canceled",
				Violations: []Violation{
					{Invariant: "leaves-before-removal", Message: "db-3 was scaled away while it was still a member.", Story: []Line{
						{Seconds: 9.5, Who: "scenario", What: "scale: 3"},
						{Seconds: 12.4, Who: "pod", What: "db-3 is terminating"},
						{Seconds: 12.6, Who: "operator", What: "update StatefulSet db: replicas 4 -> 3", AtFault: true},
					}},
					{Invariant: "no-crash", Message: "The operator panicked: <nil> & more"},
				}},
			{
				Scenario: "pod-killed", Seed: 2, Verdict: Inconclusive, Seconds: 1,
				Reason: "This never came: await: {member: 3, is: ready}\nThis never took effect: kill-pod: {member: 3}",
			},
			{Scenario: "delete", Seed: 2, Verdict: Error, Reason: "the operator exited; its log ends with:\n  no such flag"},
		}}
}

func merged() *Report {
	judged, broken := []string{"converges", "goes-quiet"},
		[]Violation{{Invariant: "converges", Message: "db-2 never became ready."}}
	notJudged := map[string]string{"one-cluster": "the target does not claim join-marker"}
	r := &Report{Target: "orders", Cluster: "envtest, sim"}
	for _, run := range []Run{
		{
			Scenario: "at-rest", Cell: "sim", Verdict: Pass,
			Waived: []Violation{{Invariant: "goes-quiet", Message: "The operator keeps writing.", Waiver: "a known bug"}},
		},
		{Scenario: "at-rest", Cell: "envtest", Verdict: Pass},
		{Scenario: "scale-down", Cell: "sim", Verdict: Pass, Needs: []string{"scale-in"}},
		{Scenario: "scale-down", Cell: "envtest", Verdict: Pass, Needs: []string{"scale-in"}},
		{Scenario: "scale-down", Cell: "envtest", Verdict: Fail, Needs: []string{"scale-in"}, Seed: 1, Violations: broken,
			Clues: []string{"update pods db-2: 403"}},
		{Scenario: "api-restart", Cell: "envtest", Verdict: Pass},
	} {
		run.Seed++
		run.Judged, run.NotJudged, run.Dir = judged, notJudged,
			fmt.Sprintf("cells/%s/runs/%s-%d", run.Cell, run.Scenario, run.Seed)
		r.Runs = append(r.Runs, run)
	}
	r.Runs = append(r.Runs, Run{Scenario: "api-restart", Seed: 1, Cell: "sim", Verdict: Skip,
		Reason: "sim cannot restart its API server"})
	return r
}

// remarked has what changes no verdict: warnings, invariants that were not exercised, and a run that a waiver cut
// short.
func remarked() *Report {
	return &Report{Target: "orders.v2", Cluster: "envtest", Kubernetes: "1.34.3", Release: "v0.2.0", Runs: []Run{
		{
			Scenario: "scale-up", Seed: 1, Verdict: Pass, Dir: "runs/scale-up-1", Warnings: []Warning{refused},
			Judged: []string{"converges"}, NotExercised: []string{"disruption-budget", "truthful-status"},
		},
		{
			Scenario: "member-down", Seed: 1, Verdict: Skip, Dir: "runs/member-down-1", Warnings: []Warning{refused},
			Judged: []string{"converges", "truthful-status"}, NotExercised: []string{"disruption-budget"},
			Reason: "converges is waived, and 2 steps were not played",
			Waived: []Violation{{Invariant: "converges", Message: "db-2 never became ready.", Waiver: "slow on CI"}},
		},
	}}
}

func certified() *Report {
	r := remarked()
	r.Score, r.certificate = Partial, everyNewKey()
	return r
}

func searched() *Report {
	run := failing().Runs[1]
	return &Report{Target: "orders", Cluster: "sim", Runs: []Run{run}, Explored: 40, Exploration: &Exploration{
		Seed: 1, Seconds: 3, States: 200, Repeated: 12,
		Coverage: []Coverage{{Kind: "crash after a write", Tried: 40, Left: 7, Equivalent: 2}},
		Findings: []Finding{
			{Invariants: violatedIn(&run), Failures: 4, Examples: []Example{{Dir: run.Dir, Steps: 3, Shrunk: true, Sure: true}}},
		},
	}}
}

func saved(t *testing.T, r *Report) map[string]string {
	t.Helper()
	dir := t.TempDir()
	if err := r.Save(dir); err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, name := range []string{"report.json", "junit.xml", "summary.md", "index.html"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(data)
	}
	return files
}

func TestGoldenOutput(t *testing.T) {
	for prefix, r := range map[string]*Report{
		"passing": passing(), "failing": failing(), "merged": merged(), "search": searched(),
		"remarked": remarked(), "certified": certified(),
	} {
		files := saved(t, r)
		for _, run := range r.Runs {
			files["terminal.txt"] += run.String()
		}
		files["terminal.txt"] += r.Summary() + "\n"
		// The style is the same in each.
		_, files["index.html"], _ = strings.Cut(files["index.html"], "</head>\n")
		if prefix == "merged" || prefix == "search" || prefix == "certified" {
			files = map[string]string{"summary.md": files["summary.md"], "index.html": files["index.html"]}
		}
		for name, got := range files {
			path := filepath.Join("testdata", prefix+"-"+name)
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
				t.Errorf("%s (-update rewrites it): %v\n%s", path, err, diff)
			}
		}
	}
}

// Unlike the golden files, testdata/v1 is never rewritten.
func TestFormat1OpensWhole(t *testing.T) {
	got, err := Load("testdata/v1")
	want := failing()
	for i := range want.Runs {
		want.Runs[i].Rules = 1
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.AllowUnexported(Report{})); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

// Nor is testdata/v2.
func TestFormat2OpensWhole(t *testing.T) {
	got, err := Load("testdata/v2")
	want := remarked()
	want.Format, want.Runs[0].Rules, want.Runs[1].Rules = 2, 2, 2
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.AllowUnexported(Report{})); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAJUnitClassHasNoDotOfAVersion(t *testing.T) {
	r := &Report{Runs: []Run{{Scenario: "s", Verdict: Pass, Cell: "envtest-1.34"}}}
	if got := saved(t, r)["junit.xml"]; !strings.Contains(got, `classname="envtest-1_34"`) {
		t.Error(got)
	}
}

func TestAnEmptyReportHasAListOfRuns(t *testing.T) {
	if got := saved(t, &Report{})["report.json"]; !strings.Contains(got, `"runs": []`) ||
		!strings.Contains(got, `"format": 2`) {
		t.Errorf("got %s", got)
	}
}

func TestBadReports(t *testing.T) {
	for text, want := range map[string]string{
		`{"format":1,`:            "unexpected end of JSON input",
		`{}`:                      "this is not a report: it has no format",
		`{"format":3,"runs":"x"}`: "the report has format 3, and this release reads up to 2",
		`{"format":1,"runs":[{"verdict":"failed"}]}`: `run 1: unknown verdict "failed"; did you mean "fail"?`,
	} {
		path := filepath.Join(t.TempDir(), "report.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(filepath.Dir(path)); fmt.Sprint(err) != path+": "+want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestExitStatus(t *testing.T) {
	for _, c := range []struct {
		verdicts []Verdict
		err      string
		want     int
	}{
		{[]Verdict{Pass, Skip}, "", 0},
		{[]Verdict{Pass, Inconclusive, Error, Fail}, "interrupted", 1},
		{[]Verdict{Pass, Inconclusive, Error}, "", 2},
		{[]Verdict{Pass}, "interrupted", 2},
		{nil, "no cluster", 2},
		{[]Verdict{Pass, Inconclusive}, "", 3},
		{[]Verdict{Skip}, "", 3},
		{nil, "", 3},
	} {
		r := Report{Error: c.err}
		for _, verdict := range c.verdicts {
			r.Runs = append(r.Runs, Run{Verdict: verdict})
		}
		if got := r.ExitStatus(); got != c.want {
			t.Errorf("%v %q: got %d, want %d", c.verdicts, c.err, got, c.want)
		}
	}
}

func TestAnOperatorsTextSteersNothing(t *testing.T) {
	run := Run{Scenario: "s", Verdict: Fail, Violations: []Violation{{
		Invariant: "no-crash", Message: "a\x1b[2J\x00\u202e\xff\rb\r\nok    forged ]]> é",
		Story: []Line{{Who: "operator", What: "one\nFAIL  two"}},
	}}}
	want := "FAIL  s  no-crash\n  a\uFFFD[2J\uFFFD\uFFFD\uFFFD\uFFFDb\n  ok    forged ]]> é\n    0.0s  operator  one FAIL  two\n"
	if got := run.String(); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	err := xml.Unmarshal([]byte(saved(t, &Report{Runs: []Run{run, {Scenario: "bare", Verdict: Fail}}})["junit.xml"]),
		&junit)
	if diff := cmp.Diff([]string{want, "FAIL  bare\n"}, junit.Failures); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

package reports

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func everyKey() *Certificate {
	return &Certificate{
		Format: 1, Score: Failure, Shortfalls: []string{"Failed: scale-up."},
		Issued:   time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC),
		Operator: Build{Name: "orders", Version: "v1.4.0", Program: "manager", Digest: "sha256:01"},
		Suite:    Build{Name: "seatrial", Version: "v0.1.0", Digest: "sha256:02"},
		Profile:  "core", Cluster: "envtest", Kubernetes: "1.34.3", Simulated: []string{"database members"}, OwnRBAC: true,
		Timeouts: map[string]string{"settle": "30s"}, Ready: Readiness{Condition: "wanted > 0 && true", SeenTrue: true},
		Waivers:   []Waiver{{Invariant: "goes-quiet", Scenarios: []string{"scale-up"}, Reason: "It polls."}},
		Sections:  []Section{{Name: "core", Score: Failure, Scenarios: 1}, {Name: "scale-in", Score: Partial}},
		Skipped:   map[string]string{"rollback": "the target does not claim rollback"},
		NotJudged: map[string]string{"one-cluster": "the target does not claim join-marker"},
		Runs: []CertifiedRun{
			{Scenario: "scale-up", Verdict: Fail, Violated: []string{"converges"}, Waived: []string{"goes-quiet"},
				Dir: "runs/scale-up-1", Trace: "sha256:03"},
		},
	}
}

func everyNewKey() *Certificate {
	c := everyKey()
	c.Format, c.Score, c.Shortfalls = 2, Partial, []string{"disruption-budget was not exercised."}
	c.Budget, c.PromisedTimeouts, c.Timeouts["quiet"] = new(99), []string{"settle"}, "2s"
	c.Settings, c.NotExercised = map[string]string{"statusResync": "true"}, []string{"disruption-budget"}
	c.Warnings = remarked().Warnings()
	return c
}

func TestTheSecondCertificateFormatStillOpens(t *testing.T) {
	got, err := LoadCertificate("testdata/v2")
	if diff := cmp.Diff(everyNewKey(), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestEveryViewOfACertificateLeadsWithTheScore(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(passing().Save(dir), everyNewKey().Save(dir)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"summary.md":       `^## seatrial certificate: partial\n`,
		"index.html":       `(?s)<title>partial: .*<h1><span[^>]*>partial<`,
		"badge.svg":        `<title>partial: `,
		"junit.xml":        `<system-out>partial: `,
		"report.json":      `^{\s+"format": 2,\s+"score": "partial"`,
		"certificate.json": `^{\s+"format": 2,\s+"score": "partial"`,
	} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !regexp.MustCompile(want).Match(text) {
			t.Errorf("%s: %v: %s", name, err, text)
		}
	}
}

func TestTheFirstCertificateFormatStillOpens(t *testing.T) {
	got, err := LoadCertificate("testdata/v1")
	if diff := cmp.Diff(everyKey(), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestACertificateThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 3, "score": {}}`:       "has format 3",
		`{"score": "success"}`:             "it has no format",
		`{"format": 1, "score": "partal"}`: `did you mean "partial"`,
		`{"format": 1, `:                   "certificate.json: unexpected end",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "certificate.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadCertificate(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestACertificateInTheTerminal(t *testing.T) {
	want := `partial: orders (version v1.4.0), core profile, on envtest with Kubernetes 1.34.3
  disruption-budget was not exercised.
  core  failure  0 of 1 passed
  Not exercised: disruption-budget.
  Judged under these conditions:
    budget           99
    timeouts.quiet   2s, the default, which never fails a slow operator
    timeouts.settle  30s, set by the target
    ready            wanted > 0 && true
    statusResync     true
    waiver           goes-quiet in scale-up: It polls.
    operator.rbac    only the operator's own roles
    simulated        database members
`
	if diff := cmp.Diff(want, everyNewKey().String()); diff != "" {
		t.Error(diff)
	}
}

func TestTheBadgeEscapesItsText(t *testing.T) {
	c := everyKey()
	c.Operator.Version, c.Profile = "</title><b a=\"&\x00", "a<b"
	var badge struct {
		Label string   `xml:"aria-label,attr"`
		Title string   `xml:"title"`
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(c.Badge(), &badge); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(badge.Title, `(version </title><b a="&`) || badge.Label != badge.Title ||
		!cmp.Equal(badge.Texts, []string{"seatrial a<b", "failure"}) {
		t.Errorf("got %+v", badge)
	}
}

package reports

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func everyKey() *Certificate {
	return &Certificate{
		Format: 1, Score: Failure, Shortfalls: []string{"Failed: scale-up."}, Issued: time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC),
		Operator: Build{Name: "orders", Version: "v1.4.0", Program: "manager", Digest: "sha256:01"},
		Suite:    Build{Name: "seatrial", Version: "v0.1.0", Digest: "sha256:02"},
		Profile:  "core", Cluster: "envtest", Kubernetes: "1.34.3", Simulated: []string{"database members"}, OwnRBAC: true,
		Timeouts: map[string]string{"settle": "30s"}, Ready: Readiness{Condition: "wanted > 0 && true", SeenTrue: true},
		Waivers:   []Waiver{{Invariant: "goes-quiet", Scenarios: []string{"scale-up"}, Reason: "It polls."}},
		Sections:  []Section{{Name: "core", Score: Failure, Scenarios: 1}, {Name: "scale-in", Score: Partial}},
		Skipped:   map[string]string{"rollback": "the target does not claim rollback"},
		NotJudged: map[string]string{"one-cluster": "the target does not claim join-marker"},
		Runs: []CertifiedRun{
			{Scenario: "scale-up", Verdict: Fail, Violated: []string{"converges"}, Waived: []string{"goes-quiet"}, Dir: "runs/scale-up-1", Trace: "sha256:03"},
		},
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
		`{"format": 2, "score": {}}`:       "has format 2",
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
	want := `  core  failure  0 of 1 passed
failure: orders (version v1.4.0), core profile, on envtest with Kubernetes 1.34.3
  Failed: scale-up.
`
	if diff := cmp.Diff(want, everyKey().String()); diff != "" {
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
	if !strings.Contains(badge.Title, `(version </title><b a="&`) || badge.Label != badge.Title || !cmp.Equal(badge.Texts, []string{"seatrial a<b", "failure"}) {
		t.Errorf("got %+v", badge)
	}
}

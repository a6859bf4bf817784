package conformance

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/redact"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var attachment = regexp.MustCompile(`<script type="application/octet-stream" id="([^"]+)">([^<]*)<`)

// readAll returns each file under a folder, and each attachment of a page, unpacked.
func readAll(t *testing.T, dir string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		texts[name] = string(data)
		for _, match := range attachment.FindAllSubmatch(data, -1) {
			unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(match[2])))
			if err != nil {
				return err
			}
			text, err := io.ReadAll(unpacked)
			if texts[string(match[1])] = string(text); err != nil {
				return err
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

// careless is a failing run whose operator spreads a secret that is longer than a story has room for.
func careless(secret string) runner.Record {
	s := tracetest.New()
	s.Running(1)
	s.Operator.Edit(tracetest.Broker, tracetest.Fields{"status.url": "db://root:" + secret})
	s.Request(trace.Request{Verb: "create", Resource: "configmaps", Code: 422, Message: "invalid value: " + secret}, 0)
	s.Ready(0, false)
	s.GiveUp(model.Settle, "")
	r := runner.Record{Log: []byte("logging in with " + secret + "\n"), Secrets: &redact.Secrets{}}
	r.Trace, _ = s.Trace()
	r.Secrets.Add(secret)
	return r
}

func TestNoOutputHasEvenTheBeginningOfASecret(t *testing.T) {
	const beginning = "hunter2"
	secret := beginning + `<&">` + strings.Repeat("x", 400)
	job := Job{Scenario: &scenarios.Scenario{Name: "careless"}, Out: t.TempDir()}
	run := judgeRecord(job, careless(secret)).redact().save()
	if err := (&reports.Report{Runs: []reports.Run{run}}).Save(job.Out); err != nil || run.Verdict != reports.Fail {
		t.Fatal(err, run)
	}
	outputs := readAll(t, job.Out)
	outputs["terminal"] = run.String()
	outputs["terminal, with no files"] = judgeRecord(Job{Scenario: job.Scenario},
		careless(secret)).redact().save().String()
	for name, text := range outputs {
		if strings.Contains(text, beginning) {
			t.Errorf("%s has the secret", name)
		}
	}
	for _, name := range []string{"terminal", "report.json", "junit.xml", "summary.md", run.Dir + "/index.html",
		"chart-data", "trace-data"} {
		if !strings.Contains(outputs[name], "REDACTED") {
			t.Errorf("%s does not show where the secret was", name)
		}
	}
}

func TestASecretThatBreaksTheTraceLeavesTheVerdict(t *testing.T) {
	job, r := Job{Scenario: &scenarios.Scenario{Name: "careless"}, Out: t.TempDir()}, careless("correct-horse")
	r.Secrets.Add(`"cluster":"main"`)
	run := judgeRecord(job, r).redact().save()
	if page := readAll(t, job.Out)[run.Dir+"/index.html"]; run.Verdict != reports.Fail || run.Reason != "" ||
		!strings.Contains(page, run.Violations[0].Invariant) {
		t.Errorf("got %s", run)
	}
}

func TestANameCannotLeadOutOfTheFolder(t *testing.T) {
	for name, valid := range map[string]bool{"scale.up_2": true, "../up": false, "a/b": false, `a\b`: false, "..": false,
		"-rf": false, "a\nb": false, "a\u202eb": false, "a\x1b[2J": false} {
		scenario, err := scenarios.Parse("own.yaml",
			[]byte("{apiVersion: seatrial.dev/v1, kind: Scenario, name: own, steps: [create: 1]}"))
		if err != nil {
			t.Fatal(err)
		}
		scenario.Name = name
		if err := (Job{Scenario: scenario}).check(); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
	}
}

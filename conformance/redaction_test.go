package conformance

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/redact"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// concludeWith saves a script's run, and returns its result, the saved trace and all outputs.
func concludeWith(t *testing.T, s *tracetest.Script, secrets ...string) (reports.Run, *trace.Trace, map[string]string) {
	t.Helper()
	job := Job{Scenario: &scenarios.Scenario{Name: "secrets"}, Out: t.TempDir()}
	r := runner.Record{Secrets: &redact.Secrets{}}
	r.Trace, _ = s.Trace()
	r.Secrets.AddFromUser(secrets...)
	run := judgeRecord(job, r).redact().save()
	saved, err := trace.Load(filepath.Join(job.Out, run.Dir, "trace.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	outputs := readAll(t, job.Out)
	outputs["terminal"] = run.String()
	return run, saved, outputs
}

// wordsOf adds each key and each string of a JSON value.
func wordsOf(value any, words map[string]bool) {
	switch value := value.(type) {
	case string:
		words[value] = true
	case []any:
		for _, item := range value {
			wordsOf(item, words)
		}
	case map[string]any:
		for key, field := range value {
			words[key] = true
			wordsOf(field, words)
		}
	}
}

func TestNoStringOfATraceChangesItsVerdictByBeingSecret(t *testing.T) {
	for want, end := range map[reports.Verdict]func(*tracetest.Script){
		reports.Pass: func(*tracetest.Script) {},
		reports.Fail: func(s *tracetest.Script) { s.Operator.Delete(tracetest.Pod(0), tracetest.Pod(1)) },
	} {
		g, s := NewWithT(t), tracetest.New()
		s.Running(2)
		end(s)
		plain, _, outputs := concludeWith(t, s)
		g.Expect(plain.Verdict).To(Equal(want))
		words := map[string]bool{}
		for line := range strings.Lines(outputs[plain.Dir+"/trace.jsonl"]) {
			var fields any
			g.Expect(json.Unmarshal([]byte(line), &fields)).To(Succeed())
			wordsOf(fields, words)
		}
		// Nobody keeps a whole expression of the target's in a Secret.
		delete(words, s.Promises.Ready)
		delete(words, s.Promises.Replicas)
		run, saved, _ := concludeWith(t, s, slices.Sorted(maps.Keys(words))...)
		g.Expect(run.Verdict).To(Equal(want), run.Reason)
		g.Expect(run.Violations).To(Equal(plain.Violations))
		g.Expect(Judge(saved).Violations).To(Equal(plain.Violations))
	}
}

func TestASecretInTheTargetsConditions(t *testing.T) {
	const password = `CANARY"0001`
	for condition, want := range map[string]reports.Verdict{
		"resource.status.login == " + strconv.Quote(password): reports.Pass,
		"resource.status.login.endsWith('0001')":              reports.Error,
	} {
		g, s := NewWithT(t), tracetest.New()
		condition = "!has(resource.status.login) || " + condition
		s.Promises.Invariants = []contract.Invariant{{Name: "login", Settled: condition}}
		s.Running(1)
		s.Operator.Edit(tracetest.Broker, tracetest.Fields{"status.login": password})
		s.Settle()
		run, _, outputs := concludeWith(t, s, password)
		g.Expect(run.Verdict).To(Equal(want), run.Reason)
		g.Expect(outputs).To(HaveEach(Not(ContainSubstring("CANARY"))))
	}
}

func TestAWarningLosesItsSecretAndKeepsItsWords(t *testing.T) {
	var secrets redact.Secrets
	secrets.AddFromUser("CANARY0002", "refused")
	run := reports.Run{Warnings: []reports.Warning{{Kind: "forbidden", Message: "refused: CANARY0002"}}}
	scrub(&run, func(text *string) { *text = secrets.ScrubProse(*text) })
	NewWithT(t).Expect(run.Warnings[0].Message).To(Equal("refused: REDACTED-1"))
}

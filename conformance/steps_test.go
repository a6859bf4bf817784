package conformance_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const header = "{apiVersion: seatrial.dev/v1, kind: Scenario, name: s, steps: [create: 1, settle, "

func TestStepsOnFieldsAndObjects(t *testing.T) {
	described, runner := simulateOrders(t, habits{poll: 5 * time.Second}.run)
	const (
		note  = "apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: "
		never = `{expect: "wanted == 9", timeout: 7s}`
	)
	for _, c := range []struct {
		steps   string
		verdict reports.Verdict
		message string
	}{
		{`set: {path: spec.replicas, value: 2}, settle, expect: "size(members) == 2"`, reports.Pass, ""},
		{`set: {path: spec.replicas, value: many}, expect: "wanted == 1"`, reports.Pass, "The API server refused set:"},
		{note + `{a: one}}, ` + note + `{b: two}}, expect: "objects.ConfigMap.exists(c, size(c.data) == 2)", ` +
			`delete-object: {kind: ConfigMap, name: note}, expect: "size(objects.ConfigMap) == 0"`, reports.Pass, ""},
		{"delete-object: {kind: ConfigMap, name: note}", reports.Inconclusive, "never took effect"},
		{never, reports.Fail, "The step's timeout is 7s."},
		{"scale: 2, {settle: {}, timeout: 1ms}", reports.Fail, "The step's timeout is 1ms."},
		{"scale: 2, {settle: {}, timeout: 5m}", reports.Pass, ""},
	} {
		g := NewWithT(t)
		s, err := described.ParseScenario("s", []byte(header+c.steps+"]}"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(scenarios.Parse("s", s.YAML())).To(Equal(s))
		run := runner.Simulate(t, conformance.Job{Scenario: s, Seed: 1})
		g.Expect(run.Verdict).To(Equal(c.verdict), "%s\n%s", c.steps, run)
		text := run.String()
		for _, w := range run.Warnings {
			text += w.Message
		}
		g.Expect(text).To(ContainSubstring(c.message), c.steps)
	}
}

func TestMistakesInThoseStepsAreNamed(t *testing.T) {
	described, _ := simulateOrders(t, orders{}.run)
	for steps, message := range map[string]string{
		"set: {path: spec.imgae, value: a}":                        `did you mean "image"?`,
		"set: {path: spec, value: {imgae: a}}":                     `did you mean "image"?`,
		"set: {path: spec.image}":                                  `set needs "value"`,
		"set: {path: spec.image, value: null}":                     "value needs a value",
		"unset: spec..image":                                       "is not a path",
		"apply: {apiVersion: v1, kind: ConfigMap}":                 "no metadata.name",
		"apply: {apiVersion: v1, kind: Node, metadata: {name: a}}": "Node is cluster-wide",
		"delete-object: {kind: Configmap, name: a}":                `did you mean "ConfigMap"?`,
		"delete-object: {kind: Order, name: shop}":                 "is the resource itself",
		`expect: "size(objects.Servce) == 1"`:                      `did you mean "Service"?`,
		"{scale: 2, timeout: 1m}":                                  "timeout must stand beside one of these",
		"timeout: 1m":                                              "timeout must stand beside one of these",
	} {
		_, err := described.ParseScenario("s", []byte(header+steps+"]}"))
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("s:1: "), ContainSubstring(message))), steps)
	}
}

func TestAnAppliedSecretReachesNoFile(t *testing.T) {
	g, out := NewWithT(t), t.TempDir()
	described, runner := simulateOrders(t, habits{poll: 5 * time.Second}.run)
	s, err := described.ParseScenario("s", []byte(header+`apply: {apiVersion: v1, kind: Secret, metadata: {name: login}, `+
		`stringData: {a: CANARY-plain}, data: {b: Q0FOQVJZLWNvZGVk}}, {expect: "wanted == 9", timeout: 1s}]}`))
	g.Expect(err).NotTo(HaveOccurred())
	run := runner.Simulate(t, conformance.Job{Scenario: s, Seed: 1, Out: out})
	clean := Not(Or(ContainSubstring("CANARY"), ContainSubstring("Q0FOQVJZ")))
	g.Expect(run.String()).To(And(clean, ContainSubstring("apply:")))
	g.Expect(filepath.Glob(filepath.Join(out, run.Dir, "*"))).To(HaveEach(WithTransform(os.ReadFile, clean)))

	saved, err := scenarios.Load(filepath.Join(out, run.Dir, "scenario.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(runner.Simulate(t, conformance.Job{Scenario: saved, Seed: 1}).Violations).To(Equal(run.Violations))
}

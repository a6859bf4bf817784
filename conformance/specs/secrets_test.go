package specs_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// withSecret is the reference's target with a Secret named login.
func withSecret(values map[string]string) *target.Target {
	t := referenceTarget()
	t.Manifests.Namespaced = append(t.Manifests.Namespaced, &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: "login"}, StringData: values,
	})
	return t
}

var _ = Describe("A user's secret", Label("sim"), func() {
	var (
		spool bytes.Buffer
		dir   string
	)
	play := func(t *target.Target, operator conformance.Operator, steps string) reports.Run {
		spool.Reset()
		out := GinkgoT().TempDir()
		run := simulator(t, operator).Simulate(suite,
			conformance.Job{Scenario: script(steps), Out: out, Taps: probe.Taps{Spool: &spool}})
		dir = filepath.Join(out, run.Dir)
		return run
	}
	read := func(name string) string {
		GinkgoHelper()
		data, err := os.ReadFile(filepath.Join(dir, name))
		Expect(err).NotTo(HaveOccurred())
		return string(data)
	}

	DescribeTable("that is an ordinary word changes neither the verdict nor the story",
		func(steps string, want reports.Verdict) {
			words, others := map[string]string{}, map[string]string{}
			for _, word := range strings.Fields("operator Ready Running postgres replicas MODIFIED member") {
				words[word], others[word] = word, ""
			}
			plain := play(withSecret(others), referenceOperator, steps)
			run := play(withSecret(words), referenceOperator, steps)
			Expect(run).To(haveVerdict(want))
			Expect(run.Violations).To(Equal(plain.Violations))
			saved, err := trace.Load(filepath.Join(dir, "trace.jsonl"))
			Expect(err).NotTo(HaveOccurred())
			Expect(conformance.Judge(saved)).To(And(haveVerdict(want), HaveField("Violations", run.Violations)))
		},
		Entry("in a run that passes", `create: 3, settle, scale: 2`, reports.Pass),
		Entry("in a run that fails", `create: 3, settle, scale: 2, expect: "false"`, reports.Fail),
	)

	It("reaches no output, however the operator copies it", func() {
		const special, key = "CANARY/sp+ec=ial&1", "-----BEGIN KEY-----\nCANARYline2AAAA\n-----END KEY-----\n"
		GinkgoT().Setenv("MY_PASSWORD", "CANARYenv3")
		GinkgoT().Setenv("AWS_SECRET_ACCESS_KEY", "CANARYaws4")
		t := withSecret(map[string]string{"special": special, "key": key})
		t.Operator.Env["PASSWORD"] = "${MY_PASSWORD}"
		basic := base64.StdEncoding.EncodeToString([]byte("u:" + special))
		careless := beside(func(ctx context.Context, env conformance.Env, client kubernetes.Interface) {
			copies := map[string]string{
				"dsn": "db://u:" + url.QueryEscape(special) + "@db", "yaml": strings.ReplaceAll(key, "\n", "\n  "),
				"basic": basic, "env": env.Getenv("PASSWORD") + env.Getenv("AWS_SECRET_ACCESS_KEY"),
			}
			env.Logger.Info("Starting", "with", copies)
			_, _ = client.CoreV1().ConfigMaps(env.Namespace).Create(ctx, &corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Name: "copies"}, Data: copies,
				BinaryData: map[string][]byte{"raw": []byte(special)},
			}, metav1.CreateOptions{})
		})
		Expect(play(t, careless, "create: 1")).To(haveVerdict(reports.Pass))
		Expect([]string{read("trace.jsonl"), read("operator.log"), spool.String()}).To(HaveEach(And(
			MatchRegexp(`db://u:REDACTED-\d+@db`), Not(ContainSubstring("CANARY")), Not(ContainSubstring(basic[4:12])),
			Not(ContainSubstring(base64.StdEncoding.EncodeToString([]byte("CANARY")))),
		)))
	})
})

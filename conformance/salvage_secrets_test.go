package conformance

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/conformance/internal/record"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestSalvageLeavesNoSecretInTheLastOutput(t *testing.T) {
	g, one := NewWithT(t), 1
	var spool bytes.Buffer
	e := engine.Real()
	defer e.Close()
	recorder := record.New(e, record.NewSpool(&spool))
	g.Expect(recorder.Begin(trace.Header{Format: trace.Format, Scenario: "dies", Namespace: "the-namespace",
		Promises: []byte(`{"ready": "true"}`)})).To(Succeed())
	recorder.Watch(trace.Main).Changed(kube.Change{Type: "ADDED", Object: &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: "login", Namespace: "the-namespace"},
		Data: map[string][]byte{"password": []byte("hunter2hunter2"), "key": []byte("hunter3 begins\nhunter3 ends"),
			"where": []byte("the-namespace")},
	}})
	recorder.Drain(func(*trace.Event, bool) {})
	g.Expect(spool.String()).NotTo(ContainSubstring("hunter"))
	output := "in the-namespace with hunter2hunter2\npanic: bad key hunter3 begins\n\thunter3 ends\n\ngoroutine 9 [running]:\nmain.login()\n\t/src/main.go:7 +0x1\n"

	for want, spool := range map[string]io.Reader{"in the-namespace with REDACTED": &spool,
		"main.login()\n\t/src/main.go:7": nil} {
		out := t.TempDir()
		job := Job{Scenario: &scenarios.Scenario{Name: "dies", Steps: []scenarios.Step{{Create: &one}}}, Out: out}
		result := salvage(job, spool, []byte(output), errors.New("the worker died"))
		g.Expect(result.String()).NotTo(ContainSubstring("hunter"))
		g.Expect(os.ReadFile(filepath.Join(out, result.Dir, "operator.log"))).
			To(And(ContainSubstring(want), Not(ContainSubstring("hunter"))))
		g.Expect(os.ReadFile(filepath.Join(out, result.Dir, "index.html"))).NotTo(ContainSubstring("hunter"))
	}
}

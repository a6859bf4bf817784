package conformance_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/ginkgoadapter"
	"github.com/seatrial/seatrial/reports"
)

const ordersTarget = "testdata/orders.yaml"

func runOne(t *testing.T, operator conformance.Operator, scenario string) reports.Run {
	t.Helper()
	cases, err := conformance.Suite{Target: ordersTarget, Operator: operator, Scenarios: []string{scenario}}.Cases()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return cases[0].Run(t.Context(), t)
}

// The target is the manual's first example, unchanged.
func TestTheFirstExampleWorksAsWritten(t *testing.T) {
	g := NewWithT(t)
	manual, err := os.ReadFile("../docs/reference/targets.md")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(ordersTarget)).
		To(WithTransform(func(example []byte) bool { return strings.Contains(string(manual), string(example)) }, BeTrue()))

	dir := t.TempDir()
	self, err := os.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.CopyFS(dir, os.DirFS("testdata"))).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(dir, "bin"), 0o755)).To(Succeed())
	g.Expect(os.Symlink(self, filepath.Join(dir, "bin/manager"))).To(Succeed())
	cases, err := conformance.Suite{
		Target: filepath.Join(dir, "orders.yaml"), Scenarios: []string{"scale-down", "rolling-update", "delete"},
	}.Cases()
	g.Expect(err).NotTo(HaveOccurred())

	results := make([]reports.Run, len(cases))
	var runs sync.WaitGroup
	for i, c := range cases {
		runs.Go(func() { results[i] = c.Run(t.Context(), t) })
	}
	runs.Wait()
	g.Expect(results).To(HaveEach(HaveField("Verdict", reports.Pass)))
}

func TestASuiteNamesWhatIsWrongWithIt(t *testing.T) {
	misspelt := filepath.Join(t.TempDir(), "slip.yaml")
	text := "apiVersion: seatrial.dev/v1\nkind: Scenario\nname: slip\nsteps:\n- create: 1\n- patch: {spec: {imgae: x}}\n"
	NewWithT(t).Expect(os.WriteFile(misspelt, []byte(text), 0o600)).To(Succeed())
	for want, suite := range map[string]conformance.Suite{
		"slip.yaml:6: the CRD has no spec.imgae": {Target: ordersTarget, Scenarios: []string{misspelt}},
		"needs the path of a Target":             {},
		"must not be negative":                   {Target: ordersTarget, Seeds: -1},
		"absent.yaml":                            {Target: "absent.yaml"},
		"mine.yaml":                              {Target: ordersTarget, Scenarios: []string{"mine.yaml"}},
		`did you mean "scale-up"`:                {Target: ordersTarget, Scenarios: []string{"sacle-up"}},
	} {
		NewWithT(t).Expect(suite.Cases()).Error().To(MatchError(ContainSubstring(want)))
	}
}

// failingOut makes the two tests below run, and fail. It is the folder for their files.
const failingOut = "SEATRIAL_TEST_FAILING_OUT"

func failingSuite(t *testing.T) conformance.Suite {
	if os.Getenv(failingOut) == "" {
		t.Skip("it is run by TestAFailureTellsItsStory")
	}
	return conformance.Suite{
		Target: ordersTarget, Operator: orders{boastful: true}.run, Scenarios: []string{"member-down", "rollback", "delete"},
		Out: os.Getenv(failingOut),
	}
}

func TestFailingPlainly(t *testing.T) { conformance.Test(t, failingSuite(t)) }

func TestFailingInGinkgo(t *testing.T) {
	ginkgoadapter.Describe(t, "orders", failingSuite(t))
	RunSpecs(t, "orders")
}

func TestAFailureTellsItsStory(t *testing.T) {
	for test, tally := range map[string]string{
		"TestFailingPlainly":  `(?s)FAIL: \w+/member-down.*SKIP: \w+/rollback.*PASS: \w+/delete`,
		"TestFailingInGinkgo": `1 Passed \| 1 Failed \| 0 Pending \| 1 Skipped`,
	} {
		g, out := NewWithT(t), t.TempDir()
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+test, "-ginkgo.no-color")
		cmd.Env = append(os.Environ(), failingOut+"="+out)
		output, err := cmd.CombinedOutput()
		g.Expect(err).To(MatchError("exit status 1"))
		files := filepath.Join(out, "runs", "member-down-1")
		g.Expect(string(output)).
			To(And(MatchRegexp(tally), ContainSubstring("FAIL  member-down  truthful-status"),
				ContainSubstring("files  "+files)))
		g.Expect(filepath.Join(files, "trace.jsonl")).To(BeARegularFile())
		g.Expect(filepath.Join(out, "runs", "delete-1")).NotTo(BeAnExistingFile())
	}
}

func TestAnOperatorThatHoldsTheClockIsShown(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	// It stays open, as the runs stay behind.
	outside := make(chan struct{})
	for want, hold := range map[string]func(){
		"waits on a socket":    func() { _, _ = listener.Accept() },
		"from outside the run": func() { <-outside },
		"waits for a mutex": func() {
			var mu sync.Mutex
			for range 2 {
				go func() {
					mu.Lock()
					defer mu.Unlock()
					time.Sleep(time.Second)
				}()
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			conformance.Hurry(t)
			result := runOne(t, func(ctx context.Context, _ conformance.Env) error {
				hold()
				<-ctx.Done()
				return nil
			}, "scale-up")
			g := NewWithT(t)
			g.Expect(result).To(And(HaveField("Verdict", reports.Error), HaveField("Scenario", "scale-up")))
			g.Expect(result.Reason).To(And(HavePrefix("virtual time stood still"), ContainSubstring(want),
				ContainSubstring("suite_test.go:")))
		})
	}
	NewWithT(t).Expect(runOne(t, orders{}.run, "scale-up")).
		To(HaveField("Verdict", reports.Pass), "a later run is not held up")
}

func TestImportingConformanceBringsNoGinkgo(t *testing.T) {
	imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Fields(string(imports))).To(And(
		ContainElement("github.com/seatrial/seatrial/clusters/memory"),
		Not(ContainElement(MatchRegexp(`^github.com/onsi|^sigs.k8s.io/kind`))),
	))
}

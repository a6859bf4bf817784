package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/reports"
)

func scenario(steps ...string) string {
	return "apiVersion: seatrial.dev/v1\nkind: Scenario\nname: mine\nsteps:\n  - " + strings.Join(steps, "\n  - ") + "\n"
}

// writeTarget puts a copy of the reference's target in the folder, with another command.
func (f folder) writeTarget(command ...string) {
	GinkgoHelper()
	Expect(os.CopyFS(string(f), reference.Files)).To(Succeed())
	original, err := os.ReadFile(f.path("target.yaml"))
	Expect(err).NotTo(HaveOccurred())
	list, err := json.Marshal(command)
	Expect(err).NotTo(HaveOccurred())
	f.write("target.yaml", strings.Replace(string(original), "[reference-operator]", string(list), 1))
}

var _ = Describe("seatrial", func() {
	var here folder
	BeforeEach(func() { here = newFolder() })

	Describe("run", func() {
		It("writes the report and each run's files", func() {
			Expect(here.seatrial("run", "scale-up", "--seed", "7")).
				To(And(HaveField("Status", 0), HaveField("Out", ContainSubstring("1 passed, 0 failed"))))
			Expect(here.report().Runs).To(ConsistOf(And(HaveField("Seed", int64(7)), HaveField("Dir", "runs/scale-up-7"))))
			for _, name := range []string{"junit.xml", "runs/scale-up-7/trace.jsonl", "runs/scale-up-7/scenario.yaml",
				"runs/scale-up-7/operator.log"} {
				Expect(here.path(filepath.Join("reports/out", name))).To(BeARegularFile())
			}
		})

		It("folds the seeds that pass, and keeps no files of them", func() {
			Expect(here.seatrial("run", "pod-killed", "--seeds", "3").Out).To(ContainSubstring("ok    pod-killed  3 seeds"))
			Expect(here.report().Count(reports.Pass)).To(Equal(3))
			Expect(here.path("reports/out/runs")).NotTo(BeAnExistingFile())
		})

		It("shows the write at fault, and a command that shows it again", func() {
			failed := here.seatrial("run", "shrink-during-rollout", "--bug", "skip-decommission-during-rollout")
			Expect(failed.Status).To(Equal(1))
			Expect(failed.Out).To(MatchRegexp(`> +[\d.]+s  operator  update StatefulSet db: replicas 4 -> 3\n`))
			_, again, _ := strings.Cut(failed.Out, "again     seatrial ")
			again, _, _ = strings.Cut(again, "\n")

			replayed := here.seatrial(strings.Fields(again)...)
			Expect(replayed.Status).To(Equal(1))
			Expect(replayed.Out).To(
				HaveSuffix("The violation of leaves-before-removal came back.\nThe trace is the same, byte for byte.\n"))

			Expect(here.seatrial(append(strings.Fields(again), "--out", "reports/out")...).Err).
				To(ContainSubstring("would overwrite"))

			fixed := here.seatrial(append(strings.Fields(again), "--bug=")...)
			Expect(fixed.Status).To(Equal(0))
			Expect(fixed.Out).To(MatchRegexp(`did not come back.\nThe traces first part at line \d+.\n$`))
		})

		It("exits 3 if a fault never fires", func() {
			here.write("mine.yaml", scenario("create: 1", "api-error: {resource: ingresses}"))
			Expect(here.seatrial("run", "mine.yaml")).
				To(And(HaveField("Status", 3), HaveField("Out", ContainSubstring("never took effect"))))
		})

		It("exits 3 if nothing ran", func() {
			here.writeTarget("never-started")
			here.replace("target.yaml", "  - rollback\n", "")
			Expect(here.seatrial("run", "--target", "target.yaml", "rollback")).To(And(
				HaveField("Status", 3), HaveField("Out", ContainSubstring("does not claim rollback"))))
		})

		DescribeTable("tests a user's binary with a user's scenario, and touches no other cluster", func(cluster string) {
			here.writeTarget(self(), "reference-operator")
			here.write("mine.yaml", scenario("create: 2", "await: {member: 1, is: ready}", "scale: 1"))
			here.write("kubeconfig", "this is not a kubeconfig, and must never be read")
			env := []string{"KUBECONFIG=" + here.path("kubeconfig"), "USE_EXISTING_CLUSTER=true"}
			Expect(finish(here.start(env, "run", "--target", "target.yaml", "--cluster", cluster, "mine.yaml")).Status).
				To(Equal(0))
			Expect(here.report()).To(And(HaveField("Cluster", cluster),
				HaveField("Runs", ConsistOf(HaveField("Verdict", reports.Pass)))))
		}, Entry("in memory", "sim"), Entry("on envtest", "envtest"))

		It("catches the panic of a binary", func() {
			here.writeTarget(self(), "reference-operator", "--bug=assume-statefulset-exists")
			target, err := os.ReadFile(here.path("target.yaml"))
			Expect(err).NotTo(HaveOccurred())
			here.write("target.yaml", string(target)+"timeouts: {settle: 5s}\n")
			Expect(here.seatrial("run", "--target", "target.yaml", "scale-up")).
				To(And(HaveField("Status", 1), HaveField("Out", ContainSubstring("nil pointer dereference"))))
		})

		It("exits 2 with the last words of an operator that exits at its start", func() {
			here.writeTarget("sh", "-c", "echo no licence key >&2; exit 7")
			Expect(here.seatrial("run", "--target", "target.yaml", "scale-up")).To(And(
				HaveField("Status", 2), HaveField("Out",
					And(ContainSubstring("exit status 7"), ContainSubstring("no licence key")))))
		})

		It("stops the operator on Ctrl-C, and still writes a report", func() {
			here.writeTarget("sh", "-c", fmt.Sprintf("echo $$ > pid; exec %q reference-operator", self()))
			here.write("mine.yaml", scenario("create: 1", "wait: 1h"))
			session := here.start(nil, "run", "--target", "target.yaml", "mine.yaml")
			var pid int
			Eventually(func() (err error) {
				text, _ := os.ReadFile(here.path("pid"))
				pid, err = strconv.Atoi(strings.TrimSpace(string(text)))
				return err
			}).WithTimeout(time.Minute).Should(Succeed())

			Expect(finish(session.Interrupt())).
				To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring("interrupted"))))
			Expect(syscall.Kill(pid, 0)).To(MatchError(syscall.ESRCH))
			Expect(here.report().Runs).To(ConsistOf(HaveField("Verdict", reports.Error)))
		})
	})

	DescribeTable("refuses bad input with status 2, and writes nothing", func(message string, args ...string) {
		here.write("typo.yaml", scenario("create: 3", "sacle: 2"))
		here.write("twin.yaml", strings.Replace(scenario("create: 3"), "mine", "scale-up", 1))
		Expect(here.seatrial(args...)).To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring(message))))
		Expect(here.path("reports")).NotTo(BeAnExistingFile())
	},
		Entry(nil, `typo.yaml:6: unknown step "sacle"; did you mean "scale"?`, "run", "typo.yaml"),
		Entry(nil, `typo.yaml:6: unknown step "sacle"`, "lint", "twin.yaml", "typo.yaml"),
		Entry(nil, "absent.yaml: no such file", "run", "absent.yaml"),
		Entry(nil, "absent.yaml: no such file", "run", "--target", "absent.yaml"),
		Entry(nil, `did you mean "scale-up"?`, "run", "scale-upp"),
		Entry(nil, "is also that of scale-up", "run", "scale-up", "twin.yaml"),
		Entry(nil, `did you mean "keep-leftover-pilots"?`, "run", "--bug", "keep-leftover-pilot"),
		Entry(nil, "cannot be used with a target file", "run", "--target", "x.yaml", "--bug", "keep-leftover-pilots"),
		Entry(nil, `did you mean "envtest"?`, "run", "--cluster", "envtst"),
		Entry(nil, "are for --cluster kind", "run", "--keep"),
		Entry(nil, "the simulator follows", "run", "--kubernetes", "1.3"),
		Entry(nil, "--seeds must be at least 1", "run", "--seeds", "0"),
		Entry(nil, "unknown flag", "run", "--sed", "1"),
		Entry(nil, "not the folder of a run", "replay", "."),
		Entry(nil, `did you mean "bugs"?`, "list", "bug"),
		Entry(nil, "conda-forge", "setup", "--from", "nowhere"),
	)

	It("lints both kinds of file", func() {
		here.writeTarget("never-started")
		here.write("mine.yaml", scenario("create: 3"))
		Expect(here.seatrial("lint", "target.yaml", "mine.yaml")).
			To(And(HaveField("Status", 0), HaveField("Out", MatchRegexp("target reference.*\n.*scenario mine"))))
	})

	DescribeTable("lists", func(what, one string) {
		Expect(here.seatrial("list", what).Out).To(MatchRegexp(`(?m)^` + one + `  +\S`))
		var items []struct{ Name string }
		Expect(json.Unmarshal([]byte(here.seatrial("list", what, "--json").Out), &items)).To(Succeed())
		Expect(items).To(ContainElement(HaveField("Name", one)))
	},
		Entry(nil, "scenarios", "reverse-scale-down"), Entry(nil, "invariants", "one-cluster"),
		Entry(nil, "bugs", "report-ready-early"), Entry(nil, "features", "join-marker"),
	)

	It("reads the run.json of format 1", func() {
		Expect(os.CopyFS(here.path("run"), os.DirFS("testdata/run-v1"))).To(Succeed())
		Expect(here.seatrial("replay", "run")).To(And(HaveField("Status", 0), HaveField("Out", And(
			HavePrefix("reference with the bug report-ready-early on sim 1.34: 1 scenario, seed 5"),
			ContainSubstring("warning (slow-status)"),
		))))
	})
})

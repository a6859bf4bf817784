package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/reports"
)

// descendants returns the command line of each process under one, by its folder in /proc.
func descendants(pid string) map[string]string {
	found := map[string]string{}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			found[child] = commandLine(child)
			maps.Copy(found, descendants(child))
		}
	}
	return found
}

// commandLine is empty once the process has ended.
func commandLine(pid string) string {
	line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	return strings.ReplaceAll(string(line), "\x00", " ")
}

var _ = Describe("after a mishap", func() {
	var here folder
	BeforeEach(func() {
		if _, err := os.Stat("/proc/thread-self/children"); err != nil {
			Skip("these look for processes in /proc, which " + runtime.GOOS + " does not show here")
		}
		here = newFolder()
		Expect(os.Mkdir(here.path("tmp"), 0o700)).To(Succeed())
	})

	DescribeTable("nothing is left running, and no report is lost or passes for another",
		func(cluster string, signal syscall.Signal) {
			// The operator ignores SIGTERM, and has a child in a session of its own.
			here.writeTarget("sh", "-c", fmt.Sprintf("trap '' TERM; setsid sleep 987 & %q reference-operator", self()))
			here.write("mine.yaml", scenario("create: 1", "wait: 1h"))
			Expect((&reports.Report{Target: "earlier", Cluster: "sim"}).Save(here.path("reports/out"))).To(Succeed())
			// etcd's sockets need a short path.
			tmp, err := os.MkdirTemp("", "mishap")
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(os.RemoveAll, tmp)
			session := here.start([]string{"TMPDIR=" + tmp}, "run", "--target", "target.yaml", "--cluster", cluster, "mine.yaml")
			var started map[string]string
			Eventually(func() map[string]string {
				started = descendants(fmt.Sprint(session.Command.Process.Pid))
				return started
			}).WithTimeout(5 * time.Minute).WithPolling(100 * time.Millisecond).
				Should(ContainElements(HavePrefix("sleep 987"), HavePrefix(self()+" reference-operator")))

			Expect(here.seatrial("run", "scale-up")).
				To(And(HaveField("Status", 2), HaveField("Err", ContainSubstring("another seatrial is writing to reports/out"))))

			ended := finish(session.Signal(signal))
			for pid := range started {
				Eventually(commandLine).WithArguments(pid).WithTimeout(time.Minute).Should(BeEmpty())
			}
			Eventually(os.ReadDir).WithArguments(tmp).WithTimeout(time.Minute).Should(BeEmpty())
			Expect(reports.Load(here.path("reports/out/.earlier/1"))).To(HaveField("Target", "earlier"))
			if signal == syscall.SIGKILL {
				Expect(filepath.Glob(here.path("reports/out/[^.]*"))).To(BeEmpty())
			} else {
				Expect(ended.Status).To(Equal(2))
				Expect(here.report()).To(And(HaveField("Error", "interrupted"),
					HaveField("Runs", ConsistOf(HaveField("Verdict", reports.Error)))))
			}
		},
		Entry("Ctrl-C on sim", "sim", syscall.SIGINT), Entry("SIGTERM on sim", "sim", syscall.SIGTERM),
		Entry("SIGKILL on sim", "sim", syscall.SIGKILL),
		Entry("SIGTERM on envtest", "envtest", syscall.SIGTERM), Entry("SIGKILL on envtest", "envtest", syscall.SIGKILL),
	)

	It("leaves no worker when it is killed", func() {
		session := here.start(nil, "run", "scale-up", "--seeds", "100000", "--parallel", "1")
		var started map[string]string
		Eventually(func() map[string]string {
			started = descendants(fmt.Sprint(session.Command.Process.Pid))
			return started
		}).WithTimeout(time.Minute).Should(ContainElement(HavePrefix(self() + " worker")))
		finish(session.Kill())
		for pid := range started {
			Eventually(commandLine).WithArguments(pid).WithTimeout(time.Minute).Should(BeEmpty())
		}
	})

	shell := func(before ...string) func(script string) ([]byte, error) {
		return func(script string) ([]byte, error) {
			line := slices.Concat(before, []string{"sh", "-c", script, self()})
			cmd := exec.Command(line[0], line[1:]...)
			cmd.Dir, cmd.Env = string(here), append(os.Environ(), asCommand+"=1")
			return cmd.CombinedOutput()
		}
	}

	DescribeTable("an operator's flood ends its run, and is named", func(what string, status int, reason string) {
		here.writeTarget(self(), asOperator, "--floods="+what)
		here.write("mine.yaml", scenario("create: 1", "wait: 1h"))
		Expect(here.seatrial("run", "--target", "target.yaml", "mine.yaml")).
			To(And(HaveField("Status", status), HaveField("Out", MatchRegexp(reason))))
	},
		Entry(nil, "logs", 2, "the operator floods its log"),
		Entry(nil, "large-writes", 1,
			`(?s)goes-quiet.*to configmaps flood-0 .*> .*over 32 MiB, most of it in the kind ConfigMap`),
		Entry(nil, "watches", 1, `(?s)goes-quiet.*hot loop: it sent "watch configmaps".*2001 requests and watches open`),
	)

	It("blames nobody for the time in which it was suspended", func() {
		here.writeTarget(self(), "reference-operator")
		here.write("mine.yaml", scenario("create: 3", "settle", "crashloop: {member: 1}", "wait: status"))
		session := here.start(nil, "run", "--target", "target.yaml", "mine.yaml")
		Eventually(func() map[string]string { return descendants(fmt.Sprint(session.Command.Process.Pid)) }).
			WithTimeout(time.Minute).Should(ContainElement(HavePrefix(self() + " reference-operator")))
		session.Signal(syscall.SIGSTOP)
		time.Sleep(4 * time.Second)
		Expect(finish(session.Signal(syscall.SIGCONT)).Status).To(BeElementOf(0, 3))
		Expect(os.ReadFile(here.path("reports/out/runs/mine-1/trace.jsonl"))).To(ContainSubstring(`"suspension"`))
	})

	It("writes its report though its reader has gone", func() {
		Expect(shell()(`"$0" run scale-up | true`)).To(BeEmpty())
		Expect(here.report().Count(reports.Pass)).To(Equal(1))
	})

	It("says that the disk is full, and leaves only whole files", func() {
		apart := shell("unshare", "--map-root-user", "--mount")
		if output, err := apart("mount -t tmpfs none tmp"); err != nil {
			Skip(fmt.Sprintf("no small disk can be mounted: %v: %s", err, output))
		}
		Expect((&reports.Report{Target: "earlier", Cluster: "sim"}).Save(here.path("earlier"))).To(Succeed())
		output, err := apart(`mount -t tmpfs -o size=100k none tmp && cp earlier/* tmp &&
			{ "$0" run scale-up --out tmp; echo "status $?"; cat /dev/zero > tmp/filler; "$0" run scale-up --out tmp; echo "status $?"; cp -R tmp copy; }`)
		Expect(err).NotTo(HaveOccurred(), "%s", output)
		Expect(string(output)).To(MatchRegexp(`(?s)ERROR  scale-up\n  writing tmp/runs/scale-up-1/[^\n]*no space left on device\n.*status 2\n.*cannot write to tmp: no space left on device\nstatus 2\n`))
		Expect(reports.Load(here.path("copy/.earlier/1"))).To(HaveField("Target", "earlier"))
		Expect(reports.Load(here.path("copy"))).To(HaveField("Runs", ConsistOf(HaveField("Verdict", reports.Error))))
		Expect(filepath.Glob(here.path("copy/runs/*/.*"))).To(BeEmpty())
	})
})

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/seatrial/seatrial/reports"
)

// asCommand makes the test binary act as seatrial, which saves linking it again.
const asCommand = "SEATRIAL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asOperator {
		os.Exit(runOperator(os.Args[2:]))
	}
	// An operator inherits no such variable, so the reference is known by its command.
	if os.Getenv(asCommand) != "" || len(os.Args) > 1 && os.Args[1] == "reference-operator" {
		main()
	}
	os.Exit(m.Run())
}

func TestCommand(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "seatrial")
}

// folder is a user's working folder, outside the checkout.
type folder string

func newFolder() folder { return folder(GinkgoT().TempDir()) }

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) write(name, content string) {
	GinkgoHelper()
	Expect(os.WriteFile(f.path(name), []byte(content), 0o600)).To(Succeed())
}

func self() string {
	GinkgoHelper()
	path, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	return path
}

func (f folder) start(env []string, args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(self(), args...)
	cmd.Dir, cmd.Env = string(f), append(append(os.Environ(), asCommand+"=1"), env...)
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { <-session.Interrupt().Exited })
	return session
}

type outcome struct {
	Status   int
	Out, Err string
}

func finish(session *gexec.Session) outcome {
	<-session.Exited
	return outcome{Status: session.ExitCode(), Out: string(session.Out.Contents()), Err: string(session.Err.Contents())}
}

func (f folder) seatrial(args ...string) outcome {
	GinkgoHelper()
	return finish(f.start(nil, args...))
}

func (f folder) report() *reports.Report {
	GinkgoHelper()
	report, err := reports.Load(f.path("reports/out"))
	Expect(err).NotTo(HaveOccurred())
	return report
}

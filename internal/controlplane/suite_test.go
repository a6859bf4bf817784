package controlplane_test

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
)

const harnessVariable = "CONTROLPLANE_TEST_HARNESS"

// TestMain doubles as a harness that a spec can interrupt and kill.
func TestMain(m *testing.M) {
	binaries := os.Getenv(harnessVariable)
	if binaries == "" {
		os.Exit(m.Run())
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	plane, err := controlplane.Start(context.Background(), controlplane.Options{Binaries: binaries})
	if err != nil {
		panic(err)
	}
	fmt.Println("started")
	for range interrupts {
		answer, err := kubernetes.NewForConfigOrDie(
			plane.Config()).RESTClient().Get().AbsPath("/readyz").DoRaw(context.Background())
		fmt.Printf("after Ctrl-C: %s %v\n", answer, err)
	}
	_ = plane.Stop()
}

func TestControlPlane(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "controlplane")
}

var found binaries.Found

var _ = BeforeSuite(func(ctx SpecContext) {
	var err error
	found, err = binaries.Find(ctx, binaries.Options{Progress: GinkgoWriter})
	Expect(err).NotTo(HaveOccurred())
})

// site is a folder of binaries that note their process numbers, and the TMPDIR of the planes that use them.
type site struct{ binaries, temp string }

// newSite runs the real binaries, except where scripts gives something else to do.
func newSite(scripts map[string]string) site {
	s := site{binaries: filepath.Join(GinkgoT().TempDir(), "it's here"), temp: GinkgoT().TempDir()}
	GinkgoT().Setenv("TMPDIR", s.temp)
	Expect(os.Mkdir(s.binaries, 0o755)).To(Succeed())
	for _, name := range []string{"etcd", "kube-apiserver"} {
		run := fmt.Sprintf(`exec %q "$@"`, filepath.Join(found.Dir, name))
		script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && %s\necho $$ >>\"$0.pids\"\n%s\n%[1]s\n",
			run, scripts[name])
		Expect(os.WriteFile(filepath.Join(s.binaries, name), []byte(script), 0o755)).To(Succeed())
	}
	return s
}

// started returns the processes that were ever started as name.
func (s site) started(name string) (pids []int) {
	data, _ := os.ReadFile(filepath.Join(s.binaries, name+".pids"))
	for field := range strings.FieldsSeq(string(data)) {
		pid, err := strconv.Atoi(field)
		Expect(err).NotTo(HaveOccurred())
		pids = append(pids, pid)
	}
	return pids
}

func (s site) running() (pids []int) {
	for _, pid := range append(s.started("etcd"), s.started("kube-apiserver")...) {
		// An orphan stays a zombie in a container whose first process reaps nothing.
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (s site) files() ([]os.DirEntry, error) { return os.ReadDir(s.temp) }

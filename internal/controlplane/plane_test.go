package controlplane_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/controlplane"
)

var _ = Describe("A running plane", Ordered, func() {
	var (
		here   site
		plane  *controlplane.Plane
		client *kubernetes.Clientset
	)

	// Each of these variables would fail the start if it were heeded, and so would the ended context.
	BeforeAll(func() {
		here = newSite(map[string]string{"etcd": `printf '%s\n' "$@" >"$0.args"`})
		GinkgoT().Setenv("USE_EXISTING_CLUSTER", "true")
		GinkgoT().Setenv("KUBECONFIG", filepath.Join(here.binaries, "missing"))
		GinkgoT().Setenv("TEST_ASSET_ETCD", filepath.Join(here.binaries, "missing"))
		GinkgoT().Setenv("ETCD_SNAPSHOT_COUNT", "many")
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		var err error
		plane, err = controlplane.Start(ctx, controlplane.Options{Binaries: here.binaries})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(plane.Stop)
		client = kubernetes.NewForConfigOrDie(plane.Config())
	})

	It("serves its version on loopback", func() {
		Expect(url.Parse(plane.Config().Host)).To(HaveField("Hostname()", "127.0.0.1"))
		Expect(client.ServerVersion()).To(HaveField("GitVersion", HavePrefix("v"+plane.Version())))
	})

	It("wants a credential", func(ctx SpecContext) {
		stranger := kubernetes.NewForConfigOrDie(rest.AnonymousClientConfig(plane.Config()))
		_, err := stranger.CoreV1().Secrets("default").List(ctx, metav1.ListOptions{})
		Expect(err).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
	})

	It("keeps etcd on sockets in a private folder", func() {
		Expect(os.ReadFile(filepath.Join(here.binaries, "etcd.args"))).NotTo(MatchRegexp(`listen-(client|peer)-urls=.*http`))
		sockets, err := filepath.Glob(filepath.Join(here.temp, "*", "localhost:*"))
		Expect(err).NotTo(HaveOccurred())
		Expect(sockets).To(HaveLen(2))
		Expect(os.Stat(filepath.Dir(sockets[0]))).To(HaveField("Mode()", os.ModeDir|0o700))
	})

	It("restarts only the API server, and keeps its address, credential and objects", func(ctx SpecContext) {
		pod, err := client.CoreV1().Pods("default").Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "without-a-service-account"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: "db"}}},
		}, metav1.CreateOptions{})
		Expect(err).NotTo(HaveOccurred())

		Expect(plane.RestartAPI(ctx)).To(Succeed())

		Expect(here.started("kube-apiserver")).To(HaveLen(2))
		Expect(here.running()).To(ConsistOf(here.started("etcd")[0], here.started("kube-apiserver")[1]))
		Expect(client.CoreV1().Pods("default").Get(ctx, pod.Name, metav1.GetOptions{})).To(HaveField("UID", pod.UID))
	})

	It("leaves nothing behind when stopped", func(ctx SpecContext) {
		Expect(plane.Stop()).To(Succeed())
		Expect(here.running()).To(BeEmpty())
		Expect(here.files()).To(BeEmpty())
		Expect(plane.RestartAPI(ctx)).To(MatchError(ContainSubstring("stopped")))
	})
})

var _ = Describe("Start", func() {
	It("names a missing binary", func(ctx SpecContext) {
		_, err := controlplane.Start(ctx, controlplane.Options{Binaries: GinkgoT().TempDir()})
		Expect(err).To(MatchError(HaveSuffix("has no etcd")))
	})

	DescribeTable("shows the log of a process that exits", func(ctx SpecContext, name string) {
		here := newSite(map[string]string{name: "echo first; echo out of disk >&2; exit 1"})
		_, err := controlplane.Start(ctx, controlplane.Options{Binaries: here.binaries})
		Expect(err).To(MatchError(name + " exited while starting; its log ends:\n    first\n    out of disk"))
		Expect(here.running()).To(BeEmpty())
		Expect(here.files()).To(BeEmpty())
	}, Entry(nil, "etcd"), Entry(nil, "kube-apiserver"))

	DescribeTable("can be cancelled while it waits for", func(name string) {
		here := newSite(map[string]string{name: "exec sleep 600"})
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		result := make(chan error, 1)
		go func() {
			_, err := controlplane.Start(ctx, controlplane.Options{Binaries: here.binaries})
			result <- err
		}()
		Eventually(here.started).WithArguments(name).Should(HaveLen(1))
		cancel()
		Eventually(result).Should(Receive(MatchError(context.Canceled)))
		Expect(here.running()).To(BeEmpty())
		Expect(here.files()).To(BeEmpty())
	}, Entry(nil, "etcd"), Entry(nil, "kube-apiserver"))
})

var _ = It("A plane outlasts Ctrl-C, but not a harness that is killed", func() {
	here := newSite(nil)
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), harnessVariable+"="+here.binaries)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	harness, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { harness.Kill() })
	Eventually(harness).Should(gbytes.Say("started"))

	Expect(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)).To(Succeed()) // the whole group, as a terminal does
	Eventually(harness).Should(gbytes.Say("after Ctrl-C: ok <nil>"))
	Expect(here.running()).To(HaveLen(2))

	harness.Kill()
	Eventually(here.running).Should(BeEmpty())
	Eventually(here.files).Should(BeEmpty())
})

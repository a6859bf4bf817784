package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/internal/kube"
)

// BenchmarkServe times a fresh process until it has answered, and then its first pod until that is ready and until it
// is gone.
func BenchmarkServe(b *testing.B) {
	g := NewWithT(b)
	spans := map[string][]time.Duration{}
	for b.Loop() {
		since := time.Now()
		lap := func(name string) { spans[name], since = append(spans[name], time.Since(since)), time.Now() }

		path := filepath.Join(b.TempDir(), "config")
		cmd := exec.CommandContext(b.Context(), os.Args[0], "serve", "--kubeconfig", path)
		cmd.Env = append(os.Environ(), asCommand+"=1")
		out, err := cmd.StdoutPipe()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(cmd.Start()).To(Succeed())
		g.Expect(bufio.NewReader(out).ReadString('\n')).To(ContainSubstring("is ready"))
		config, err := clientcmd.BuildConfigFromFlags("", path)
		g.Expect(err).NotTo(HaveOccurred())
		pods := kubernetes.NewForConfigOrDie(config).CoreV1().Pods("default")
		changes, err := pods.Watch(b.Context(), metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		lap("ready")

		await := func(done func(watch.Event) bool) {
			for event := range changes.ResultChan() {
				if done(event) {
					return
				}
			}
			b.Fatal("the watch ended")
		}
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "p"},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "app:1"}}},
		}
		g.Expect(pods.Create(b.Context(), pod, metav1.CreateOptions{})).NotTo(BeNil())
		await(func(e watch.Event) bool { return kube.PodReady(e.Object.(*corev1.Pod)) })
		lap("pod-start")
		g.Expect(pods.Delete(b.Context(), "p", metav1.DeleteOptions{})).To(Succeed())
		await(func(e watch.Event) bool { return e.Type == watch.Deleted })
		lap("pod-stop")

		changes.Stop()
		g.Expect(cmd.Process.Signal(os.Interrupt)).To(Succeed())
		g.Expect(cmd.Wait()).To(Succeed())
	}
	for name, times := range spans {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-median-ms")
		b.ReportMetric(times[len(times)-1].Seconds()*1000, name+"-worst-ms")
	}
}

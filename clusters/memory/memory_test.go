package memory_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/memory"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
)

// The engine is that of real time, and the bubble only spares the test the wait.
func TestAPodDoesNotOvertakeTheReconcileThatMadeIt(t *testing.T) {
	const ms = time.Millisecond
	cluster, err := memory.New(nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, c := range map[string]struct {
		delay           int32
		requests        int
		gap, readyAfter time.Duration
	}{
		"a prompt operator":             {0, 1, 0, 70 * ms},
		"20 requests a second":          {0, 11, 50 * ms, 560 * ms},
		"5 a second, and a probe delay": {10, 11, 200 * ms, 2250 * ms},
		"an operator that never pauses": {0, 100, 50 * ms, 1010 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, began := NewWithT(t), time.Now()
				var readyAfter time.Duration
				run := clusters.Run{
					Engine: engine.Real(), Fail: func(err error) { t.Error(err) },
					Place:    func(string) (member.Place, bool) { return member.Place{}, false },
					Recorded: func(_ string, api kube.API) kube.API { return api },
					Watch: kube.Subscriber{Changed: func(change kube.Change) {
						if pod, ok := change.Object.(*corev1.Pod); ok && kube.PodReady(pod) {
							readyAfter = time.Since(began)
						}
					}},
				}
				session, err := cluster.Open(t.Context(), run)
				g.Expect(err).NotTo(HaveOccurred())
				defer session.Close(t.Context(), "")
				g.Expect(session.API().Create(t.Context(), podWithProbe(session.Namespace(), c.delay))).NotTo(BeNil())
				go sendRequests(t, session, c.requests, c.gap)

				g.Expect(run.Engine.Run(t.Context(), began.Add(time.Minute), func() bool { return false })).To(BeFalse())
				g.Expect(readyAfter).To(Equal(c.readyAfter))
			})
		})
	}
}

func podWithProbe(namespace string, delay int32) *corev1.Pod {
	probe := &corev1.Probe{InitialDelaySeconds: delay}
	probe.TCPSocket = &corev1.TCPSocketAction{Port: intstr.FromInt32(80)}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "db"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: "db", ReadinessProbe: probe}}},
	}
}

func sendRequests(t *testing.T, session clusters.Session, count int, gap time.Duration) {
	server, transport := session.Server()
	for range count {
		response, err := (&http.Client{Transport: transport}).Get(server.JoinPath("/version").String())
		if err != nil {
			t.Error(err)
			return
		}
		response.Body.Close()
		time.Sleep(gap)
	}
}

package envtest_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/envtest"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestEnvtest(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "envtest")
}

// tenant is one run on the shared control plane, seen as its operator sees it.
type tenant struct {
	clusters.Session
	kubernetes.Interface
	engine *engine.Engine
	// leave stops the run's engine, and closes its session.
	leave func()
}

func open(cluster clusters.Cluster) *tenant {
	GinkgoHelper()
	ctx, stop := context.WithCancel(context.Background())
	t, stopped := &tenant{engine: engine.Real()}, make(chan struct{})
	var err error
	t.Session, err = cluster.Open(ctx, clusters.Run{
		Engine: t.engine, Watch: kube.Subscriber{Changed: func(kube.Change) {}},
		Recorded: func(_ string, api kube.API) kube.API { return api },
		Place:    func(string) (_ member.Place, isMember bool) { return },
		Journal:  func(time.Time, trace.Member) {},
		Fail:     func(err error) { defer GinkgoRecover(); Fail(err.Error()) },
	})
	Expect(err).NotTo(HaveOccurred())
	go func() {
		defer close(stopped)
		_, _ = t.engine.Run(ctx, time.Now().Add(time.Hour), func() bool { return false })
	}()
	server, transport := t.Server()
	t.Interface, err = kubernetes.NewForConfigAndClient(&rest.Config{Host: server.String(), QPS: -1},
		&http.Client{Transport: transport})
	Expect(err).NotTo(HaveOccurred())
	t.leave = func() {
		stop()
		<-stopped
		Expect(t.Close(context.Background(), "")).To(Succeed())
	}
	return t
}

// place makes a bare pod with a claim of its own, and returns the name of its node.
func (t *tenant) place(ctx context.Context, name string) string {
	GinkgoHelper()
	meta := metav1.ObjectMeta{Namespace: t.Namespace(), Name: name}
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, StorageClassName: new("gp3"),
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{"storage": resource.MustParse("1Gi")}},
	}}
	pod := &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{
		Containers: []corev1.Container{{Name: "db", Image: "db"}}, NodeSelector: map[string]string{"disk": "ssd"},
		Volumes: []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name},
		}}},
	}}
	Expect(t.API().Create(ctx, claim)).Error().NotTo(HaveOccurred())
	Expect(t.API().Create(ctx, pod)).Error().NotTo(HaveOccurred())
	Eventually(func() (_ string, err error) {
		pod, err = t.CoreV1().Pods(t.Namespace()).Get(ctx, name, metav1.GetOptions{})
		return pod.Spec.NodeName, err
	}).WithTimeout(time.Minute).ShouldNot(BeEmpty())
	return pod.Spec.NodeName
}

var _ = It("Runs that share a control plane each see their own nodes and volumes, and take them along",
	func(ctx SpecContext) {
		installed := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "installed"}}
		cluster, err := envtest.Start(ctx, envtest.Options{Install: []kube.Object{installed}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Close)
		first, second := open(cluster), open(cluster)
		defer second.leave()
		all := metav1.ListOptions{}

		for _, t := range []*tenant{first, second} {
			node := t.place(ctx, "db")
			Expect(t.CoreV1().Nodes().List(ctx, all)).To(HaveField("Items", ConsistOf(
				HaveField("Name", "installed"),
				And(HaveField("Name", node), HaveField("Labels", HaveKeyWithValue("disk", "ssd")),
					HaveField("Spec.Taints", BeEmpty())),
				HaveField("Name", HavePrefix(t.Namespace())), HaveField("Name", HavePrefix(t.Namespace())))))
			Expect(t.CoreV1().PersistentVolumes().List(ctx, all)).To(HaveField("Items", ConsistOf(And(
				HaveField("Spec.ClaimRef.Namespace", t.Namespace()), HaveField("Status.Phase", corev1.VolumeBound)))))
		}

		By("giving a volume that comes later its zone")
		node := first.place(ctx, "later")
		Eventually(first.CoreV1().PersistentVolumes().List).WithArguments(ctx, all).WithTimeout(time.Minute).
			Should(HaveField("Items", And(HaveLen(2), HaveEach(HaveField("Spec.NodeAffinity", Not(BeNil()))))))

		By("cordoning one run's node")
		Expect(first.engine.Call("test", func() { err = first.Cordon(ctx, node, true) })).To(Succeed())
		Expect(err).NotTo(HaveOccurred())
		cordoned := metav1.ListOptions{FieldSelector: "spec.unschedulable=true"}
		Expect(first.CoreV1().Nodes().List(ctx, cordoned)).To(HaveField("Items", ConsistOf(HaveField("Name", node))))
		Expect(second.CoreV1().Nodes().List(ctx, cordoned)).To(HaveField("Items", BeEmpty()))

		By("ending that run")
		first.leave()
		Expect(second.API().List(ctx, kube.NodeKind, "")).To(HaveLen(4))
		Expect(second.API().List(ctx, kube.VolumeKind, "")).To(HaveLen(1))
	})

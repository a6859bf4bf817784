package surroundings_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/child"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/placement"
)

// only is a taint with each node's name as its value. A pod tolerates that of the node which the model chose for it,
// so kube-scheduler can only agree, or refuse.
const only = "seatrial.dev/only"

// drawRules returns fields for the spec of the pods of one app.
func drawRules(random *rand.Rand) string {
	key := func() string {
		return oneOf(random, corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyZone, "example.com/rack")
	}
	selector := func() string { return fmt.Sprintf("labelSelector: {matchLabels: {app: %s}}", oneOf(random, "a", "b")) }
	var affinity []string
	for _, kind := range []string{"podAffinity", "podAntiAffinity", "podAntiAffinity"} {
		if random.IntN(4) == 0 && !strings.Contains(strings.Join(affinity, ""), kind) {
			affinity = append(affinity,
				fmt.Sprintf("%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, %s}]}", kind,
					key(), selector()))
		}
	}
	if random.IntN(3) == 0 {
		affinity = append(affinity, fmt.Sprintf(
			"nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [%s]}]}}",
			oneOf(random, "{key: topology.kubernetes.io/zone, operator: In, values: [zone-1, zone-2]}",
				"{key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-1]}", "{key: disk, operator: Exists}",
				"{key: disk, operator: DoesNotExist}", `{key: cores, operator: Gt, values: ["8"]}`)))
	}
	rules := fmt.Sprintf(", affinity: {%s}, nodeSelector: {%s}", strings.Join(affinity, ", "),
		oneOf(random, "", "", "disk: ssd"))
	if random.IntN(2) == 0 {
		rules += fmt.Sprintf(", topologySpreadConstraints: [{topologyKey: %s, %s, maxSkew: %d, minDomains: %d, "+
			"whenUnsatisfiable: DoNotSchedule}]", key(), selector(), 1+random.IntN(2), oneOf(random, 1, 1, 4))
	}
	return rules
}

func startScheduler() {
	program, err := exec.LookPath(filepath.Join(folder, "kube-scheduler"))
	if err != nil {
		program, err = exec.LookPath("kube-scheduler")
	}
	if err != nil {
		Skip("kube-scheduler is neither beside kube-apiserver nor on PATH")
	}
	kubeconfig := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(os.WriteFile(kubeconfig, plane.Kubeconfig(), 0o600)).To(Succeed())
	cmd := exec.Command(program, "--kubeconfig="+kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=1000")
	cmd.Env = []string{}
	process, err := child.Start(cmd)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { process.Kill() })
}

var _ = It("kube-scheduler takes each node that the model chooses, and finds none where the model does not",
	func(ctx SpecContext) {
		startScheduler()
		placed, refused := 0, 0
		for seed := *firstSeed; seed < *firstSeed+uint64(*cases); seed++ {
			random, s, model := rand.New(rand.NewPCG(seed, 2)), newStage(kubernetes), &placement.Cluster{}
			rules := map[string]string{"a": drawRules(random), "b": drawRules(random)}
			for n := range 8 {
				app := oneOf(random, "a", "b")
				pod := object("{apiVersion: v1, kind: Pod, metadata: {name: pod-%d, namespace: %s, labels: {app: %s}}, spec: "+
					podSpec+"}", n, s.namespace, app, 1, rules[app]).(*corev1.Pod)
				choice := model.Choose(placement.Request{Pod: pod, NewName: fmt.Sprint(s.namespace, "-", n)})
				pod.Spec.Tolerations = []corev1.Toleration{{Key: only, Operator: corev1.TolerationOpExists}}
				want := HaveField("Status.Conditions", ContainElement(HaveField("Reason", corev1.PodReasonUnschedulable)))
				if node := choice.Node; node != nil {
					if model.Node(node.Name) == nil {
						model.SetNode(node)
						s.addNode(node)
					}
					pod.Spec.Tolerations = []corev1.Toleration{{Key: only, Value: node.Name}}
					want = HaveField("Spec.NodeName", node.Name)
				}
				pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, labels.Set{"case": s.namespace})
				s.create(pod)
				Expect(s.err).NotTo(HaveOccurred())
				Eventually(s.Get).WithArguments(context.Background(), kube.RefOf(pod)).WithTimeout(patience).
					Should(want, "-seed %d, pod %d of %s, with the rules %v", seed, n, app, rules)
				if pod.UID = types.UID(pod.Name); choice.Node != nil {
					placed++
					model.Assign(pod, choice.Node.Name, nil)
				} else {
					refused++
					s.check(s.Delete(ctx, kube.RefOf(pod), *metav1.NewDeleteOptions(0)))
				}
			}
			Expect(s.err).NotTo(HaveOccurred())
		}
		AddReportEntry(fmt.Sprintf("Kubernetes %s agrees on %d pods that were placed, and %d that were not",
			plane.Version(), placed, refused))
		Expect(placed).To(BeNumerically(">", refused), "the cases place too little")
	})

func (s *stage) addNode(chosen *corev1.Node) {
	node := chosen.DeepCopy()
	node.Labels["case"], node.Status.Capacity = s.namespace, placement.Capacity()
	s.patch(s.create(node), "", "{spec: {taints: [{key: %s, value: %s, effect: NoSchedule}]}}", only, node.Name)
}

package surroundings_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

const podSpec = "{containers: [{name: db, image: db, ports: [{name: sql, containerPort: %d}]}]%s}"

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// addPod makes a pod on a node, which stays terminating if it is deleted since no kubelet runs.
func (s *stage) addPod(n int, state string, owner kube.Object) {
	pod := object("{apiVersion: v1, kind: Pod, metadata: {name: db-%d, labels: {app: db}}, spec: "+
		podSpec+"}", n, 5000+n%2,
		fmt.Sprintf(", nodeName: node, subdomain: db, hostname: db-%d", n))
	if owner != nil {
		pod.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, kube.KindOf(owner))})
	}
	s.create(pod)
	if state != "pending" {
		s.patch(pod, "status", "{status: {phase: %s, podIP: 10.1.0.%d, conditions: [{type: Ready, status: %q}]}}",
			map[bool]string{true: "Failed", false: "Running"}[state == "failed"], n+1,
			map[bool]string{true: "True", false: "False"}[state == "ready" || state == "terminating"])
	}
	if state == "terminating" {
		s.check(s.Delete(context.Background(), kube.RefOf(pod), metav1.DeleteOptions{}))
	}
}

func podStates(random *rand.Rand) (states []string) {
	for range 2 + random.IntN(3) {
		states = append(states, oneOf(random, "ready", "ready", "ready", "unready", "pending", "terminating", "failed"))
	}
	return states
}

var _ = It("A budget's status is the same, whatever owns the pods", func() {
	workload := "{apiVersion: apps/v1, kind: %s, metadata: {name: db}, spec: {replicas: 4, selector: {matchLabels: {app: db}}, " +
		"template: {metadata: {labels: {app: db}}, spec: " + fmt.Sprintf(podSpec, 1, "") + "}}}"
	owners := []string{
		fmt.Sprintf(workload, "StatefulSet"), fmt.Sprintf(workload, "ReplicaSet"), "",
		"{apiVersion: example.com/v1, kind: Pool, metadata: {name: db}, spec: {size: 5}}",
		"{apiVersion: example.com/v1, kind: Store, metadata: {name: db}, spec: {size: 5}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: db}}",
	}
	view := func(s *stage) string {
		status := list(s, &policyv1.PodDisruptionBudget{})[0].Status
		text := fmt.Sprintf("generation %d: %d expected, %d healthy, %d desired, %d allowed", status.ObservedGeneration,
			status.ExpectedPods, status.CurrentHealthy, status.DesiredHealthy, status.DisruptionsAllowed)
		for _, c := range status.Conditions {
			text += fmt.Sprintf("; %s is %s: %s", c.Type, c.Status, c.Reason)
		}
		return text
	}
	for seed := *firstSeed; seed < *firstSeed+uint64(*cases); seed++ {
		random := rand.New(rand.NewPCG(seed, 0))
		// Each owner meets a budget that needs its scale, and then one that does not.
		manifest, states := owners[seed%uint64(len(owners))], podStates(random)
		limit := oneOf(random, "maxUnavailable: 1", "maxUnavailable: 30%", "minAvailable: 50%")
		if seed/uint64(len(owners))%2 == 1 {
			limit = oneOf(random, "minAvailable: 1", "minAvailable: 2")
		}
		agree(fmt.Sprintf("-seed %d: %s over %v", seed, limit, states), view, func(s *stage) {
			var owner kube.Object
			if manifest != "" {
				owner = s.create(object("%s", manifest))
			}
			for n, state := range states {
				s.addPod(n, state, owner)
			}
			// A budget that cannot be worked out keeps its old counts, so it must not see the pods one by one.
			s.awaitPods(len(states))
			s.create(object("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db}, "+
				"spec: {%s, selector: {matchLabels: {app: db}}}}", limit))
		})
	}
})

var _ = It("A Service has the same Endpoints", func() {
	view := func(s *stage) string {
		var lines []string
		for _, e := range list(s, &corev1.Endpoints{}) { //nolint:staticcheck // operators still read them
			lines = append(lines, fmt.Sprint(e.Name, e.Labels))
			for _, subset := range e.Subsets {
				for ready, addresses := range map[bool][]corev1.EndpointAddress{true: subset.Addresses,
					false: subset.NotReadyAddresses} {
					for _, a := range addresses {
						lines = append(lines, fmt.Sprintln(a.IP, a.Hostname, *a.NodeName, a.TargetRef.Name, ready, subset.Ports))
					}
				}
			}
		}
		slices.Sort(lines)
		return strings.Join(lines, "")
	}
	for seed := *firstSeed; seed < *firstSeed+uint64(*cases); seed++ {
		random := rand.New(rand.NewPCG(seed, 1))
		states, spec := podStates(random), oneOf(random, "ports: [{port: 80}]", "ports: [{port: 80, targetPort: sql}]",
			"ports: [{port: 80, targetPort: absent}]", "clusterIP: None", "clusterIP: None, ports: [{name: a, port: 80}]")+
			oneOf(random, "", ", publishNotReadyAddresses: true")
		service := func() kube.Object {
			return object(
				"{apiVersion: v1, kind: Service, metadata: {name: db, labels: {a: b}}, spec: {selector: {app: db}, %s}}", spec)
		}
		agree(fmt.Sprintf("-seed %d: %s over %v", seed, spec, states), view, func(s *stage) {
			for n, state := range states {
				s.addPod(n, state, nil)
			}
			s.create(service())
		}, func(s *stage) {
			ref := kube.RefOf(service())
			ref.Namespace = s.namespace
			s.check(s.Delete(context.Background(), ref, metav1.DeleteOptions{}))
		})
	}
})

var _ = DescribeTable("A Job has the same pods and status", func(spec string, ends ...corev1.PodPhase) {
	view := func(s *stage) string {
		status := list(s, &batchv1.Job{})[0].Status
		var parts []string
		for _, c := range status.Conditions {
			parts = append(parts, fmt.Sprint(c.Type, " ", c.Status, " ", c.Reason))
		}
		for _, pod := range list(s, &corev1.Pod{}) {
			parts = append(parts, fmt.Sprint(pod.GenerateName, " ", pod.Status.Phase, " of ", pod.Labels[batchv1.JobNameLabel]))
		}
		slices.Sort(parts)
		return fmt.Sprintf("%d active, %d succeeded (%s), %d failed: %q", status.Active, status.Succeeded,
			status.CompletedIndexes, status.Failed, parts)
	}
	steps := []func(*stage){func(s *stage) {
		s.create(object("{apiVersion: batch/v1, kind: Job, metadata: {name: task}, spec: {%s, template: {spec: "+podSpec+
			"}}}",
			spec, 1, ", restartPolicy: Never"))
	}}
	for _, phase := range ends {
		steps = append(steps, func(s *stage) {
			pods := slices.DeleteFunc(list(s, &corev1.Pod{}), kube.PodFinished)
			first := slices.MinFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(a.GenerateName, b.GenerateName) })
			s.patch(first, "status", "{status: {phase: %s}}", phase)
		})
	}
	agree(spec, view, steps...)
},
	Entry("one pod", "backoffLimit: 6", corev1.PodSucceeded),
	Entry("suspended", "suspend: true"),
	Entry("three, two at a time", "completions: 3, parallelism: 2", corev1.PodSucceeded, corev1.PodSucceeded,
		corev1.PodSucceeded),
	Entry("indexed", "completions: 3, parallelism: 2, completionMode: Indexed",
		corev1.PodSucceeded, corev1.PodSucceeded, corev1.PodSucceeded),
	Entry("a queue of work", "parallelism: 2", corev1.PodSucceeded, corev1.PodSucceeded),
	Entry("a failure that ends it", "backoffLimit: 0, completions: 2, parallelism: 2", corev1.PodFailed),
)

var _ = It("A namespace has the same objects of its own", func() {
	agree("a new namespace", func(s *stage) (names string) {
		for _, account := range list(s, &corev1.ServiceAccount{}) {
			names += account.Name + " "
		}
		for _, config := range list(s, &corev1.ConfigMap{}) {
			names += fmt.Sprint(config.Name, strings.HasPrefix(config.Data["ca.crt"], "-----BEGIN CERTIFICATE"),
				len(config.Data))
		}
		return names
	}, func(*stage) {})
})

// awaitPods returns once the real controllers have that many pods in their cache, as a budget of its own shows.
func (s *stage) awaitPods(n int) {
	if s.API != kubernetes {
		return
	}
	probe := s.create(object("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: probe}, " +
		"spec: {minAvailable: 0, selector: {}}}"))
	Eventually(s.Get).WithArguments(context.Background(), kube.RefOf(probe)).WithTimeout(patience).
		Should(HaveField("Status.ExpectedPods", int32(n)))
	s.check(s.Delete(context.Background(), kube.RefOf(probe), metav1.DeleteOptions{}))
}

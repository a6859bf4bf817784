package controllers_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
)

const (
	zone = corev1.LabelTopologyZone
	host = corev1.LabelHostname
)

// placed adds fields, given in YAML, to the spec of a set's pods.
func placed(fields string, args ...any) func(*appsv1.StatefulSet) {
	return func(set *appsv1.StatefulSet) {
		if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "{"+fields+"}", args...), &set.Spec.Template.Spec); err != nil {
			panic(err)
		}
	}
}

func among(kind, key string) func(*appsv1.StatefulSet) {
	return placed(`affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: %s, labelSelector: {matchLabels: {app: db}}}]}}`, kind, key)
}

func requiring(expressions string) func(*appsv1.StatefulSet) {
	return placed(`affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {
		nodeSelectorTerms: [{matchExpressions: [%s]}]}}}`, expressions)
}

func spreadOver(key string, minDomains int) func(*appsv1.StatefulSet) {
	return placed(`topologySpreadConstraints: [{topologyKey: %s, maxSkew: 1, minDomains: %d,
		whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: db}}}]`, key, minDomains)
}

// hosts lets all come to rest, and returns the Node of each pod that has one, by the pod's name.
func (w *world) hosts() map[string]*corev1.Node {
	hosts := map[string]*corev1.Node{}
	for _, pod := range settled(w, &corev1.Pod{}) {
		if pod.Spec.NodeName != "" {
			node, err := w.api.Get(context.Background(), kube.Ref{Kind: kube.NodeKind, Name: pod.Spec.NodeName})
			w.check(err)
			hosts[pod.Name], _ = node.(*corev1.Node)
		}
	}
	return hosts
}

func countBy(key string, hosts map[string]*corev1.Node) map[string]int {
	counts := map[string]int{}
	for _, node := range hosts {
		counts[node.Labels[key]]++
	}
	return counts
}

var _ = Describe("The scheduler", func() {
	DescribeTable("finds nodes for seven pods, and the same ones after a rollout",
		func(change func(*appsv1.StatefulSet), key string, counts OmegaMatcher) {
			for seed := range int64(3) {
				var before, after map[string]*corev1.Node
				simulate(&world{seed: seed, surroundings: controllers.Surroundings{Nodes: 3}}, func(w *world) {
					w.check(w.Publish(controllers.Nodes))
					w.create(database(7, parallel, change))
					before = w.hosts()
					w.patch(kube.StatefulSetKind, "db", `{"spec":{"template":{"metadata":{"annotations":{"restart":"1"}}}}}`)
					after = w.hosts()
				})
				Expect(before).To(HaveLen(7))
				Expect(countBy(key, before)).To(counts)
				Expect(after).To(Equal(before))
			}
		},
		Entry("each its own", placed(""), host, HaveLen(7)),
		Entry("in three zones", placed(""), zone, ConsistOf(3, 2, 2)),
		Entry("by a selector", placed("nodeSelector: {disk: ssd}"), "disk", Equal(map[string]int{"ssd": 7})),
		Entry("of another architecture", placed("nodeSelector: {kubernetes.io/arch: arm64}"), corev1.LabelArchStable,
			Equal(map[string]int{"arm64": 7})),
		Entry("in the zones that are named", requiring("{key: "+zone+", operator: In, values: [a, b]}"), zone,
			Equal(map[string]int{"a": 4, "b": 3})),
		Entry("outside a zone", requiring("{key: "+zone+", operator: NotIn, values: [zone-1]}"), zone,
			Not(HaveKey("zone-1"))),
		Entry("within bounds", requiring(`{key: cores, operator: Gt, values: ["7"]}, {key: cores, operator: Exists}`),
			"cores",
			Equal(map[string]int{"8": 7})),
		Entry("apart by host", among("podAntiAffinity", host), host, HaveLen(7)),
		Entry("apart by zone", among("podAntiAffinity", zone), zone, HaveLen(7)),
		Entry("together in a zone", among("podAffinity", zone), zone, HaveLen(1)),
		Entry("together on a host", among("podAffinity", host), host, HaveLen(1)),
		Entry("spread over racks", spreadOver("example.com/rack", 1), "example.com/rack", ConsistOf(3, 2, 2)),
		Entry("spread over five zones", spreadOver(zone, 5), zone, ConsistOf(2, 2, 1, 1, 1)),
	)

	DescribeTable("leaves a pod pending, and says why", func(change func(*appsv1.StatefulSet), why string) {
		var pod *corev1.Pod
		w := simulate(&world{}, func(w *world) {
			w.create(database(1, change))
			w.settle()
			clear(w.requests)
			pod = w.settle().pod("db-0")
		})
		Expect(pod.Spec.NodeName).To(BeEmpty())
		Expect(kube.PodCondition(&pod.Status, corev1.PodScheduled)).
			To(And(HaveField("Reason", corev1.PodReasonUnschedulable), HaveField("Message", ContainSubstring(why))))
		Expect(w.requests).To(BeEmpty())
	},
		Entry("the reserved label", placed("nodeSelector: {seatrial.dev/no-such-node: x}"), "node affinity/selector"),
		Entry("a contradiction", requiring("{key: a, operator: Exists}, {key: a, operator: DoesNotExist}"), "node affinity"),
		Entry("affinity to no pod", placed(`affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
			{topologyKey: rack, labelSelector: {matchLabels: {app: cache}}}]}}`), "pod affinity"),
		Entry("more than a node has", placed("containers: [{name: db, image: db, resources: {requests: {cpu: 2k}}}]"),
			"Insufficient cpu"),
		Entry("a version that is refused", placed("containers: [{name: db, image: unschedulable}]"), "this version"),
	)

	It("has no more hosts than a pod names", func() {
		var hosts map[string]*corev1.Node
		simulate(&world{}, func(w *world) {
			w.check(w.Publish(controllers.Nodes))
			w.create(database(3, requiring("{key: "+host+", operator: In, values: [a, b]}"), among("podAntiAffinity", host)))
			hosts = w.hosts()
		})
		Expect(countBy(host, hosts)).To(Equal(map[string]int{"a": 1, "b": 1}))
	})

	It("keeps the zone of a pod that is away, while the set grows", func() {
		var hosts map[string]*corev1.Node
		simulate(&world{}, func(w *world) {
			w.check(w.Publish(controllers.Nodes))
			w.create(database(3, parallel, among("podAntiAffinity", zone)))
			w.settle()
			w.SetFaults(0, fault.Member{HoldPending: true})
			w.delete(kube.PodKind, "db-0", background)
			w.settle()
			w.scale(4)
			w.settle()
			w.SetFaults(0, fault.Member{})
			hosts = w.hosts()
		})
		Expect(countBy(zone, hosts)).To(HaveLen(4))
	})

	DescribeTable("moves a pod within its volume's zone when its node is closed", func(closeNode func(*world, string)) {
		var before, after *corev1.Node
		simulate(&world{}, func(w *world) {
			w.create(database(3))
			w.settle()
			w.check(w.Publish(controllers.Nodes))
			before = w.hosts()["db-1"]
			closeNode(w, before.Name)
			w.delete(kube.PodKind, "db-1", background)
			after = w.hosts()["db-1"]
		})
		Expect(after.Name).NotTo(Equal(before.Name))
		Expect(after.Labels[zone]).To(Equal(before.Labels[zone]))
	},
		Entry("by a drain's cordon", func(w *world, node string) { w.check(w.Cordon(node, true)) }),
		Entry("by an operator's cordon", func(w *world, node string) {
			w.patch(kube.NodeKind, node, `{"spec":{"unschedulable":true}}`)
		}),
		Entry("by a taint", func(w *world, node string) {
			w.patch(kube.NodeKind, node, `{"spec":{"taints":[{"key":"repairs","effect":"NoSchedule"}]}}`)
		}),
	)

	It("lets a pod that is tied to a cordoned node wait for it", func() {
		var during, after view
		simulate(&world{}, func(w *world) {
			w.create(database(1, placed("nodeSelector: {"+host+": only}")))
			node := w.settle().pod("db-0").Spec.NodeName
			w.check(w.Cordon(node, true))
			w.delete(kube.PodKind, "db-0", background)
			during = w.settle()
			w.check(w.Cordon(node, false))
			after = w.settle()
		})
		Expect(during.pod("db-0").Spec.NodeName).To(BeEmpty())
		Expect(after.ready()).To(ConsistOf("db-0"))
	})

	It("does not move a pod away from its volume", func() {
		var pod *corev1.Pod
		simulate(&world{}, func(w *world) {
			w.create(database(1))
			w.settle()
			w.patch(kube.StatefulSetKind, "db", `{"spec":{"template":{"spec":{"nodeSelector":{%q:"far"}}}}}`, zone)
			pod = w.settle().pod("db-0")
		})
		Expect(kube.PodCondition(&pod.Status, corev1.PodScheduled).Message).To(ContainSubstring("volume node affinity"))
	})
})

var _ = Describe("Nodes", func() {
	It("come only when asked for, ready, with the pods' host addresses, and as many as were promised", func() {
		var unasked, asked []*corev1.Node
		var pod *corev1.Pod
		simulate(&world{surroundings: controllers.Surroundings{Nodes: 3, NodeLabels: map[string]string{"disk": "ssd"}}},
			func(w *world) {
				w.create(database(1))
				unasked, pod = settled(w, &corev1.Node{}), w.settle().pod("db-0")
				w.check(w.Publish(controllers.Nodes))
				asked = present(w, &corev1.Node{})
			})
		Expect(unasked).To(BeEmpty())
		Expect(asked).To(And(HaveLen(3), HaveEach(And(HaveField("Spec.Taints", BeEmpty()),
			HaveField("Status.Conditions", holding(corev1.NodeReady, "KubeletReady"))))))
		Expect(asked[0]).To(And(HaveField("Name", pod.Spec.NodeName),
			HaveField("Status.Addresses", ContainElement(corev1.NodeAddress{Type: "InternalIP", Address: pod.Status.HostIP}))))
		Expect(asked[1:]).To(HaveEach(HaveField("Labels", HaveKeyWithValue("disk", "ssd"))))
		Expect(sets.New(asked[0].Labels[zone], asked[1].Labels[zone], asked[2].Labels[zone])).To(HaveLen(3))
	})

	It("show a loss once it is noticed, and the return", func() {
		var seen []*corev1.Node
		simulate(&world{}, func(w *world) {
			w.check(w.Publish(controllers.Nodes))
			w.create(database(1))
			w.settle()
			w.SetFaults(0, fault.Member{NodeLost: true})
			for _, wait := range []time.Duration{40 * time.Second, 20 * time.Second} {
				w.wait(wait)
				seen = append(seen, present(w, &corev1.Node{})...)
			}
			w.SetFaults(0, fault.Member{})
			seen = append(seen, settled(w, &corev1.Node{})...)
		})
		ready := And(HaveField("Spec.Taints", BeEmpty()),
			HaveField("Status.Conditions", holding(corev1.NodeReady, "KubeletReady")))
		Expect(seen).To(HaveExactElements(ready, And(
			HaveField("Spec.Taints", ContainElement(HaveField("Key", corev1.TaintNodeUnreachable))),
			HaveField("Status.Conditions", holding(corev1.NodeReady, "NodeStatusUnknown"))), ready))
	})
})

package sim_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
	"github.com/seatrial/seatrial/sim"
)

const (
	background = metav1.DeletePropagationBackground

	workload = `{apiVersion: apps/v1, kind: %s, metadata: {name: db}, spec: {replicas: 2, selector: {matchLabels: {app: db}},
		template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:1"}]}}}}`
	barePod = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: %q}]}}`
	note    = `{apiVersion: v1, kind: ConfigMap, metadata: {generateName: note-}}`
)

// define installs a CRD, and returns the manifest of one of its objects.
func define(ctx context.Context, kind, scope string) (crd kube.Object, manifest string) {
	crd = parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %ss.example.com},
		spec: {group: example.com, scope: %s, names: {plural: %[1]ss, kind: %[3]s},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, strings.ToLower(kind), scope, kind)
	Expect(live.Install(ctx, config, []kube.Object{crd})).To(Succeed())
	return crd, fmt.Sprintf(`{apiVersion: example.com/v1, kind: %s, metadata: {generateName: x-}}`, kind)
}

func beReady() OmegaMatcher { return Satisfy(kube.PodReady) }

func crashLoop() OmegaMatcher {
	return HaveField("Status.ContainerStatuses",
		ContainElement(HaveField("State.Waiting", And(Not(BeNil()), HaveField("Reason", "CrashLoopBackOff")))))
}

var _ = Describe("Attached controllers", Ordered, ContinueOnFailure, func() {
	var (
		cluster *sim.Cluster
		early   kube.Object
		home    string
	)
	BeforeAll(func() {
		early = create("default", fmt.Sprintf(workload, "StatefulSet"))
		cluster = must(sim.Attach(context.Background(), config))
		DeferCleanup(cluster.Stop)
	})
	BeforeEach(func() { home = newNamespace().GetName() })

	It("take up what was there before them", func() {
		Eventually(latest(early)).Should(HaveField("Status.ReadyReplicas", int32(2)))
	})

	It("bind and grow a claim whose class nobody has installed", func(ctx SpecContext) {
		claim := create(home, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
			spec: {storageClassName: gp3, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
		Eventually(latest(claim)).Should(HaveField("Status.Phase", corev1.ClaimBound))
		// Admission learns of the class from a watch.
		Eventually(func() (kube.Object, error) {
			return api.Patch(ctx, kube.RefOf(claim), "", []byte(`{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`))
		}).ShouldNot(BeNil())
		Eventually(latest(claim)).Should(HaveField("Status.Capacity", ConsistOf(resource.MustParse("2Gi"))))
	})

	It("hold a pod at each stage, crash it and heal it, and leave its namesake elsewhere alone", func() {
		handle := cluster.Pod(home, "p")
		handle.Hold(sim.Pending)
		pod, namesake := create(home, fmt.Sprintf(barePod, "app:1")),
			create(newNamespace().GetName(), fmt.Sprintf(barePod, "app:1"))
		Eventually(latest(namesake)).Should(beReady())
		Eventually(latest(pod)).Should(HaveField("Status.Conditions",
			ConsistOf(HaveField("Reason", corev1.PodReasonUnschedulable))))
		handle.Heal()
		Eventually(latest(pod)).Should(beReady())

		handle.Hold(sim.Unready)
		Eventually(latest(pod)).Should(And(Not(beReady()),
			HaveField("Status.ContainerStatuses", HaveEach(HaveField("Started", new(true))))))
		handle.Crash()
		Eventually(latest(pod)).Should(crashLoop())
		handle.Heal()
		Eventually(latest(pod)).Should(beReady())

		handle.Hold(sim.Terminating)
		remove(pod, background)
		remove(namesake, background)
		awaitGone(namesake)
		Consistently(latest(pod)).Should(beReady())
		handle.Heal()
		awaitGone(pod)
	})

	It("crash a pod whose tag is broken", func() {
		Eventually(latest(create(home, fmt.Sprintf(barePod, "registry.example:5000/app:broken")))).Should(crashLoop())
	})

	It("collect along kinds that are defined later, and defined again", func(ctx SpecContext) {
		for range 2 {
			crd, widget := define(ctx, "Widget", "Namespaced")
			// Made first: as in Kubernetes, an owner that goes with its kind before the collector has seen it keeps its
			// dependents.
			last := create(home, note, create(home, widget))
			top := create(home, widget)
			middle := create(home, widget, top)
			set := create(home, fmt.Sprintf(workload, "StatefulSet"), middle)
			Eventually(latest(set)).Should(HaveField("Status.ReadyReplicas", int32(2)))
			remove(top, metav1.DeletePropagationForeground)
			awaitGone(top, middle, set, podNamed(home, "db-0"), podNamed(home, "db-1"))

			remove(crd, background)
			awaitGone(crd, last)
		}
	})

	It("collect for a cluster-wide owner, unless it is told to orphan", func(ctx SpecContext) {
		_, fleet := define(ctx, "Fleet", "Cluster")
		deleted, orphaning := create("", fleet), create("", fleet)
		kept := create(home, note, orphaning)
		dependents := []kube.Object{create(home, note, deleted), create("", fleet, deleted),
			create("", `{apiVersion: v1, kind: Namespace, metadata: {name: owned}}`, deleted)}
		remove(deleted, background)
		awaitGone(dependents...)
		remove(orphaning, metav1.DeletePropagationOrphan)
		awaitGone(orphaning)
		Expect(latest(kept)()).To(HaveField("OwnerReferences", BeEmpty()))
	})

	It("empty a deleted namespace, whose name can then be used again", func() {
		for range 2 {
			namespace := create("", `{apiVersion: v1, kind: Namespace, metadata: {name: again}}`)
			set, other := create("again", fmt.Sprintf(workload, "StatefulSet")), create("again", note)
			Eventually(latest(set)).Should(HaveField("Status.ReadyReplicas", int32(2)))
			remove(namespace, background)
			awaitGone(namespace, set, other, podNamed("again", "db-0"))
		}
	})

	It("write of Deployments, budgets, Services and Jobs what a real API server accepts", func(ctx SpecContext) {
		deployment := create(home, fmt.Sprintf(workload, "Deployment"))
		budget := create(home, `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db}, spec: {maxUnavailable: 1, selector: {}}}`)
		create(home, `{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}, ports: [{port: 80}]}}`)
		Eventually(latest(deployment)).
			Should(And(HaveField("Status.AvailableReplicas", int32(2)), HaveField("Generation", int64(1))))
		Eventually(latest(budget)).
			Should(And(HaveField("Status.CurrentHealthy", int32(2)), HaveField("Status.DisruptionsAllowed", int32(1))))
		Eventually(api.List).WithArguments(ctx, kube.KindOf(&discoveryv1.EndpointSlice{}), home).
			Should(ConsistOf(HaveField("Endpoints", HaveLen(2))))

		for _, c := range []struct {
			spec, image string
			end         batchv1.JobConditionType
		}{
			{"suspend: false", "task:1", batchv1.JobComplete},
			{"completions: 3, completionMode: Indexed", "task:1", batchv1.JobComplete},
			{"parallelism: 2", "task:broken", batchv1.JobFailed},
			{"suspend: true", "task:1", batchv1.JobSuspended},
		} {
			job := create(home, fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {generateName: task-},
				spec: {%s, template: {spec: {restartPolicy: Never, containers: [{name: c, image: %q}]}}}}`, c.spec, c.image))
			Eventually(latest(job)).Should(HaveField("Status.Conditions", ContainElement(HaveField("Type", c.end))), c.spec)
			must(api.Patch(ctx, kube.RefOf(job), "", []byte(`{"spec":{"suspend":false}}`)))
			Eventually(latest(job)).Should(Or(HaveField("Status.Succeeded", BeNumerically(">", 0)),
				HaveField("Status.Failed", BeNumerically(">=", 7))), c.spec)
		}
	})

	It("finish a Job that was suspended after it had started", func(ctx SpecContext) {
		job := create(home, `{apiVersion: batch/v1, kind: Job, metadata: {name: task},
			spec: {parallelism: 0, completions: 1, template: {spec: {restartPolicy: Never, containers: [{name: c, image: "task:1"}]}}}}`)
		Eventually(latest(job)).Should(HaveField("Status.StartTime", Not(BeNil())))
		must(api.Patch(ctx, kube.RefOf(job), "", []byte(`{"spec":{"suspend":true}}`)))
		Eventually(latest(job)).Should(HaveField("Status.StartTime", BeNil()))
		must(api.Patch(ctx, kube.RefOf(job), "", []byte(`{"spec":{"suspend":false,"parallelism":1}}`)))
		Eventually(latest(job)).Should(HaveField("Status.Succeeded", int32(1)))
	})
})

var _ = Describe("Attach", func() {
	It("refuses a cluster that has controllers of its own", func(ctx SpecContext) {
		DeferCleanup(remove, create("kube-system",
			`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: kube-scheduler}}`), background)
		Expect(sim.Attach(ctx, config)).Error().
			To(MatchError(ContainSubstring("kube-system/kube-scheduler shows that this is a real cluster")))
	})

	It("says what is wrong with a config", func(ctx SpecContext) {
		Expect(sim.Attach(ctx, nil)).Error().To(MatchError(ContainSubstring("got nil")))
		Expect(sim.Attach(ctx, rest.AnonymousClientConfig(config))).Error().To(MatchError(ContainSubstring(config.Host)))
	})
})

package controllers_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
)

// settled lets all come to rest, and returns the objects of type T.
func settled[T kube.Object](w *world, example T) []T {
	w.settle()
	return present(w, example)
}

func present[T kube.Object](w *world, example T) (typed []T) {
	objects, err := w.api.List(context.Background(), kube.KindOf(example), w.namespace)
	w.check(err)
	for _, obj := range objects {
		typed = append(typed, obj.(T))
	}
	return typed
}

func task(name, image string, changes ...func(*batchv1.JobSpec)) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name}}
	job.Spec.Template.Spec = corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever,
		Containers: []corev1.Container{{Name: "task", Image: image}}}
	for _, change := range changes {
		change(&job.Spec)
	}
	return job
}

func web(replicas int32, strategy appsv1.DeploymentStrategyType) *appsv1.Deployment {
	like := database(replicas).Spec
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appsv1.DeploymentSpec{
		Replicas: like.Replicas, Selector: like.Selector, Template: like.Template,
		Strategy: appsv1.DeploymentStrategy{Type: strategy},
	}}
}

func (w *world) deploy(image string) {
	w.patch(kube.KindOf(&appsv1.Deployment{}), "web",
		`{"spec":{"template":{"spec":{"containers":[{"name":"db","image":%q}]}}}}`, image)
}

// crowds calls see with the pods that there were after each change from the revision since on.
func (w *world) crowds(since uint64, see func(pods map[string]*corev1.Pod)) {
	pods := map[string]*corev1.Pod{}
	for _, change := range w.changes() {
		if pod, ok := change.Object.(*corev1.Pod); ok {
			if pods[pod.Name] = pod; change.Type == watch.Deleted {
				delete(pods, pod.Name)
			}
			if kube.Revision(pod) > since {
				see(pods)
			}
		}
	}
}

func holding(kind any, reason string) OmegaMatcher {
	return ContainElement(And(HaveField("Type", kind), HaveField("Reason", reason)))
}

var _ = Describe("A Job", func() {
	It("runs its pods to their end, or fails if its image is broken, and goes when its time is up", func() {
		var early, late []*batchv1.Job
		var pods []*corev1.Pod
		w := simulate(&world{}, func(w *world) {
			w.create(task("a", "task:1", func(s *batchv1.JobSpec) {
				s.Completions, s.CompletionMode = new(int32(3)), new(batchv1.IndexedCompletion)
			}))
			w.create(task("b", "broken"))
			w.create(task("c", "task:1", func(s *batchv1.JobSpec) { s.TTLSecondsAfterFinished = new(int32(60)) }))
			w.wait(2 * time.Second)
			early = present(w, &batchv1.Job{})
			w.settle()
			late, pods = settled(w, &batchv1.Job{}), present(w, &corev1.Pod{})
		})
		Expect(early).To(And(HaveLen(3),
			HaveEach(And(HaveField("Status.Active", int32(1)), HaveField("Status.CompletionTime", BeNil())))))
		Expect(late).To(HaveLen(2))
		Expect(late[0].Status).To(And(HaveField("Succeeded", int32(3)), HaveField("Active", BeZero()),
			HaveField("CompletedIndexes", "0-2"),
			HaveField("CompletionTime", Not(BeNil())),
			HaveField("Conditions", holding(batchv1.JobComplete, "CompletionsReached"))))
		Expect(late[1].Status).To(And(HaveField("CompletionTime", BeNil()),
			HaveField("Conditions", holding(batchv1.JobFailed, "BackoffLimitExceeded"))))
		Expect(pods).To(HaveLen(3 + 7))
		Expect(pods[:3]).To(HaveEach(HaveField("Status.Phase", corev1.PodSucceeded)))
		Expect(pods[3:]).To(HaveEach(HaveField("Status.Phase", corev1.PodFailed)))
		Expect(w.programs).To(BeEmpty())
	})

	DescribeTable("gives up on a pod that still runs, and deletes it", func(reason string, change func(*batchv1.JobSpec)) {
		var jobs []*batchv1.Job
		var pods []*corev1.Pod
		simulate(&world{}, func(w *world) {
			w.create(task("a", "broken", change, func(s *batchv1.JobSpec) {
				s.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
			}))
			jobs, pods = settled(w, &batchv1.Job{}), present(w, &corev1.Pod{})
		})
		Expect(jobs[0].Status).To(And(HaveField("Failed", int32(1)),
			HaveField("Conditions", holding(batchv1.JobFailed, reason))))
		Expect(pods).To(BeEmpty())
	},
		Entry("after too many restarts", "BackoffLimitExceeded", func(s *batchv1.JobSpec) { s.BackoffLimit = new(int32(2)) }),
		Entry("at its deadline", "DeadlineExceeded", func(s *batchv1.JobSpec) { s.ActiveDeadlineSeconds = new(int64(20)) }),
	)

	It("waits while it is suspended", func() {
		var suspended, resumed []*batchv1.Job
		simulate(&world{}, func(w *world) {
			job := w.create(task("a", "task:1", func(s *batchv1.JobSpec) { s.Suspend = new(true) }))
			suspended = settled(w, &batchv1.Job{})
			w.patch(kube.KindOf(job), "a", `{"spec":{"suspend":false}}`)
			resumed = settled(w, &batchv1.Job{})
		})
		Expect(suspended[0].Status).
			To(And(HaveField("StartTime", BeNil()), HaveField("Conditions", holding(batchv1.JobSuspended, "JobSuspended"))))
		Expect(resumed[0].Status.Succeeded).To(BeEquivalentTo(1))
	})
})

var _ = Describe("A Deployment", func() {
	roll := func(seed int64, strategy appsv1.DeploymentStrategyType) (w *world, since uint64) {
		var after []*appsv1.Deployment
		w = simulate(&world{seed: seed}, func(w *world) {
			w.create(web(4, strategy))
			since = kube.Revision(settled(w, &appsv1.Deployment{})[0])
			w.deploy("db:2")
			after = settled(w, &appsv1.Deployment{})
		})
		Expect(after[0].Annotations).To(HaveKeyWithValue("deployment.kubernetes.io/revision", "2"))
		Expect(after[0].Status).To(And(HaveField("Replicas", int32(4)), HaveField("UpdatedReplicas", int32(4)),
			HaveField("AvailableReplicas", int32(4)),
			HaveField("Conditions", holding(appsv1.DeploymentAvailable, "MinimumReplicasAvailable")),
			HaveField("Conditions", holding(appsv1.DeploymentProgressing, "NewReplicaSetAvailable"))))
		return w, since
	}

	It("rolls within maxSurge and maxUnavailable", func() {
		for seed := range int64(10) {
			w, since := roll(seed, appsv1.RollingUpdateDeploymentStrategyType)
			w.crowds(since, func(pods map[string]*corev1.Pod) {
				var live, ready int
				for _, pod := range pods {
					if !kube.Terminating(pod) {
						if live++; kube.PodReady(pod) {
							ready++
						}
					}
				}
				Expect(live).To(BeNumerically("<=", 5), "seed %d", seed)
				Expect(ready).To(BeNumerically(">=", 3), "seed %d", seed)
			})
		}
	})

	It("never runs two versions under Recreate", func() {
		w, since := roll(1, appsv1.RecreateDeploymentStrategyType)
		w.crowds(since, func(pods map[string]*corev1.Pod) {
			images := map[string]bool{}
			for _, pod := range pods {
				if pod.Status.Phase != corev1.PodSucceeded {
					images[pod.Spec.Containers[0].Image] = true
				}
			}
			Expect(images).NotTo(HaveLen(2))
		})
	})

	It("stays available through a broken rollout, says that it timed out, and goes back to the old set", func() {
		var stuck, back []*appsv1.Deployment
		var sets []*appsv1.ReplicaSet
		simulate(&world{}, func(w *world) {
			w.create(web(4, ""))
			w.settle()
			w.deploy("broken")
			w.settle()
			stuck = settled(w, &appsv1.Deployment{})
			w.deploy("db:1")
			back, sets = settled(w, &appsv1.Deployment{}), present(w, &appsv1.ReplicaSet{})
		})
		Expect(stuck[0].Status).To(And(HaveField("AvailableReplicas", int32(3)), HaveField("UpdatedReplicas", int32(2)),
			HaveField("Conditions", holding(appsv1.DeploymentProgressing, "ProgressDeadlineExceeded"))))
		Expect(back[0].Annotations).To(HaveKeyWithValue("deployment.kubernetes.io/revision", "3"))
		Expect(sets).To(ConsistOf(HaveField("Status.AvailableReplicas", int32(4)), HaveField("Status.Replicas", BeZero())))
	})

	It("takes its pods back after an orphan delete, and takes them along after a foreground one", func() {
		var first, adopted, last []*corev1.Pod
		simulate(&world{}, func(w *world) {
			kind := kube.KindOf(w.create(web(2, "")))
			first = settled(w, &corev1.Pod{})
			w.delete(kind, "web", orphan)
			w.settle()
			w.create(web(2, ""))
			adopted = settled(w, &corev1.Pod{})
			w.delete(kind, "web", foreground)
			last = settled(w, &corev1.Pod{})
		})
		Expect(first).To(And(HaveLen(2), Equal(adopted)))
		Expect(last).To(BeEmpty())
	})
})

var _ = DescribeTable("A disruption budget over three pods, before and after one goes down",
	func(spec policyv1.PodDisruptionBudgetSpec, healthy, before, after int) {
		var statuses []string
		simulate(&world{}, func(w *world) {
			set := database(3)
			spec.Selector = set.Spec.Selector
			w.create(set)
			w.create(&policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: spec})
			for range 2 {
				s := settled(w, &policyv1.PodDisruptionBudget{})[0].Status
				statuses = append(statuses,
					fmt.Sprint(s.ObservedGeneration, s.ExpectedPods, s.CurrentHealthy, s.DesiredHealthy, s.DisruptionsAllowed))
				w.SetFaults(1, fault.Member{CrashLoop: true})
			}
		})
		Expect(statuses).To(Equal([]string{fmt.Sprint(1, 3, 3, healthy, before), fmt.Sprint(1, 3, 2, healthy, after)}))
	},
	Entry("minAvailable 2", policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt32(2))}, 2, 1, 0),
	Entry("minAvailable 70%, rounded up",
		policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromString("70%"))}, 3, 0, 0),
	Entry("maxUnavailable 50%, rounded up",
		policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromString("50%"))}, 1, 2, 1),
)

var _ = Describe("EndpointSlices", func() {
	It("come only when asked for, follow the pods, and go with the Service", func() {
		var unasked, asked, changed, gone []*discoveryv1.EndpointSlice
		simulate(&world{}, func(w *world) {
			w.create(database(3))
			service := w.create(&corev1.Service{
				ObjectMeta: metav1.ObjectMeta{Name: "db", Labels: map[string]string{"part": "store"}},
				Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "db"}, Ports: []corev1.ServicePort{{Port: 5432}}},
			})
			unasked = settled(w, &discoveryv1.EndpointSlice{})
			w.check(w.Publish(controllers.EndpointSlices))
			asked = settled(w, &discoveryv1.EndpointSlice{})
			w.scale(2)
			w.settle()
			w.running["db-1"](false)
			changed = settled(w, &discoveryv1.EndpointSlice{})
			w.delete(kube.KindOf(service), "db", foreground)
			gone = settled(w, &discoveryv1.EndpointSlice{})
		})
		Expect(unasked).To(BeEmpty())
		Expect(asked).To(ConsistOf(And(
			HaveField("Labels", And(HaveKeyWithValue("part", "store"), HaveKeyWithValue(discoveryv1.LabelServiceName, "db"))),
			HaveField("GenerateName", "db-"), HaveField("Ports", ConsistOf(HaveField("Port", new(int32(5432))))),
			HaveField("Endpoints", HaveLen(3)))))
		Expect(changed[0].Endpoints).To(HaveExactElements(
			And(HaveField("Hostname", new("db-0")), HaveField("Conditions.Ready", new(true))),
			And(HaveField("TargetRef.Name", "db-1"), HaveField("Conditions.Ready", new(false)))))
		Expect(gone).To(BeEmpty())
	})
})

var _ = Describe("A pod with several containers", func() {
	It("is unready for as long as its program says so, in the container that has the probe", func() {
		var unready, ready *corev1.Pod
		simulate(&world{}, func(w *world) {
			w.create(database(1, func(set *appsv1.StatefulSet) {
				pod := &set.Spec.Template.Spec
				pod.Containers[0].ReadinessProbe = &corev1.Probe{
					ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"up"}}},
				}
				pod.Containers = append(pod.Containers, corev1.Container{Name: "logs", Image: "logs:1"})
			}))
			w.settle()
			w.running["db-0"](false)
			unready = w.settle().pod("db-0")
			w.running["db-0"](true)
			ready = w.settle().pod("db-0")
		})
		Expect(kube.PodReady(unready)).To(BeFalse())
		Expect(unready.Status.ContainerStatuses).To(And(HaveEach(HaveField("State.Running", Not(BeNil()))),
			HaveExactElements(HaveField("Ready", false), HaveField("Ready", true))))
		Expect(kube.PodReady(ready)).To(BeTrue())
	})
})

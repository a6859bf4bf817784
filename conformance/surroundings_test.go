package conformance_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/reports"
)

// An operator may give up for good on a 404, so each of these must be there at the first request.
func TestWhatEveryClusterHasIsThereAtTheFirstRequest(t *testing.T) {
	var failures []error
	operator := waitsFor(func(p pass, pod *corev1.Pod) error {
		if pod.Status.PodIP == "" {
			return errNotYet
		}
		front := &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "front"},
			Spec: corev1.ServiceSpec{
				Type: corev1.ServiceTypeLoadBalancer, Selector: pod.Labels, Ports: []corev1.ServicePort{{Port: 80}},
			},
		}
		if p.Get(p, client.ObjectKeyFromObject(front), front) != nil {
			return cmp.Or(p.Create(p, front), errNotYet)
		}
		if len(front.Status.LoadBalancer.Ingress) == 0 {
			return errNotYet
		}
		for name, obj := range map[string]client.Object{
			pod.Spec.NodeName: &corev1.Node{}, "default": &corev1.ServiceAccount{}, "kube-root-ca.crt": &corev1.ConfigMap{},
			"front": &corev1.Endpoints{}, //nolint:staticcheck // operators still read them
		} {
			if err := p.Get(p, client.ObjectKey{Namespace: pod.Namespace, Name: name}, obj); err != nil {
				failures = append(failures, fmt.Errorf("%T: %w", obj, err))
			}
		}
		return nil
	})
	g := NewWithT(t)
	g.Expect(play(t, ordersWith(t), operator.run, "scale-up").Verdict).To(Equal(reports.Pass))
	g.Expect(failures).To(BeEmpty())
}

// An operator may compare a Service's endpoints with its pods, or keep the endpoints itself. It tries that with a dry
// run on every pass, which is no write.
func TestEndpointsHaveThePodsOwnAddresses(t *testing.T) {
	operator := waitsFor(func(p pass, pod *corev1.Pod) error {
		front := &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "front"},
			Spec:       corev1.ServiceSpec{Selector: pod.Labels, Ports: []corev1.ServicePort{{Port: 80}}},
		}
		if p.Get(p, client.ObjectKeyFromObject(front), front) != nil {
			return cmp.Or(p.Create(p, front), errNotYet)
		}
		var all discoveryv1.EndpointSliceList
		if p.List(p, &all, client.InNamespace(pod.Namespace)) != nil || len(all.Items) == 0 ||
			!slices.ContainsFunc(all.Items[0].Endpoints, func(e discoveryv1.Endpoint) bool {
				return e.Addresses[0] == pod.Status.PodIP
			}) {
			return errNotYet
		}
		return p.Create(p, &discoveryv1.EndpointSlice{
			ObjectMeta:  metav1.ObjectMeta{Namespace: pod.Namespace, Name: "leader"},
			AddressType: discoveryv1.AddressTypeIPv4, Endpoints: []discoveryv1.Endpoint{{Addresses: []string{pod.Status.PodIP}}},
		}, client.DryRunAll)
	})
	result := play(t, ordersWith(t), operator.run, "scale-up")
	NewWithT(t).Expect(result.Verdict).To(Equal(reports.Pass), result.String())
}

func TestAnOperatorReadsTheLogOfItsJob(t *testing.T) {
	var early error
	var version string
	operator := habits{poll: time.Second, before: func(p pass) error {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: p.set.Namespace, Name: "check"}}
		job.Spec.Template.Spec = corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "version", Image: "orders:7"}},
		}
		if p.Get(p, client.ObjectKeyFromObject(job), job) != nil {
			return cmp.Or(ctrl.SetControllerReference(p.order, job, p.Scheme()), p.Create(p, job), errNotYet)
		}
		var pods corev1.PodList
		if err := p.List(p, &pods, client.MatchingLabels{batchv1.JobNameLabel: job.Name}); err != nil ||
			len(pods.Items) == 0 {
			return errNotYet
		}
		text, err := kubernetes.NewForConfigOrDie(p.env.Config).CoreV1().Pods(job.Namespace).
			GetLogs(pods.Items[0].Name, &corev1.PodLogOptions{TailLines: new(int64(1))}).DoRaw(p)
		if early, version = cmp.Or(early, err), string(text); job.Status.Succeeded == 0 {
			return errNotYet
		}
		return err
	}}
	g := NewWithT(t)
	target := ordersWith(t, `logs: [{when: 'container == "other"', reply: '"no"'}, `+
		`{reply: '"starting\nversion " + pod.spec.containers[0].image.split(":")[1]'}]`)
	g.Expect(play(t, target, operator.run, "scale-up").Verdict).To(Equal(reports.Pass))
	g.Expect(version).To(Equal("version 7"))
	g.Expect(apierrors.IsBadRequest(early)).To(BeTrue(), "a container that has not started has no log: %v", early)
}

func TestASpecThatNoNodeFitsIsNotTheOperatorsFault(t *testing.T) {
	nowhere := habits{poll: time.Second, shape: func(set *appsv1.StatefulSet) {
		set.Spec.Template.Spec.NodeSelector = map[string]string{"seatrial.dev/no-such-node": "true"}
	}}
	NewWithT(t).Expect(play(t, ordersWith(t), nowhere.run, "scale-up")).To(And(
		HaveField("Verdict", reports.Inconclusive), HaveField("Reason", ContainSubstring("node affinity/selector"))))
}

func TestABrokenInitContainerIsACrashLoop(t *testing.T) {
	operator := habits{poll: time.Second, shape: func(set *appsv1.StatefulSet) {
		set.Spec.Template.Spec.InitContainers = []corev1.Container{{Name: "prepare", Image: "orders:broken"}}
	}}
	const steps = `[create: 1, await: {member: 0, is: crashlooping}, delete: background]`
	NewWithT(t).Expect(play(t, ordersWith(t), operator.run, steps).Verdict).To(Equal(reports.Pass))
}

// Some operators let no pod be evicted until they have seen its node cordoned, and then move it themselves.
func TestAnOperatorSeesTheCordonOfADrain(t *testing.T) {
	guards := func(movesPods bool) habits {
		return habits{poll: time.Second, before: func(p pass) error {
			budget := &policyv1.PodDisruptionBudget{
				ObjectMeta: metav1.ObjectMeta{Namespace: p.set.Namespace, Name: "none"},
				Spec: policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(0)),
					Selector: &metav1.LabelSelector{}},
			}
			if p.Get(p, client.ObjectKeyFromObject(budget), budget) != nil {
				return p.Create(p, budget)
			}
			var pods corev1.PodList
			err := p.List(p, &pods)
			for _, pod := range pods.Items {
				var node corev1.Node
				if movesPods && pod.Spec.NodeName != "" && p.Get(p, client.ObjectKey{Name: pod.Spec.NodeName}, &node) == nil &&
					node.Spec.Unschedulable && pod.DeletionTimestamp == nil {
					return p.Delete(p, &pod)
				}
			}
			return err
		}}
	}
	const steps = "[create: 3, settle, drain: {member: 1}, heal]"
	g, target := NewWithT(t), ordersWith(t, "features: [drain]")
	g.Expect(play(t, target, guards(true).run, steps)).
		To(And(HaveField("Verdict", reports.Pass), HaveField("Judged", ContainElement("drain-finishes"))))
	g.Expect(play(t, target, guards(false).run, steps).Violations).To(ConsistOf(HaveField("Invariant", "drain-finishes")))
}

package conformance_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/reports"
)

var errNotYet = errors.New("not yet")

// waitsFor is an operator that does not finish until something holds of its first pod.
func waitsFor(need func(pass, *corev1.Pod) error) habits {
	return habits{poll: 10 * time.Second, before: func(p pass) error {
		var pod corev1.Pod
		if p.Get(p, client.ObjectKey{Namespace: p.set.Namespace, Name: p.set.Name + "-0"}, &pod) != nil {
			return nil
		}
		return need(p, &pod)
	}}
}

func TestWaitingForWhatIsNotSimulatedIsInconclusive(t *testing.T) {
	for missing, need := range map[string]func(pass, *corev1.Pod) error{
		"pods/log": func(p pass, pod *corev1.Pod) error {
			return kubernetes.NewForConfigOrDie(p.env.Config).CoreV1().Pods(pod.Namespace).GetLogs(pod.Name,
				&corev1.PodLogOptions{}).Do(p).Error()
		},
		"pods/proxy": func(p pass, pod *corev1.Pod) error {
			_, err := kubernetes.NewForConfigOrDie(p.env.Config).CoreV1().Pods(pod.Namespace).ProxyGet("http", pod.Name, "80",
				"/health", nil).DoRaw(p)
			return err
		},
	} {
		result := play(t, ordersWith(t), waitsFor(need).run, "scale-up")
		NewWithT(t).Expect(result).
			To(And(HaveField("Verdict", reports.Inconclusive), HaveField("Reason", ContainSubstring(missing))))
	}
}

func TestWaitingForAnObjectThatNobodyWouldMakeFails(t *testing.T) {
	operator := waitsFor(func(p pass, _ *corev1.Pod) error {
		return p.Get(p, client.ObjectKey{Namespace: p.set.Namespace, Name: "mine"}, &corev1.ServiceAccount{})
	})
	NewWithT(t).Expect(play(t, ordersWith(t), operator.run, "scale-up").Violations).
		To(ConsistOf(HaveField("Invariant", "converges")))
}

func TestMembersThatCannotBeFoundAreNoViolation(t *testing.T) {
	g := NewWithT(t)
	g.Expect(play(t, ordersWith(t, "members: {selector: {app: nothing}}"), habits{}.run, "scale-up")).To(And(
		HaveField("Verdict", reports.Error),
		HaveField("Reason", And(ContainSubstring("app=nothing"), ContainSubstring("order=shop")))))

	for reason, operator := range map[string]habits{
		"pick the pods that it counts": {poll: 10 * time.Second, before: func(p pass) (err error) {
			for _, name := range []string{"db", "proxy", "backup", "exporter"} {
				pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: p.set.Namespace, Name: name}}
				pod.Spec.Containers = []corev1.Container{{Name: name, Image: name}}
				err = errors.Join(err, ctrl.SetControllerReference(p.order, pod, p.Scheme()), p.Create(p, pod))
			}
			return errors.Join(err, p.report(true), errNotYet)
		}},
		"an entry under groups": {poll: 10 * time.Second, before: func(p pass) error {
			edge := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: p.set.Namespace, Name: "edge"},
				Spec: newSet("edge")}
			edge.Spec.Template.Spec.Containers[0].Image = "db"
			return errors.Join(ctrl.SetControllerReference(p.order, edge, p.Scheme()),
				client.IgnoreAlreadyExists(p.Create(p, edge)))
		}},
	} {
		g.Expect(play(t, ordersWith(t), operator.run, "scale-up")).To(And(
			HaveField("Verdict", reports.Inconclusive), HaveField("Reason", ContainSubstring(reason))))
	}
}

func TestASizeThatTheOperatorWritesBackIsNotTheDesiredOne(t *testing.T) {
	writesBack := func(refuses func(wanted, have int64) bool) habits {
		return habits{poll: 5 * time.Second, before: func(p pass) error {
			wanted, _, _ := unstructured.NestedInt64(p.order.Object, "spec", "replicas")
			if p.set.UID == "" || !refuses(wanted, int64(*p.set.Spec.Replicas)) {
				return nil
			}
			return errors.Join(unstructured.SetNestedField(p.order.Object, int64(*p.set.Spec.Replicas), "spec", "replicas"),
				p.Update(p, p.order))
		}}
	}
	g := NewWithT(t)
	never := writesBack(func(wanted, have int64) bool { return wanted != have })
	g.Expect(play(t, ordersWith(t), never.run, "scale-up").Violations).To(ContainElement(And(
		HaveField("Invariant", "converges"),
		HaveField("Message", ContainSubstring("asked for 5 members, and the operator wrote 3")))))
	g.Expect(play(t, ordersWith(t), never.run, "[create: 3, settle, scale: 5, wait: 10s, scale: 3]").Verdict).
		To(Equal(reports.Pass))

	declared := ordersWith(t, "features: []", `refusesShrink: {by: status, says: resource.status.phase == "Refused"}`)
	onlyGrows := writesBack(func(wanted, have int64) bool { return wanted < have })
	g.Expect(play(t, declared, onlyGrows.run, "scale-down").Verdict).To(Equal(reports.Pass))
}

func TestARunThatAWaiverCutShortHasNotPassed(t *testing.T) {
	g, target := NewWithT(t), ordersWith(t, "waivers: [{invariant: converges, reason: slow on CI}]")
	idle := habits{poll: time.Minute, before: func(pass) error { return errNotYet }}.run
	g.Expect(play(t, target, idle, "scale-up")).To(And(HaveField("Verdict", reports.Skip), HaveField("Waived", HaveLen(1)),
		HaveField("Reason", And(ContainSubstring("converges (slow on CI)"), ContainSubstring("not played: scale: 5")))))
	g.Expect(play(t, target, idle, "[create: 3]")).
		To(And(HaveField("Verdict", reports.Pass), HaveField("Waived", HaveLen(1))))
}

func TestACheckWithNoChanceToFailIsNotExercised(t *testing.T) {
	g, operator := NewWithT(t), habits{poll: time.Second}.run
	usual := play(t, ordersWith(t), operator, "member-down")
	g.Expect(usual.Judged).To(ContainElements("converges", "disruption-budget", "truthful-status"))
	g.Expect(usual.NotExercised).To(ContainElements("no-starvation", "expectation", "deletion-finishes"))

	loose := play(t, ordersWith(t, "budget: 99", "ready: statefulSet.status.readyReplicas == wanted"),
		operator, "member-down")
	g.Expect(loose.NotExercised).To(ContainElements("disruption-budget", "truthful-status"))
}

func TestAReadyThatTheOperatorDoesNotWriteIsNoClaimOfIts(t *testing.T) {
	result := play(t, ordersWith(t, "ready: statefulSet.status.readyReplicas > 0"), habits{}.run, "member-down")
	NewWithT(t).Expect(result).To(And(
		HaveField("Verdict", reports.Pass), HaveField("NotExercised", ContainElement("truthful-status"))), result.String())
}

func TestRequestsThatTheRolesRefuseAreAWarning(t *testing.T) {
	g, target := NewWithT(t), ordersWith(t)
	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: orders},
rules: [{apiGroups: [apps, example.com], resources: ["*"], verbs: ["*"]}]}`
	g.Expect(os.WriteFile(filepath.Join(filepath.Dir(target), "role.yaml"), []byte(role), 0o600)).To(Succeed())
	text, _ := os.ReadFile(target)
	g.Expect(os.WriteFile(target, []byte(strings.Replace(string(text), "  env:", "  rbac: [role.yaml]\n  env:", 1)),
		0o600)).To(Succeed())
	operator := habits{poll: time.Second, before: func(p pass) error {
		_ = p.Create(p, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.set.Namespace, Name: "conf"}})
		return nil
	}}
	result := play(t, target, operator.run, "scale-up")
	g.Expect(result.Verdict).To(Equal(reports.Pass))
	g.Expect(result.Warnings).
		To(ConsistOf(And(HaveField("Kind", "forbidden"), HaveField("Message", ContainSubstring("create configmaps")))))
}

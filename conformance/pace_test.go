package conformance_test

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
)

func TestSlowIsNotWrong(t *testing.T) {
	for name, operator := range map[string]habits{
		"polls every 30 s":          {poll: 30 * time.Second},
		"sleeps 10 s after a step":  {poll: 5 * time.Second, sleep: 10 * time.Second},
		"sleeps and polls a minute": {poll: time.Minute, sleep: time.Minute},
		"decommissions over HTTP":   {poll: 5 * time.Second, drains: true},
	} {
		t.Run(name, func(t *testing.T) {
			target := ordersWith(t)
			if operator.drains {
				target = ordersWith(t, drainKeys...)
			}
			conformance.Test(t, conformance.Suite{Target: target, Operator: operator.run})
		})
	}
}

func TestSteadyProgressThroughManyMembersPasses(t *testing.T) {
	result := play(t, ordersWith(t), habits{poll: 10 * time.Second}.run, "[create: 100, settle, upgrade: next]")
	NewWithT(t).Expect(result.Verdict).To(Equal(reports.Pass), result.String())
}

func TestATimeoutThatTheTargetSetsIsAPromise(t *testing.T) {
	g, slow := NewWithT(t), habits{poll: time.Minute}.run
	const scenario = "[create: 3, settle, crashloop: {member: 1}, wait: status]"

	promised := play(t, ordersWith(t, "timeouts: {status: 5s}"), slow, scenario)
	g.Expect(promised.Violations).To(ConsistOf(And(
		HaveField("Invariant", "truthful-status"), HaveField("Message", ContainSubstring("timeouts.status is 5s")))))

	byDefault := play(t, ordersWith(t), slow, scenario)
	g.Expect(byDefault.Verdict).To(Equal(reports.Pass))
	g.Expect(byDefault.Warnings).To(ConsistOf(HaveField("Kind", "slow-status")))
}

func TestAStatusThatIsNeverCorrectedFailsWithDefaultTimeouts(t *testing.T) {
	for _, scenario := range []string{"member-down", "[create: 3, settle, crashloop: {member: 1, for: 20s}]"} {
		result := play(t, ordersWith(t), orders{boastful: true}.run, scenario)
		NewWithT(t).Expect(result.Violations).To(ConsistOf(HaveField("Invariant", "truthful-status")), scenario)
	}
}

func TestPeriodicWritesThatChangeNothingAreAWarning(t *testing.T) {
	for name, write := range map[string]func(pass) error{
		"patch": func(p pass) error {
			return p.Status().Patch(p, p.order.DeepCopy(), client.RawPatch(types.MergePatchType, []byte("{}")))
		},
		"create": func(p pass) error {
			return client.IgnoreAlreadyExists(p.Create(p,
				&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.set.Namespace, Name: "conf"}}))
		},
	} {
		result := play(t, ordersWith(t), habits{poll: time.Second, before: write}.run, "at-rest")
		g := NewWithT(t)
		g.Expect(result.Verdict).To(Equal(reports.Pass), name)
		g.Expect(result.Warnings).To(ConsistOf(HaveField("Kind", "no-op-writes")), name)
	}
}

func TestAHotLoopIsAFinding(t *testing.T) {
	for name, request := range map[string]func(pass) error{
		"of writes that change nothing": func(p pass) error {
			return p.Status().Patch(p, p.order.DeepCopy(), client.RawPatch(types.MergePatchType, []byte("{}")))
		},
		"that grows the pod template": func(p pass) error {
			p.set.Spec.Template.Spec.Tolerations = append(p.set.Spec.Template.Spec.Tolerations,
				corev1.Toleration{Key: "example.com/again"})
			return errors.Join(p.Update(p, p.set), p.Get(p, client.ObjectKeyFromObject(p.set), p.set))
		},
	} {
		loops := func(p pass) error {
			for p.set.Status.ReadyReplicas > 0 && p.Err() == nil {
				_ = request(p)
			}
			return context.Cause(p)
		}
		result := play(t, ordersWith(t), habits{before: loops}.run, "[create: 1]")
		g := NewWithT(t)
		g.Expect(result.Verdict).To(Equal(reports.Fail), name+": "+result.String())
		g.Expect(result.Violations).To(ConsistOf(And(
			HaveField("Invariant", "goes-quiet"), HaveField("Story", ContainElement(HaveField("AtFault", true))))), name)
	}
}

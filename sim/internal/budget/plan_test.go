package budget

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/sim/internal/control"
)

func TestAGrantedEvictionIsNotGrantedTwice(t *testing.T) {
	granted := metav1.NewTime(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))
	for _, c := range []struct {
		name             string
		after            time.Duration
		deleted          *metav1.Time
		allowed, pending int
	}{
		{"the pod counts as down before its deletion shows", time.Second, nil, 0, 1},
		{"and once it does", time.Second, &granted, 0, 0},
		{"but not for ever if it never does", evictionTimeout, nil, 1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			g, now := NewWithT(t), granted.Add(c.after)
			ready := corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
			s := State{
				Budget: &policyv1.PodDisruptionBudget{
					Spec:   policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1))},
					Status: policyv1.PodDisruptionBudgetStatus{DisruptedPods: map[string]metav1.Time{"a": granted}},
				},
				Pods: []*corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "a", DeletionTimestamp: c.deleted}, Status: ready},
					{Status: ready}},
				Scale: 2,
			}
			s.Budget = Plan(s, now)[0].Object.(*policyv1.PodDisruptionBudget)
			g.Expect(s.Budget.Status.DisruptionsAllowed).To(BeEquivalentTo(c.allowed))
			g.Expect(s.Budget.Status.DisruptedPods).To(HaveLen(c.pending))
			if c.pending > 0 {
				g.Expect(Plan(s, now)).To(ConsistOf(control.Wait(granted.Add(evictionTimeout))))
			} else {
				g.Expect(Plan(s, now)).To(BeEmpty())
			}
		})
	}
}

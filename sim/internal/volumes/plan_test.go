package volumes

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestPlan(t *testing.T) {
	now := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	size := func(text string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(text)}
	}
	deletedWith := func(pods ...*corev1.Pod) func(*State) {
		return func(s *State) { s.Claim.DeletionTimestamp, s.Pods = &metav1.Time{Time: now}, pods }
	}
	finished := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "node"}, Status: corev1.PodStatus{Phase: corev1.PodSucceeded}}
	const released = "[set the finalizers of PersistentVolumeClaim data] [example.com/backup]"

	for _, c := range []struct {
		name   string
		change func(*State)
		want   string
	}{
		{"a bound claim needs nothing", func(*State) {}, "[]"},
		{"a new one gets a volume", func(s *State) {
			s.Claim.Spec.VolumeName, s.Claim.Status.Phase = "", corev1.ClaimPending
		}, "[update PersistentVolumeClaim data]"},
		{"and then a status", func(s *State) { s.Claim.Status.Phase = corev1.ClaimPending },
			"[update PersistentVolumeClaim data/status]"},
		{"growth takes time", func(s *State) { s.Claim.Status.Capacity, s.Due = size("1Gi"), now.Add(time.Second) },
			"[wait until 00:00:01]"},
		{
			"and then shows", func(s *State) { s.Claim.Status.Capacity = size("1Gi") },
			"[update PersistentVolumeClaim data/status]",
		},
		{"a volume never shrinks", func(s *State) { s.Claim.Status.Capacity = size("3Gi") }, "[]"},
		{
			"protection comes back", func(s *State) { s.Claim.Finalizers = nil },
			"[set the finalizers of PersistentVolumeClaim data] [" + protection + "]",
		},
		{"a deleted claim is released", deletedWith(), released},
		{"even if an unscheduled pod names it", deletedWith(&corev1.Pod{}), released},
		{"but a scheduled pod holds it, finished or not", deletedWith(finished), "[]"},
		{"a real controller is left to release it", func(s *State) { deletedWith()(s); s.Behaviour.Protects = false }, "[]"},
		{"an unused claim is marked", func(s *State) { s.Behaviour.MarksUnused = true },
			"[update PersistentVolumeClaim data/status]"},
		{"once", func(s *State) { s.Behaviour.MarksUnused, s.Claim = true, mark(s.Claim, usage(nil), now) }, "[]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := State{Behaviour: Behaviour{Protects: true}, Claim: &corev1.PersistentVolumeClaim{
				ObjectMeta: metav1.ObjectMeta{Name: "data", Finalizers: []string{protection, "example.com/backup"}},
				Spec: corev1.PersistentVolumeClaimSpec{
					VolumeName: "volume", Resources: corev1.VolumeResourceRequirements{Requests: size("2Gi")},
				},
				Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: size("2Gi")},
			}}
			c.change(&s)
			actions := Plan(s, now)
			got := fmt.Sprint(actions)
			if len(actions) > 0 && actions[0].Finalizers != nil {
				got += fmt.Sprint(" ", actions[0].Finalizers)
			}
			if got != c.want {
				t.Errorf("the plan is %s, want %s", got, c.want)
			}
		})
	}
}

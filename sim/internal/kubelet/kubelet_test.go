package kubelet

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/placement"
)

var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func scheduled(changes ...func(*State)) State {
	s := State{
		Pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: "db-0"},
			Spec:       corev1.PodSpec{NodeName: "node", Containers: []corev1.Container{{Name: "db", Image: "db"}}},
			Status:     corev1.PodStatus{Phase: corev1.PodPending},
		},
		Timing: Timing{
			Schedule: time.Second, Start: 2 * time.Second, Stop: 3 * time.Second, Probes: true,
			FirstBackOff: 10 * time.Second, MaxBackOff: 300 * time.Second, MonitorGrace: 50 * time.Second,
			TolerationSecond: time.Second,
		},
		Seen: epoch, LostAt: epoch,
	}
	for _, change := range changes {
		change(&s)
	}
	return s
}

func running(s *State) {
	s.Lifecycle = Lifecycle{Mounted: true, Accepted: epoch, Starts: 1, Running: true, StartedAt: epoch, Images: "db",
		Answer: true, Ready: true}
	s.Pod.Status = *s.status(epoch)
}

func deleted(grace int64) func(*State) {
	return func(s *State) {
		s.Pod.DeletionTimestamp, s.Pod.DeletionGracePeriodSeconds = &metav1.Time{Time: epoch}, &grace
	}
}

func with(faults fault.Member) func(*State) { return func(s *State) { s.Faults = faults } }

func claim(phase corev1.PersistentVolumeClaimPhase, deletion *metav1.Time) func(*State) {
	return func(s *State) {
		s.Claims = []*corev1.PersistentVolumeClaim{{
			ObjectMeta: metav1.ObjectMeta{Name: "data", DeletionTimestamp: deletion},
			Status:     corev1.PersistentVolumeClaimStatus{Phase: phase},
		}}
	}
}

func kubelet(s *State, now time.Time) []control.Action {
	s.Lifecycle = Advance(*s, now)
	return Plan(*s, now)
}

// follow carries out plans for up to 20 minutes, and tells what they did and when.
func follow(s State, plan func(*State, time.Time) []control.Action) string {
	var told []string
	for now, again := epoch, true; again && now.Sub(epoch) < 20*time.Minute; {
		again = false
		for _, action := range plan(&s, now) {
			switch action.Verb {
			case control.Waits:
				now, again = action.Until, true
			case control.Updates:
				s.Pod, again = action.Object.(*corev1.Pod), true
				told = append(told, fmt.Sprint(now.Sub(epoch).Seconds(), " ", describe(&s.Pod.Status)))
			default:
				told, again = append(told, fmt.Sprint(now.Sub(epoch).Seconds(), " ", action.Verb)), false
			}
		}
	}
	return strings.Join(told, ", ")
}

func describe(status *corev1.PodStatus) string {
	words := []string{string(status.Phase)}
	for _, c := range status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == corev1.PodReady || c.Type == corev1.DisruptionTarget) {
			words = append(words, string(c.Type))
		} else if c.Reason == corev1.PodReasonUnschedulable {
			words = append(words, c.Reason)
		}
	}
	for _, c := range status.ContainerStatuses {
		switch {
		case c.State.Waiting != nil:
			words = []string{c.State.Waiting.Reason}
		case c.State.Terminated != nil:
			words = append(words, c.State.Terminated.Reason)
		}
		words = append(words, fmt.Sprint("#", c.RestartCount))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "#0" }), " ")
}

type timeline struct {
	name  string
	given State
	want  string
}

func checkTimelines(t *testing.T, plan func(*State, time.Time) []control.Action, cases []timeline) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := follow(c.given, plan); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestKubelet(t *testing.T) {
	never := func(s *State) { s.Pod.Spec.RestartPolicy = corev1.RestartPolicyNever }
	broken := func(s *State) { s.Broken = true }
	newImage := func(s *State) { s.Pod.Spec.Containers[0].Image = "db:2" }
	gate := func(s *State) {
		s.Pod.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: "example.com/joined"}}
	}
	answers := func(ready bool, probe *corev1.Probe) func(*State) {
		return func(s *State) {
			s.Pod.Spec.Containers[0].ReadinessProbe = probe
			s.Lifecycle.Ready, s.Lifecycle.Answer, s.Lifecycle.AnsweredAt = !ready, ready, epoch
			s.Lifecycle.StartedAt = epoch.Add(-4 * time.Second)
			s.Pod.Status = *s.status(epoch)
		}
	}
	checkTimelines(t, kubelet, []timeline{
		{"starts in one write", scheduled(), "2 Running"},
		{"waits for a claim to be bound", scheduled(claim(corev1.ClaimPending, nil)), "0 ContainerCreating"},
		{"does not mount a terminating claim", scheduled(claim(corev1.ClaimBound, &metav1.Time{Time: epoch})),
			"0 ContainerCreating"},
		{"holds a pod that is bound but has not started", scheduled(with(fault.Member{HoldPending: true})),
			"0 ContainerCreating"},
		{"is silent at rest", scheduled(running), ""},
		{"takes the program's word without a probe", scheduled(running, answers(false, nil)), "0 Running"},
		{"notices readiness at the next probe", scheduled(running, answers(true, &corev1.Probe{})), "6 Running Ready"},
		{"after the initial delay", scheduled(running, answers(true, &corev1.Probe{InitialDelaySeconds: 60})),
			"56 Running Ready"},
		{"notices unreadiness at the third", scheduled(running, answers(false, &corev1.Probe{})), "26 Running"},
		{"honours readiness gates", scheduled(running, gate), "0 Running"},
		{"restarts for a new image", scheduled(running, newImage), "0 Running Completed, 2 Running #1"},
		{"ends a deleted pod, which is ready until then", scheduled(running, deleted(30)), "3 Succeeded Completed, 3 delete"},
		{"within its grace period", scheduled(running, deleted(1)), "1 Succeeded Completed, 1 delete"},
		{"but not while it is held", scheduled(running, deleted(30), with(fault.Member{HoldTerminating: true})), ""},
		{"nor on a lost node", scheduled(running, deleted(30), with(fault.Member{NodeLost: true})), ""},
		{"does not delete again what a finalizer keeps", scheduled(running, deleted(0)), "0 Succeeded Completed"},
		{"fails a pod that may not restart", scheduled(broken, never), "2 Failed Error"},
		{
			"backs off from 10 to 300 seconds", scheduled(running, with(fault.Member{CrashLoop: true})),
			"0 Running Error, 2 CrashLoopBackOff #1, 12 CrashLoopBackOff #2, 32 CrashLoopBackOff #3, 72 CrashLoopBackOff #4, " +
				"152 CrashLoopBackOff #5, 312 CrashLoopBackOff #6, 612 CrashLoopBackOff #7, 912 CrashLoopBackOff #8",
		},
	})
}

func TestScheduler(t *testing.T) {
	plan := func(s *State, now time.Time) []control.Action {
		s.Pod.Spec.NodeName = ""
		return PlanScheduling(*s, now, func() placement.Choice { return placement.Choice{Node: &corev1.Node{}} })
	}
	gated := func(s *State) { s.Pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "later"}} }
	missing := func(s *State) { s.Claims = []*corev1.PersistentVolumeClaim{nil} }
	checkTimelines(t, plan, []timeline{
		{"confirms the claims and binds", scheduled(claim(corev1.ClaimBound, nil)), "1 confirm, 1 bind"},
		{"waits quietly for a claim to be bound", scheduled(claim(corev1.ClaimPending, nil)), ""},
		{"rejects a terminating claim", scheduled(claim(corev1.ClaimBound, &metav1.Time{Time: epoch})),
			"1 Pending Unschedulable"},
		{"rejects a missing claim", scheduled(missing), "1 Pending Unschedulable"},
		{"has no node for a held pod", scheduled(with(fault.Member{HoldPending: true})), "1 Pending Unschedulable"},
		{"nor while the node is lost", scheduled(with(fault.Member{NodeLost: true})), "1 Pending Unschedulable"},
		{"leaves a gated pod", scheduled(gated), ""},
	})
}

func TestLostNode(t *testing.T) {
	lost := with(fault.Member{NodeLost: true})
	tolerates := func(key string, seconds *int64) func(*State) {
		return func(s *State) {
			s.Pod.Spec.Tolerations = []corev1.Toleration{
				{Key: key, Operator: corev1.TolerationOpExists, TolerationSeconds: seconds},
			}
		}
	}
	checkTimelines(t, func(s *State, now time.Time) []control.Action { return PlanEviction(*s, now) }, []timeline{
		{
			"evicts after the default toleration", scheduled(running, lost),
			"50 Running, 350 Running DisruptionTarget, 350 delete",
		},
		{"or the pod's own", scheduled(running, lost, tolerates(corev1.TaintNodeUnreachable, new(int64(5)))),
			"50 Running, 55 Running DisruptionTarget, 55 delete"},
		{"or never", scheduled(running, lost, tolerates("", nil)), "50 Running"},
		{"leaves a terminating pod", scheduled(running, lost, deleted(30)), "50 Running"},
		{"does nothing once the node is back", scheduled(running), ""},
	})
}

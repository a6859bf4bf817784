package kubelet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// eager is the kubelet of a program that says it is ready as soon as it starts.
func eager(s *State, now time.Time) []control.Action {
	if s.Lifecycle = Advance(*s, now); s.Lifecycle.Running && !s.Lifecycle.Answer {
		s.Lifecycle.Answer, s.Lifecycle.AnsweredAt = true, now
	}
	return kubelet(s, now)
}

func after(seconds int32) *corev1.Probe { return &corev1.Probe{InitialDelaySeconds: seconds} }

func containers(all ...corev1.Container) func(*State) {
	return func(s *State) { s.Pod.Spec.Containers = all }
}

func inits(all ...corev1.Container) func(*State) {
	return func(s *State) { s.Pod.Spec.InitContainers, s.Timing.Init = all, time.Second }
}

func TestStartupInVirtualTime(t *testing.T) {
	type c = corev1.Container
	always := new(corev1.ContainerRestartPolicyAlways)
	checkTimelines(t, eager, []timeline{
		{"is at once with no probe", scheduled(), "2 Running Ready"},
		{"waits for init containers", scheduled(inits(c{}, c{})), "4 Running Ready"},
		{"for a readiness probe", scheduled(containers(c{ReadinessProbe: after(10)})), "2 Running, 12 Running Ready"},
		{"for a startup probe", scheduled(containers(c{StartupProbe: after(30)})), "2 Running, 32 Running Ready"},
		{
			"for the slowest container", scheduled(containers(c{ReadinessProbe: after(5)}, c{ReadinessProbe: after(20)})),
			"2 Running, 22 Running Ready",
		},
		{
			"for both probes of a sidecar",
			scheduled(inits(c{RestartPolicy: always, StartupProbe: after(7), ReadinessProbe: after(10)})),
			"10 Running, 20 Running Ready",
		},
	})
}

func TestAFastPodYieldsToTheOperator(t *testing.T) {
	fast := func(s *State) {
		s.Timing = Timing{
			Start:       time.Second,
			BeforeStart: Yield{Lull: 2 * time.Second, Max: 10 * time.Second},
			BeforeReady: Yield{Lull: 3 * time.Second, Max: 50 * time.Second},
		}
	}
	delay := func(seconds int32) func(*State) { return containers(corev1.Container{ReadinessProbe: after(seconds)}) }
	for busy, cases := range map[time.Duration][]timeline{
		-time.Hour: {
			{"only for a lull if that is idle", scheduled(fast), "2 Running Ready"},
			{"and for one more if a probe has a delay", scheduled(fast, delay(30)), "2 Running, 5 Running Ready"},
		},
		5 * time.Second:  {{"until its burst has ended", scheduled(fast), "7 Running Ready"}},
		20 * time.Second: {{"also once it runs", scheduled(fast, delay(30)), "10 Running, 23 Running Ready"}},
		time.Hour: {
			{"for no longer than a real pod takes", scheduled(fast, delay(30)), "10 Running, 40 Running Ready"},
			{"nor beyond the limit", scheduled(fast, delay(600)), "10 Running, 60 Running Ready"},
		},
	} {
		checkTimelines(t, func(s *State, now time.Time) []control.Action {
			s.OperatorActive = epoch.Add(min(busy, now.Sub(epoch)))
			return eager(s, now)
		}, cases)
	}
	checkTimelines(t, eager, []timeline{{"but not if none is watched", scheduled(fast, delay(30)), "1 Running Ready"}})
}

func TestACrashingInitContainerKeepsItsPodPending(t *testing.T) {
	s := scheduled(inits(corev1.Container{Name: "a"}, corev1.Container{Name: "b"}, corev1.Container{Name: "c"}))
	now := epoch
	expectAfterAMinute := func(want string) {
		t.Helper()
		for range 60 {
			now = now.Add(time.Second)
			eager(&s, now)
		}
		status := s.status(now)
		words := []string{string(status.Phase), string(kube.PodCondition(status, corev1.PodInitialized).Status)}
		for _, c := range append(status.InitContainerStatuses, status.ContainerStatuses...) {
			reason := "Running"
			if c.State.Waiting != nil {
				reason = c.State.Waiting.Reason
			} else if c.State.Terminated != nil {
				reason = c.State.Terminated.Reason
			}
			words = append(words, fmt.Sprint(reason, "#", c.RestartCount))
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	s.BrokenInit = "b"
	expectAfterAMinute("Pending False Completed#0 CrashLoopBackOff#3 PodInitializing#0 PodInitializing#0")
	s.BrokenInit = ""
	expectAfterAMinute("Running True Completed#0 Completed#0 Completed#0 Running#0")
}

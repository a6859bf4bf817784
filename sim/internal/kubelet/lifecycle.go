package kubelet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// Advance returns what has become of a scheduled pod's containers by now.
func Advance(s State, now time.Time) Lifecycle {
	lifecycle := &s.Lifecycle
	if s.Interrupt(now); s.Faults.NodeLost {
		return *lifecycle
	}
	if lifecycle.Accepted.IsZero() {
		lifecycle.Accepted = now
	}
	switch {
	case lifecycle.Ended:
	case kube.PodFinished(s.Pod):
		lifecycle.end(now) // another writer marked the pod as finished
	case kube.Terminating(s.Pod):
		s.terminate(now)
	case lifecycle.Running && s.Exits && !now.Before(lifecycle.StartedAt.Add(s.Timing.Job)):
		lifecycle.end(now)
	case lifecycle.Running && lifecycle.Images != imagesOf(s.Pod):
		lifecycle.exit(exitStopped, now)
		fallthrough
	case !lifecycle.Running:
		s.start(now)
	}
	if lifecycle.Running && lifecycle.Ready != lifecycle.Answer && !now.Before(s.noticedAt()) {
		lifecycle.Ready = lifecycle.Answer
	}
	return *lifecycle
}

// Interrupt ends containers that a fault does not let run.
func (s *State) Interrupt(now time.Time) {
	switch {
	case s.Faults.NodeLost:
		if s.Lifecycle.Running {
			s.Lifecycle.exit(exitUnknown, now)
		}
		s.Lifecycle.StartAt, s.Lifecycle.Crashes, s.Lifecycle.BackOff = time.Time{}, 0, 0
	case s.Faults.CrashLoop && s.Lifecycle.Running:
		s.crash(now)
	}
}

func (s *State) start(now time.Time) {
	lifecycle := &s.Lifecycle
	if lifecycle.Starts > 0 && s.Pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
		lifecycle.Ended = true
		return
	}
	lifecycle.Mounted = lifecycle.Mounted || !slices.ContainsFunc(s.Claims, unusable)
	if !lifecycle.Mounted || lifecycle.Starts == 0 && s.Faults.HoldPending {
		lifecycle.StartAt = time.Time{}
		return
	}
	if lifecycle.FailedInit != "" && lifecycle.FailedInit != s.BrokenInit {
		*lifecycle = Lifecycle{Mounted: true, Accepted: lifecycle.Accepted} // the containers that come next have never run
	}
	initFails := s.BrokenInit != "" && !lifecycle.initialized()
	crashes := s.Faults.CrashLoop || s.Broken || initFails
	if lifecycle.Crashes > 0 && (!crashes || lifecycle.Images != imagesOf(s.Pod)) {
		lifecycle.StartAt, lifecycle.Crashes, lifecycle.BackOff = now, 0, 0
	}
	if lifecycle.StartAt.IsZero() {
		lifecycle.StartingSince, lifecycle.StartAt = now, now.Add(s.Timing.Start+s.initTime())
	}
	if lifecycle.Starts == 0 {
		lifecycle.StartAt = later(lifecycle.StartAt, s.Timing.BeforeStart.until(lifecycle.StartingSince, s.OperatorActive))
	}
	if now.Before(lifecycle.StartAt) {
		return
	}
	lifecycle.Starts++
	lifecycle.Running, lifecycle.StartedAt, lifecycle.Images, lifecycle.StartAt = true, now, imagesOf(s.Pod), time.Time{}
	if initFails {
		lifecycle.FailedInit = s.BrokenInit
	}
	if crashes {
		s.crash(now)
	}
}

// initialized reports whether the pod has got past its init containers.
func (l *Lifecycle) initialized() bool { return l.Starts > 0 && l.FailedInit == "" }

// initTime is how long the init containers delay the next start. A sidecar also waits for its startup probe.
func (s *State) initTime() (total time.Duration) {
	if s.Lifecycle.Starts > 0 {
		return 0
	}
	for i := range s.Pod.Spec.InitContainers {
		total += s.Timing.Init
		if s.Timing.Probes {
			total += initialDelay(s.Pod.Spec.InitContainers[i].StartupProbe)
		}
	}
	return total
}

// crash plans the next start: the first one at once, the later ones after a back-off.
func (s *State) crash(now time.Time) {
	lifecycle := &s.Lifecycle
	lifecycle.exit(exitCrashed, now)
	if lifecycle.Crashes++; lifecycle.Crashes > 1 {
		lifecycle.BackOff = min(max(2*lifecycle.BackOff, s.Timing.FirstBackOff), s.Timing.MaxBackOff)
	}
	lifecycle.StartAt = now.Add(cmp.Or(lifecycle.BackOff, s.Timing.Start))
	lifecycle.Ended = s.Pod.Spec.RestartPolicy == corev1.RestartPolicyNever
}

func (s *State) terminate(now time.Time) {
	lifecycle := &s.Lifecycle
	lifecycle.StartAt = time.Time{}
	if lifecycle.StopAt.IsZero() {
		delay := s.Timing.Stop
		if grace := s.Pod.DeletionGracePeriodSeconds; grace != nil {
			delay = min(delay, time.Duration(*grace)*time.Second)
		}
		lifecycle.StopAt = now.Add(delay)
	}
	if !s.Faults.HoldTerminating && !now.Before(lifecycle.StopAt) {
		lifecycle.end(now)
	}
}

func (l *Lifecycle) end(now time.Time) {
	if l.Running {
		l.exit(exitStopped, now)
	}
	l.Ended, l.StartAt = true, time.Time{}
}

func (l *Lifecycle) exit(code int32, now time.Time) {
	l.BeforeLast, l.Last = l.Last, Exit{Code: code, Started: l.StartedAt, Finished: now}
	l.Running, l.Answer, l.Ready = false, false, false
}

func unusable(claim *corev1.PersistentVolumeClaim) bool {
	return claim == nil || kube.Terminating(claim) || claim.Status.Phase != corev1.ClaimBound
}

func imagesOf(pod *corev1.Pod) string {
	images := make([]string, len(pod.Spec.Containers))
	for i := range pod.Spec.Containers {
		images[i] = pod.Spec.Containers[i].Image
	}
	return strings.Join(images, " ")
}

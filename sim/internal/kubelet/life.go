package kubelet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Advance returns what has become of a scheduled pod's containers by now.
func Advance(s State, now time.Time) Life {
	life := &s.Life
	if s.Interrupt(now); s.Faults.NodeLost {
		return *life
	}
	if life.Accepted.IsZero() {
		life.Accepted = now
	}
	switch {
	case life.Ended:
	case control.Finished(s.Pod):
		life.end(now) // somebody else said so
	case kube.Terminating(s.Pod):
		s.terminate(now)
	case life.Running && life.Images != imagesOf(s.Pod):
		life.exit(exitStopped, now)
		fallthrough
	case !life.Running:
		s.start(now)
	}
	if life.Running && life.Ready != life.Answer && !now.Before(s.noticedAt()) {
		life.Ready = life.Answer
	}
	return *life
}

// Interrupt ends containers that a fault does not let run.
func (s *State) Interrupt(now time.Time) {
	switch {
	case s.Faults.NodeLost:
		if s.Life.Running {
			s.Life.exit(exitUnknown, now)
		}
		s.Life.StartAt, s.Life.Crashes, s.Life.BackOff = time.Time{}, 0, 0
	case s.Faults.CrashLoop && s.Life.Running:
		s.crash(now)
	}
}

func (s *State) start(now time.Time) {
	life := &s.Life
	if life.Starts > 0 && s.Pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
		life.Ended = true
		return
	}
	life.Mounted = life.Mounted || !slices.ContainsFunc(s.Claims, unusable)
	if !life.Mounted || life.Starts == 0 && s.Faults.HoldPending {
		life.StartAt = time.Time{}
		return
	}
	if life.FailedInit != "" && life.FailedInit != s.BrokenInit {
		*life = Life{Mounted: true, Accepted: life.Accepted} // the containers that come next have never run
	}
	initFails := s.BrokenInit != "" && !life.initialized()
	crashes := s.Faults.CrashLoop || s.Broken || initFails
	if life.Crashes > 0 && (!crashes || life.Images != imagesOf(s.Pod)) {
		life.StartAt, life.Crashes, life.BackOff = now, 0, 0
	}
	if life.StartAt.IsZero() {
		life.StartingSince, life.StartAt = now, now.Add(s.Timing.Start+s.initTime())
	}
	if life.Starts == 0 {
		life.StartAt = later(life.StartAt, s.Timing.BeforeStart.until(life.StartingSince, s.OperatorActive))
	}
	if now.Before(life.StartAt) {
		return
	}
	life.Starts++
	life.Running, life.StartedAt, life.Images, life.StartAt = true, now, imagesOf(s.Pod), time.Time{}
	if initFails {
		life.FailedInit = s.BrokenInit
	}
	if crashes {
		s.crash(now)
	}
}

// initialized reports whether the pod has got past its init containers.
func (l *Life) initialized() bool { return l.Starts > 0 && l.FailedInit == "" }

// initTime is how long the init containers delay the next start. A sidecar also waits for its startup probe.
func (s *State) initTime() (total time.Duration) {
	if s.Life.Starts > 0 {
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
	life := &s.Life
	life.exit(exitCrashed, now)
	if life.Crashes++; life.Crashes > 1 {
		life.BackOff = min(max(2*life.BackOff, s.Timing.FirstBackOff), s.Timing.LongestBackOff)
	}
	life.StartAt = now.Add(cmp.Or(life.BackOff, s.Timing.Start))
	life.Ended = s.Pod.Spec.RestartPolicy == corev1.RestartPolicyNever
}

func (s *State) terminate(now time.Time) {
	life := &s.Life
	life.StartAt = time.Time{}
	if life.StopAt.IsZero() {
		delay := s.Timing.Stop
		if grace := s.Pod.DeletionGracePeriodSeconds; grace != nil {
			delay = min(delay, time.Duration(*grace)*time.Second)
		}
		life.StopAt = now.Add(delay)
	}
	if !s.Faults.HoldTerminating && !now.Before(life.StopAt) {
		life.end(now)
	}
}

func (l *Life) end(now time.Time) {
	if l.Running {
		l.exit(exitStopped, now)
	}
	l.Ended, l.StartAt = true, time.Time{}
}

func (l *Life) exit(code int32, now time.Time) {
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

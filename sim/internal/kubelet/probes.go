package kubelet

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// noticedAt is when the kubelet comes to believe the program's answer, if the answer stays.
func (s *State) noticedAt() time.Time {
	lifecycle := &s.Lifecycle
	if !s.Timing.Probes {
		if !lifecycle.Answer {
			return lifecycle.AnsweredAt
		}
		yield := s.Timing.BeforeReady
		yield.Max = min(yield.Max, s.probeDelay())
		return later(lifecycle.AnsweredAt, yield.until(lifecycle.StartedAt, s.OperatorActive))
	}
	var verdicts []time.Time
	for _, container := range s.lasting() {
		if container.ReadinessProbe != nil {
			verdicts = append(verdicts, s.verdictAt(container.ReadinessProbe))
		}
	}
	switch {
	case lifecycle.Answer: // a pod is ready once all of its containers are
		return slices.MaxFunc(append(verdicts, lifecycle.AnsweredAt, lifecycle.StartedAt.Add(s.probeDelay())),
			time.Time.Compare)
	case len(verdicts) == 0:
		return lifecycle.AnsweredAt
	}
	return slices.MinFunc(verdicts, time.Time.Compare)
}

// verdictAt is when a readiness probe has got the program's answer often enough.
func (s *State) verdictAt(probe *corev1.Probe) time.Time {
	lifecycle := &s.Lifecycle
	period, needed := time.Duration(cmp.Or(probe.PeriodSeconds, 10))*time.Second, cmp.Or(probe.FailureThreshold, 3)
	if lifecycle.Answer {
		needed = cmp.Or(probe.SuccessThreshold, 1)
	}
	first := lifecycle.StartedAt.Add(initialDelay(probe))
	missed := (max(0, lifecycle.AnsweredAt.Sub(first)) + period - 1) / period
	return first.Add(period * time.Duration(int64(missed)+int64(needed)-1))
}

// probeDelay is the least time that the pod's probes put between the start of its containers and its readiness.
func (s *State) probeDelay() (delay time.Duration) {
	for _, container := range s.lasting() {
		delay = max(delay, initialDelay(container.ReadinessProbe))
	}
	for i := range s.Pod.Spec.Containers {
		delay = max(delay, initialDelay(s.Pod.Spec.Containers[i].StartupProbe))
	}
	return delay
}

// startedUpAt is when a container of the pod counts as started. A sidecar has passed its startup probe before that.
func (s *State) startedUpAt(container *corev1.Container) time.Time {
	if !s.Timing.Probes || isSidecar(container) {
		return s.Lifecycle.StartedAt
	}
	return s.Lifecycle.StartedAt.Add(initialDelay(container.StartupProbe))
}

// lasting returns the containers that run for as long as the pod does.
func (s *State) lasting() (containers []*corev1.Container) {
	for i := range s.Pod.Spec.InitContainers {
		if container := &s.Pod.Spec.InitContainers[i]; isSidecar(container) {
			containers = append(containers, container)
		}
	}
	for i := range s.Pod.Spec.Containers {
		containers = append(containers, &s.Pod.Spec.Containers[i])
	}
	return containers
}

func isSidecar(container *corev1.Container) bool {
	return ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func hasProbe(container *corev1.Container) bool { return container.ReadinessProbe != nil }

func initialDelay(probe *corev1.Probe) time.Duration {
	if probe == nil {
		return 0
	}
	return time.Duration(probe.InitialDelaySeconds) * time.Second
}

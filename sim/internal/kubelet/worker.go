package kubelet

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// podWorker is one pod on its node, and the program that runs in it.
type podWorker struct {
	seen      time.Time
	address   string
	lifecycle Lifecycle
	// stop is nil unless the program runs.
	stop func()
}

// update stops the program if the run that it belongs to is over.
func (r *podWorker) update(next Lifecycle) {
	over := !next.Running || next.Starts != r.lifecycle.Starts
	r.lifecycle = next
	if stop := r.stop; stop != nil && over {
		r.stop = nil
		stop()
	}
}

// launch starts the program, and calls changed when its readiness changes later.
func (r *podWorker) launch(run func(*corev1.Pod, func(bool)) func(), pod *corev1.Pod, changed func()) {
	start := r.lifecycle.Starts
	r.stop = run(pod, func(ready bool) {
		if !r.lifecycle.Running || r.lifecycle.Starts != start || r.lifecycle.Answer == ready {
			return
		}
		r.lifecycle.Answer, r.lifecycle.AnsweredAt = ready, r.lifecycle.StartedAt
		if r.stop != nil {
			r.lifecycle.AnsweredAt = time.Now()
			changed()
		}
	})
	if r.stop == nil {
		r.stop = func() {}
	}
}

package kubelet

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// resident is one pod on its node, and the program that runs in it.
type resident struct {
	seen    time.Time
	address string
	life    Life
	// stop is nil unless the program runs.
	stop func()
}

// become stops the program if the run that it belongs to is over.
func (r *resident) become(next Life) {
	over := !next.Running || next.Starts != r.life.Starts
	r.life = next
	if stop := r.stop; stop != nil && over {
		r.stop = nil
		stop()
	}
}

// launch starts the program, and calls changed when its readiness changes later.
func (r *resident) launch(run func(*corev1.Pod, func(bool)) func(), pod *corev1.Pod, changed func()) {
	start := r.life.Starts
	r.stop = run(pod, func(ready bool) {
		if !r.life.Running || r.life.Starts != start || r.life.Answer == ready {
			return
		}
		r.life.Answer, r.life.AnsweredAt = ready, r.life.StartedAt
		if r.stop != nil {
			r.life.AnsweredAt = time.Now()
			changed()
		}
	})
	if r.stop == nil {
		r.stop = func() {}
	}
}

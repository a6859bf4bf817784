package kubelet

import "time"

// Yield keeps a pod that is much faster than a real one from overtaking the operator. On a cluster, the reconcile
// that made a pod has long ended when that pod runs. So the pod waits for a pause in the operator's work.
type Yield struct {
	// Lull is the pause that ends a burst of work.
	Lull time.Duration
	// Max ends the wait: by then a real pod could have got there too.
	Max time.Duration
}

// until is when a wait that began at since ends, unless the operator is active again before then.
func (y Yield) until(since, operatorActive time.Time) time.Time {
	if operatorActive.IsZero() {
		return since
	}
	return since.Add(min(y.Max, max(0, operatorActive.Sub(since))+y.Lull))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

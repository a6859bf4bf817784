package limits

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/sim/trace"
)

func TestOnlyFastReadsOfAnIdleClusterAreAFlood(t *testing.T) {
	read := trace.Event{Request: &trace.Request{Verb: "get", Resource: "pods"}}
	for name, c := range map[string]struct {
		every   time.Duration
		changes bool
		want    bool
	}{
		"a tight loop":                {every: time.Millisecond, want: true},
		"polling 50 times a second":   {every: 20 * time.Millisecond},
		"following a cluster at work": {every: time.Millisecond, changes: true},
	} {
		var v Usage
		got := false
		for i := range 4 * maxIdle {
			e := read
			if c.changes && i%1000 == 0 {
				e = trace.Event{Change: &trace.Change{Object: &corev1.Pod{}}}
			}
			e.At = time.Duration(i) * c.every
			v.Add(&e)
			got = got || v.idle > maxIdle
		}
		if got != c.want {
			t.Errorf("%s: a flood is %t", name, got)
		}
	}
}

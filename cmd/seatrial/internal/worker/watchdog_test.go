package worker

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTheWatchdogDoesNotCountASuspension(t *testing.T) {
	const patience = 30 * time.Second
	for _, suspended := range []time.Duration{0, 40 * time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			w := newWatchdog(patience)
			defer w.Stop()
			time.Sleep(suspended)
			resumed := time.Now()
			for range w.C {
				if w.look(0) {
					break
				}
			}
			if awake := time.Since(resumed); awake < patience-2*time.Second || awake > patience {
				t.Errorf("after a suspension of %s it waited for %s, want about %s", suspended, awake, patience)
			}
		})
	}
}

func TestProgressStartsTheWatchdogAgain(t *testing.T) {
	var w watchdog
	for i := range int64(10 * looks) {
		if w.look(i / (looks - 1)) {
			t.Fatalf("look %d found a hang", i)
		}
	}
}
